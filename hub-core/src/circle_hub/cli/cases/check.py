"""`circle-hub check`."""

import os
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from circle_hub_contracts.operations import LISTED, FindCheckTask

from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, Shell, assignments, opened
from .faults import export_faults, show_faults
from .options import REQUIREMENTS
from .reading import show_reading
from .targets import CheckedPath, Flags, TargetChecker

_WIDTH = 70


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    JUNIT = "junit"


def check(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE_OR_DIR...")],
    product: Annotated[str | None, typer.Option(help="The product to check commands for.")] = None,
    build: Annotated[str | None, typer.Option(help="Its build, alias or line.")] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option("--source", metavar="FILE_OR_DIR", help="What the cases are checked against."),
    ] = None,
    requirements: Annotated[list[Path] | None, REQUIREMENTS] = None,
    task: Annotated[str | None, typer.Option(help="Another task that needs no model.")] = None,
    parameters: Assignments = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Continue this run, not the last check of the path."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Continue no earlier check.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 for a lead too.")] = False,
    output: Annotated[
        OutputFormat, typer.Option("--format", help="What to print.", case_sensitive=False)
    ] = OutputFormat.TEXT,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show how files are read and what code finds in them, with no server and no model.

    It continues your last check of each path, and has that one's build, sources, requirements and
    --set unless you give them. A folder is one target. The nearest circle-hub.toml gives what no
    flag does.
    With no product, a source that is an OpenAPI document is the catalog.
    Exit 1 when a fault is found; 2 when a file can't be read.
    """
    is_export, as_json = (
        output in (OutputFormat.SARIF, OutputFormat.JUNIT),
        as_json or output is OutputFormat.JSON,
    )
    with opened(context, as_json, user) as shell:
        if is_export and as_json:
            raise MESSAGES.error("check_formats_clash", format=output)
        shell.folders = [*filter(os.path.isdir, files)]
        task = shell.ask(FindCheckTask(task=task))
        checker = TargetChecker(shell.ask, shell.read_path, shell.language, brief=not as_json)
        flags = Flags(product, build, sources, assignments(parameters), requirements)
        with shell.counting_files() if len(files) == 1 else nullcontext():
            checked = [
                checker.check(file, str(task), flags, after, fresh)
                for file in shell.progress(files, "checking")
            ]
        if is_export:
            export_faults(shell, checked, output, strict)
        elif not as_json:
            for each in checked:
                _show(shell, each)
        elif len(checked) == 1:
            shell.json(checked[0].result.body)
        else:
            shell.json({"files": [{"file": each.name, **each.result.body} for each in checked]})
    unreadable = any(each.run is None for each in checked)
    failed = any(e.result.has_a_fault or (strict and e.result.has_a_lead) for e in checked)
    raise typer.Exit(2 if unreadable else int(failed))


def _show(shell: Shell, checked: CheckedPath) -> None:
    name, result, body = checked.name, checked.result, checked.result.body
    if checked.run is None:
        shell.write(name, error=True)
        shell.errors(body["errors"])
        return
    projection = body["projection"]
    shell.say(
        "check_read",
        file=name,
        count=result.item_count,
        rule=projection["rule"],
        run=checked.run,
    )
    if result.predecessor:
        shell.say("check_continues", run=result.predecessor, summary=result.summary)
    if result.inherited:
        shell.say("check_inherits", flags=result.inherited)
    show_reading(shell, checked)
    for kind in ("inferred", "ignored", "outside"):
        if remarks := projection[kind]:
            shell.say(f"check_{kind}", count=len(remarks))
            _list(shell, [f"{_place(each['ref'])}  {_line(each['text'])}" for each in remarks])
    show_faults(shell, result)


def _list(shell: Shell, lines: list[str]) -> None:
    for line in lines[:LISTED]:
        shell.write(f"    {line}")
    if len(lines) > LISTED:
        shell.say("check_more", count=len(lines) - LISTED)


def _place(ref: str) -> str:
    return ref.partition("#")[2]


def _line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"
