"""`circle-hub call`."""

import json
import sys
from dataclasses import replace
from typing import Annotated, Any

import typer

from ...tools import Channel
from ...wording import MESSAGES
from ..shell import AsJson, AsUser, opened


def call(
    context: typer.Context,
    tool: Annotated[str, typer.Argument(help="One of the six tools, such as list_task_packs.")],
    arguments: Annotated[
        str, typer.Argument(metavar="[JSON]", help="The arguments; - reads standard input.")
    ] = "{}",
    user: AsUser = None,
    session: Annotated[str | None, typer.Option(help="The session to declare.")] = None,
    as_json: AsJson = True,
) -> None:
    """Make one tool call, through the same service as MCP. The answer is always JSON."""
    with opened(context, as_json, user) as shell:
        sent = _read(sys.stdin.buffer.read() if arguments == "-" else arguments)
        caller = replace(shell.caller, session=(session or "").strip() or None)
        answer = shell.hub.tools.call(tool, sent, Channel(caller, local=True))
        shell.json(answer.body)
    raise typer.Exit(1 if answer.body["errors"] else 0)


def _read(text: str | bytes) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MESSAGES.error("call_not_json", cause=error) from None
    if not isinstance(arguments, dict):
        raise MESSAGES.error("call_not_json", cause=type(arguments).__name__)
    return arguments
