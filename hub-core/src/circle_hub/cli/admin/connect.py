"""`circle-hub connect`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ...clients import (
    PROFILES,
    TOKEN_VARIABLE,
    Client,
    configuration,
    configuration_text,
    over_http,
)
from ...settings import ANSWER_BYTES, MOST_ANSWER_BYTES, PREFIX, Settings
from ...wording import MESSAGES
from ..shell import AsJson, opened

_READ_BY_LIBRARIES = re.compile(
    r"AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|(DEFAULT_)?REGION|ENDPOINT\w*)"
)
_SECRET_NAME = re.compile("SECRET|TOKEN|PASSWORD")
_SECRET_IN_URL = re.compile(r"://[^/]*:.*@|[?&][^=&]*(password|secret|token|key)", re.IGNORECASE)


def connect(
    context: typer.Context,
    client: Annotated[Client, typer.Argument(case_sensitive=False)] = Client.CIRCLE,
    stdio: Annotated[bool, typer.Option("--stdio", help="Let the client start the Hub.")] = False,
    answer_bytes: Annotated[
        int | None,
        typer.Option(
            min=ANSWER_BYTES,
            max=MOST_ANSWER_BYTES,
            metavar="N",
            help="The longest answer that the client takes whole [by client].",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the MCP configuration for a client. It holds no secret, only variables' names."""
    with opened(context, as_json) as shell:
        settings, profile = shell.settings, PROFILES[client]
        answer_bytes = answer_bytes or profile.answer_bytes
        values, secrets = _environment(settings, answer_bytes)
        server = (
            _over_stdio(client, settings, values, secrets)
            if stdio
            else over_http(client, settings.base_url, answer_bytes)
        )
        if as_json:
            shell.json(configuration(client, server))
            return
        shell.write(configuration_text(client, server))
        where = profile.file or MESSAGES.text("connect_settings")
        key = "connect_stdio" if stdio else "connect_http"
        shell.write(
            MESSAGES.say(shell.language, key, where=where, variable=TOKEN_VARIABLE), error=True
        )
        if stdio and secrets:
            said = MESSAGES.say(shell.language, "connect_secrets", names=", ".join(secrets))
            shell.write(said, error=True)


def _environment(settings: Settings, answer_bytes: int | None) -> tuple[dict[str, str], list[str]]:
    """The environment variables that select this Hub: plain values, and the names of secrets."""

    def is_needed(name: str) -> bool:
        field = name.upper().removeprefix(PREFIX).lower()
        if name.upper().startswith(PREFIX):
            is_setting = field in Settings.model_fields or field.startswith("limit_")
            return is_setting and field not in ("data", "lang") and not field.startswith("oidc_")
        if name.startswith("PG"):
            return bool(settings.database_url)
        return bool(settings.objects_url and _READ_BY_LIBRARIES.fullmatch(name))

    found = {name: value for name, value in sorted(os.environ.items()) if value and is_needed(name)}
    if settings.backups:  # The client starts the Hub in another folder.
        found[f"{PREFIX}BACKUPS"] = str(settings.backup_folder)
    if answer_bytes:
        found[f"{PREFIX}ANSWER_BYTES"] = str(answer_bytes)
    secrets = [
        name
        for name, value in found.items()
        if _SECRET_NAME.search(name.upper()) or _SECRET_IN_URL.search(value)
    ]
    return {name: value for name, value in found.items() if name not in secrets}, secrets


def _over_stdio(
    client: Client, settings: Settings, values: dict[str, str], secrets: list[str]
) -> dict[str, Any]:
    started = Path(sys.argv[0]).absolute()
    is_module = started.name == "__main__.py"
    program, *arguments = [sys.executable, "-m", "circle_hub"] if is_module else [str(started)]
    arguments += ["--data", str(settings.data), "--lang", settings.lang.value, "stdio"]
    arguments += [word for name in secrets for word in ("--needs", name)]
    named = {name: PROFILES[client].variable % name for name in secrets}
    server: dict[str, Any] = {"command": program, "args": arguments}
    if client is Client.OPENCODE:
        server = {"type": "local", "command": [program, *arguments], "environment": values | named}
    elif client is Client.CODEX:
        server |= {"env": values, "env_vars": secrets}
    else:
        server["env"] = values | named
    return {key: value for key, value in server.items() if value}
