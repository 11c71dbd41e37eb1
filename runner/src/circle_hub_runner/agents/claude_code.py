"""Claude Code."""

import json
from typing import Any

from .launch import SERVER, TOKEN_VARIABLE, WHOLE, Kind, Launch, Setting, Usage, model_flag

_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _launch(setting: Setting) -> Launch:
    headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"}
    servers = {SERVER: {"type": "http", "url": setting.mcp_url, "headers": headers}}
    # `--bare` would also skip the user's sign-in.
    return Launch(
        [
            *("claude", "--print", "--output-format", "stream-json", "--verbose"),
            *("--mcp-config", json.dumps({"mcpServers": servers}), "--strict-mcp-config"),
            *("--tools", "", "--allowedTools", f"mcp__{SERVER}__*", "--permission-mode", "dontAsk"),
            *("--settings", json.dumps({"disableAllHooks": True}), "--disable-slash-commands"),
            *("--no-session-persistence", "--no-chrome", *model_flag(setting)),
        ]
    )


def _usage_in(event: Any) -> tuple[str | None, Usage]:
    message = event.get("message", {})
    used = event["usage"] if event["type"] == "result" else message["usage"]
    counted = Usage(sum(used.get(name) or 0 for name in _INPUTS), used["output_tokens"])
    return message.get("id", WHOLE), counted


CLAUDE_CODE = Kind("claude-code", "claude", _launch, _usage_in)
