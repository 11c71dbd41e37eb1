"""Gemini CLI."""

import json
from typing import Any

from .launch import SERVER, TOKEN_VARIABLE, WHOLE, Kind, Launch, Setting, Usage, model_flag

# `tools.core = []` would hide the MCP tools too.
_POLICY = f"""
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
mcpName = "{SERVER}"
toolName = "*"
decision = "allow"
priority = 999
"""


def _launch(setting: Setting) -> Launch:
    # Gemini CLI hides secret-looking variables from its settings, so the token goes in the file.
    headers = {"Authorization": f"Bearer {setting.environment[TOKEN_VARIABLE]}"}
    settings = {
        "mcpServers": {SERVER: {"httpUrl": setting.mcp_url, "headers": headers}},
        "hooksConfig": {"enabled": False},
    }
    (setting.workplace / ".gemini").mkdir()
    (setting.workplace / ".gemini" / "settings.json").write_text(json.dumps(settings))
    (policy := setting.folder / "policy.toml").write_text(_POLICY)
    return Launch(
        [
            *("gemini", "--prompt", "", "--output-format", "stream-json", "--skip-trust"),
            *("--allowed-mcp-server-names", SERVER, "--extensions", "none"),
            *("--policy", str(policy), *model_flag(setting)),
        ],
        {"GEMINI_CLI_TRUST_WORKSPACE": "true"},
    )


def _usage_in(event: Any) -> tuple[str | None, Usage]:
    return WHOLE, Usage(event["stats"]["input_tokens"], event["stats"]["output_tokens"])


GEMINI = Kind("gemini", "gemini", _launch, _usage_in)
