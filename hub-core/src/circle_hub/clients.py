"""The MCP clients that the Hub knows, and how each is configured."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

TOKEN_VARIABLE = "CIRCLE_HUB_TOKEN"
_NAME = "circle-hub"
_STARTUP_SECONDS = 60


class Client(StrEnum):
    CIRCLE = "circle"
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    CURSOR = "cursor"
    GEMINI = "gemini"
    OPENCODE = "opencode"


@dataclass(frozen=True, slots=True)
class Profile:
    file: str | None
    variable: str = "${%s}"
    """How its configuration names an environment variable."""
    answer_bytes: int | None = None
    """An answer size safely below the client's limit, if that is known to exceed the default."""


PROFILES = {
    Client.CIRCLE: Profile(None),
    Client.CLAUDE_CODE: Profile(".mcp.json", answer_bytes=24_000),
    Client.CODEX: Profile("~/.codex/config.toml"),
    Client.CURSOR: Profile(".cursor/mcp.json", "${env:%s}"),
    Client.GEMINI: Profile("~/.gemini/settings.json", answer_bytes=36_000),
    Client.OPENCODE: Profile("opencode.json", "{env:%s}", 48_000),
}


def configuration(client: Client, server: dict[str, Any]) -> dict[str, Any]:
    if client is Client.CODEX:
        # Without `required`, Codex calls the model before the Hub has started, with no tools.
        server = server | {"required": True, "startup_timeout_sec": _STARTUP_SECONDS}
    if client is Client.OPENCODE:
        return {"mcp": {_NAME: server | {"timeout": _STARTUP_SECONDS * 1000}}}
    return {"mcpServers": {_NAME: server}}


def configuration_text(client: Client, server: dict[str, Any]) -> str:
    """The configuration in the format of the client's own file."""
    document = configuration(client, server)
    if client is not Client.CODEX:
        return json.dumps(document, ensure_ascii=False, indent=2)
    lines = (f"{key} = {_toml(value)}" for key, value in document["mcpServers"][_NAME].items())
    return "\n".join((f"[mcp_servers.{_NAME}]", *lines))


def over_http(client: Client, base_url: str, answer_bytes: int | None) -> dict[str, Any]:
    url = f"{base_url}/mcp"
    size = {"Circle-Answer-Bytes": str(answer_bytes)} if answer_bytes else {}
    headers = {"Authorization": f"Bearer {PROFILES[client].variable % TOKEN_VARIABLE}", **size}
    match client:
        case Client.CODEX:
            server = {"url": url, "bearer_token_env_var": TOKEN_VARIABLE}
            return server | ({"http_headers": size} if size else {})
        case Client.GEMINI:
            return {"httpUrl": url, "headers": headers}
        case Client.OPENCODE:
            return {"type": "remote", "url": url, "headers": headers, "oauth": False}
        case _:
            return {"type": "http", "url": url, "headers": headers}


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{_toml(key)} = {_toml(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(value, ensure_ascii=False)
