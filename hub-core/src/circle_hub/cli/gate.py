"""`circle-hub gate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..service import gating, uploading
from .shell import AsJson, AsUser, assignments, opened


def gate(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="The very bytes to pass; - reads standard input.")],
    task: Annotated[str, typer.Option(help="The task whose result counts.")],
    expect: Annotated[
        list[str], typer.Option(metavar="KEY=VALUE", help="What its outcome must have.")
    ],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Exit 0 only if the latest independent result for exactly these bytes has that outcome."""
    with opened(context, as_json, user) as shell:
        limits = shell.settings.limit
        data = (
            sys.stdin.buffer.read(limits.file + 1)
            if file == "-"
            else uploading.read_local(Path(file), limits)
        )
        limits.hold("file", len(data))
        answer = gating.gate(shell.engine, shell.caller, task, assignments(expect), data)
        shell.json(answer) if as_json else shell.write(str(answer["message"]))
    raise typer.Exit(0 if answer["passed"] else 1)
