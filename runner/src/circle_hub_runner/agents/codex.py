"""Codex."""

import json
import subprocess
from typing import Any

from ..wording import MESSAGES
from .launch import SERVER, TOKEN_VARIABLE, Kind, Launch, Setting, Usage, model_flag

_FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "multi_agent", "goals"),
    *("apps", "plugins", "tool_suggest", "hooks", "memories", "browser_use", "computer_use"),
    *("sleep_tool", "daemon_auto_start", "shell_snapshot", "unbounded_connection_retries"),
)


def _launch(setting: Setting) -> Launch:
    own = {
        "url": setting.mcp_url,
        "bearer_token_env_var": TOKEN_VARIABLE,
        "required": True,
        "startup_timeout_sec": 60,
        "tool_timeout_sec": 600,
        "default_tools_approval_mode": "approve",
    }
    off = [f"--config=features.{name}=false" for name in _FEATURES_OFF]
    settings = {
        "web_search": "disabled",
        "agents.enabled": False,
        **{f"mcp_servers.{name}.enabled": False for name in _users_servers(setting, off)},
        **{f"mcp_servers.{SERVER}.{name}": value for name, value in own.items()},
    }
    return Launch(
        [
            *("codex", "exec", "--json", "--skip-git-repo-check", "--ephemeral"),
            *("--sandbox", "read-only", *off, *model_flag(setting)),
            *(f"--config={name}={json.dumps(value)}" for name, value in settings.items()),
            "-",
        ]
    )


def _users_servers(setting: Setting, flags: list[str]) -> list[str]:
    """The user's own MCP servers, which must be disabled one by one.

    Codex has no flag to allow only one server, and ignoring its config would lose the provider.
    """
    listed = subprocess.run(
        ["codex", "mcp", "list", "--json", *flags],
        cwd=setting.workplace,
        env=setting.environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    try:
        return [each["name"] for each in json.loads(listed.stdout)]
    except (ValueError, LookupError, TypeError):
        raise MESSAGES.error(
            "agent_not_started", agent="codex", cause=listed.stderr[-500:]
        ) from None


def _usage_in(event: Any) -> tuple[str | None, Usage]:
    return None, Usage(event["usage"]["input_tokens"], event["usage"]["output_tokens"])


CODEX = Kind("codex", "codex", _launch, _usage_in)
