"""`circle-hub gate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from circle_hub_contracts import Severity
from circle_hub_contracts.operations import (
    CheckedAgainst,
    File,
    GateOnCases,
    GateOnResult,
    Operation,
)
from circle_hub_plugins.local import ProjectFile, project_file_for

from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, Shell, assignments, opened
from .finding import show_findings
from .options import FailOn


def gate(
    context: typer.Context,
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE_OR_DIR", help="The cases. With --task, - reads standard input."
        ),
    ],
    fail_on: Annotated[
        FailOn | None,
        typer.Option(help="The lowest severity that blocks [major].", case_sensitive=False),
    ] = None,
    level: Annotated[
        str | None, typer.Option(metavar="P4", help="The worst level that passes.")
    ] = None,
    task: Annotated[str | None, typer.Option(help="Go by this task's result instead.")] = None,
    expect: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="What that result's outcome must have."),
    ] = None,
    parameters: Assignments = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Exit 0 only if the cases are independently verified, and no severe finding is open.

    With --task and --expect: only if exactly these bytes have a result with that outcome. Either
    way the review must cover all that the team's default reading finds, or the one that --set
    gives.
    """
    with opened(context, as_json, user) as shell:
        if (
            bool(task) != bool(expect)
            or (task and (fail_on or level))
            or (file == "-" and not task)
        ):
            raise MESSAGES.error("gate_flags_clash")
        expected, limits = assignments(expect), shell.settings.limit
        project = project_file_for(Path() if file == "-" else Path(file))
        settings = project.with_flags(parameters=assignments(parameters)).parameters
        for pair in expect or ():
            if any(expected[key] != value for key, value in assignments([pair]).items()):
                raise MESSAGES.error("expectations_clash", pair=pair[:200])
        name, data = (
            (file, sys.stdin.buffer.read(limits.file + 1))
            if file == "-"
            else shell.read_path(Path(file))
        )
        limits.hold("file", len(data))
        asked: Operation
        if task:
            named = None if file == "-" else name
            asked = GateOnResult(
                name=named, data=data, task=task, expected=expected, settings=settings
            )
        else:
            severity = Severity(fail_on or FailOn.MAJOR)
            asked = GateOnCases(
                name=name,
                data=data,
                fail_on=severity,
                level=level,
                settings=settings,
                against=_against(shell, project),
            )
        with shell.counting_files(), project.placing(assignments(parameters)):
            answer = shell.ask(asked)
        shell.json(answer) if as_json else shell.write(str(answer["message"]))
        if answer.get("blocking") and not as_json:
            show_findings(shell, answer["blocking"])
    raise typer.Exit(0 if answer["passed"] else 1)


def _against(shell: Shell, file: ProjectFile) -> CheckedAgainst:
    def read(paths: list[str]) -> list[File]:
        files = (shell.read_path(Path(each)) for each in paths)
        return [File(name=name, data=data) for name, data in files]

    project = file.with_flags()
    return CheckedAgainst(
        product=project.product,
        build=project.build,
        # Code uses a source only as the catalog, and only where no product is named.
        sources=[] if project.product else read(project.sources),
        requirements=read(project.requirements),
    )
