"""`circle-hub gate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..history import GateRequest
from ..local_files import printable, read_local
from ..wording import MESSAGES
from .shell import AsJson, Assignments, AsUser, assignments, opened


def gate(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="The very bytes to pass; - reads standard input.")],
    task: Annotated[str, typer.Option(help="The task whose result counts.")],
    expect: Annotated[
        list[str], typer.Option(metavar="KEY=VALUE", help="What its outcome must have.")
    ],
    parameters: Assignments = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Exit 0 only if exactly these bytes have an independent result with that outcome.

    The result must cover all that the team's default reading finds, or the one that --set gives.
    """
    with opened(context, as_json, user) as shell:
        expected = assignments(expect)
        for pair in expect:
            if any(expected[key] != value for key, value in assignments([pair]).items()):
                raise MESSAGES.error("expectations_clash", pair=pair[:200])
        limits = shell.settings.limit
        data = (
            sys.stdin.buffer.read(limits.file + 1)
            if file == "-"
            else read_local(Path(file), limits)
        )
        limits.hold("file", len(data))
        name = None if file == "-" else printable(Path(file).name)
        request = GateRequest(task, expected, data, name, assignments(parameters))
        answer = shell.hub.gate.decide(shell.caller, request)
        shell.json(answer) if as_json else shell.write(str(answer["message"]))
    raise typer.Exit(0 if answer["passed"] else 1)
