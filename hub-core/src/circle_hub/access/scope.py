"""What an agent's token may ask of each tool. Text that the agent reads can't widen this."""

from collections.abc import Mapping
from typing import Any

from ..wording import MESSAGES
from .caller import AgentScope

_ALLOWED = {
    "list_task_packs": {"task", "cursor"},
    "start_run": {"task", "target", "with_items"},
    "get_nodes": {"run", "ref", "view", "query", "cursor", "limit"},
    "resolve_reference": {"run", "ref", "quote", "command", "quotes", "commands"},
    "submit_result": {"run", "result", "model", "mode", "note"},
}


def require_in_scope(
    scope: AgentScope, task: str, target: str | None, tool: str, arguments: Mapping[str, Any]
) -> None:
    """`task` and `target` are those of the token's run."""
    own = {"run": scope.run, "task": task, "target": target}
    refused = [
        name
        for name, value in arguments.items()
        if name not in {"session", *_ALLOWED.get(tool, ())}
        or (name in own and value.strip() != own[name])
        or (name, value) == ("mode", "cancel")
    ]
    if refused or tool not in _ALLOWED:
        at = f"/{refused[0]}" if refused else None
        raise MESSAGES.error("outside_the_scope", at, run=scope.run, task=task)
