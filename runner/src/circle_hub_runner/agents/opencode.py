"""opencode."""

import json
from typing import Any

from .launch import SERVER, TOKEN_VARIABLE, Kind, Launch, Setting, Usage, model_flag


def _launch(setting: Setting) -> Launch:
    headers = {"Authorization": f"Bearer {{env:{TOKEN_VARIABLE}}}"}
    server = {"type": "remote", "url": setting.mcp_url, "headers": headers, "oauth": False}
    # An agent's own rules come after the user's, and the last that matches wins.
    agent = {"mode": "primary", "permission": {"*": "deny", f"{SERVER}_*": "allow"}}
    settings = {"mcp": {SERVER: server}, "agent": {SERVER: agent}, "share": "disabled"}
    return Launch(
        [
            *("opencode", "run", "--pure", "--format", "json", "--agent", SERVER),
            *("--title", "Circle Hub", *model_flag(setting)),
        ],
        {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)},
    )


def _usage_in(event: Any) -> tuple[str | None, Usage]:
    used = event["part"]["tokens"]
    cached = sum(used.get("cache", {}).values())
    return None, Usage(used["input"] + cached, used["output"] + used.get("reasoning", 0))


OPENCODE = Kind("opencode", "opencode", _launch, _usage_in)
