"""`circle-hub connect`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from circle_hub_contracts import JsonObject

from ..settings import Settings
from ..wording import MESSAGES
from .shell import AsJson, opened

_NAME = "circle-hub"
_TOKEN = "CIRCLE_HUB_TOKEN"


class Client(StrEnum):
    CIRCLE = "circle"
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    CURSOR = "cursor"


_FILES = {
    Client.CLAUDE_CODE: ".mcp.json",
    Client.CODEX: "~/.codex/config.toml",
    Client.CURSOR: ".cursor/mcp.json",
}


def connect(
    context: typer.Context,
    client: Annotated[Client, typer.Argument(case_sensitive=False)] = Client.CIRCLE,
    stdio: Annotated[bool, typer.Option("--stdio", help="Let the client start the Hub.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the MCP configuration for a client. It holds no token, only a variable's name."""
    with opened(context, as_json) as shell:
        server = _over_stdio(shell.settings) if stdio else _over_http(shell.settings, client)
        if as_json:
            shell.json({"mcpServers": {_NAME: server}})
            return
        if client is Client.CODEX:
            lines = (
                f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()
            )
            shell.write("\n".join((f"[mcp_servers.{_NAME}]", *lines)))
        else:
            shell.write(json.dumps({"mcpServers": {_NAME: server}}, ensure_ascii=False, indent=2))
        where = _FILES.get(client) or MESSAGES.text("connect_settings")
        key = "connect_stdio" if stdio else "connect_http"
        shell.write(MESSAGES.say(shell.language, key, where=where, variable=_TOKEN), error=True)


def _over_stdio(settings: Settings) -> JsonObject:
    program = str(Path(sys.argv[0]).absolute())
    return {"command": program, "args": ["--data", str(settings.data), "stdio"]}


def _over_http(settings: Settings, client: Client) -> JsonObject:
    url = f"{settings.base_url}/mcp"
    if client is Client.CODEX:
        return {"url": url, "bearer_token_env_var": _TOKEN}
    variable = f"env:{_TOKEN}" if client is Client.CURSOR else _TOKEN
    return {"type": "http", "url": url, "headers": {"Authorization": f"Bearer ${{{variable}}}"}}
