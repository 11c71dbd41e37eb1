"""`circle-hub check`."""

from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from circle_hub_plugins.local import printable

from ..wording import MESSAGES
from .faults import export_faults, show_faults
from .reading import show_reading
from .shell import AsJson, Assignments, AsUser, Shell, assignments, opened

if TYPE_CHECKING:
    from ..history import FileCheck

_LISTED = 20
_WIDTH = 70


class Format(StrEnum):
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
    task: Annotated[str | None, typer.Option(help="Another task that needs no model.")] = None,
    parameters: Assignments = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Continue this run, not the last check of the path."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Continue no earlier check.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 for a lead too.")] = False,
    output: Annotated[
        Format, typer.Option("--format", help="What to print.", case_sensitive=False)
    ] = Format.TEXT,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show how files are read and what code finds in them, with no server and no model.

    It continues your last check of each path, and has that one's build, sources and --set unless
    you give them. A folder is one target. The nearest circle-hub.toml gives what no flag does.
    With no product, a source that is an OpenAPI document is the catalog.
    Exit 1 when a fault is found; 2 when a file can't be read.
    """
    is_export, as_json = output in (Format.SARIF, Format.JUNIT), as_json or output is Format.JSON
    with opened(context, as_json, user) as shell:
        if is_export and as_json:
            raise MESSAGES.error("check_formats_clash", format=output)
        checks = shell.hub.file_checks  # Before these imports, which its worker's start overlaps.
        from ..history import Flags
        from ..runs import RunRequest

        flags = Flags(product, build, sources, assignments(parameters))
        request = RunRequest(task=checks.check_task(shell.caller, task), predecessor=after)
        with shell.counting_files() if len(files) == 1 else nullcontext():
            results = [
                checks.check_path(shell.caller, file, request, flags, fresh)
                for file in shell.progress(files, "checking")
            ]
        named = [(printable(str(f)), each) for f, each in zip(files, results, strict=True)]
        if is_export:
            export_faults(shell, [*zip(files, results, strict=True)], output, strict)
        elif not as_json:
            for name, result in named:
                _show(shell, name, result)
        elif len(results) == 1:
            shell.json(results[0].body)
        else:
            shell.json({"files": [{"file": name, **result.body} for name, result in named]})
    unreadable = any(result.run is None for result in results)
    failed = any(each.found_a_fault or (strict and each.found_a_lead) for each in results)
    raise typer.Exit(2 if unreadable else int(failed))


def _show(shell: Shell, name: str, result: "FileCheck") -> None:
    body: Any = result.body
    if result.run is None:
        shell.write(name, error=True)
        shell.errors(body["errors"])
        return
    projection = body["projection"]
    shell.say(
        "check_read",
        file=name,
        count=len(body["items"]),
        rule=projection["rule"],
        run=result.run.id,
    )
    inputs = result.run.inputs
    if inputs.predecessor:
        shell.say("check_continues", run=inputs.predecessor, summary=result.summary)
    if result.inherited:
        shell.say("check_inherits", flags=result.inherited)
    show_reading(shell, result)
    for kind in ("inferred", "ignored", "outside"):
        if remarks := projection[kind]:
            shell.say(f"check_{kind}", count=len(remarks))
            _list(shell, [f"{_place(each['ref'])}  {_line(each['text'])}" for each in remarks])
    show_faults(shell, result)


def _list(shell: Shell, lines: list[str]) -> None:
    for line in lines[:_LISTED]:
        shell.write(f"    {line}")
    if len(lines) > _LISTED:
        shell.say("check_more", count=len(lines) - _LISTED)


def _place(ref: str) -> str:
    return ref.partition("#")[2]


def _line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"
