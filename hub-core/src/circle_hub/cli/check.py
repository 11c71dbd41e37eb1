"""`circle-hub check`."""

from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from circle_hub_contracts import State

from ..local_files import printable
from .reading import show_reading
from .shell import AsJson, Assignments, AsUser, Shell, assignments, opened

if TYPE_CHECKING:
    from ..history import FileCheck

_LISTED = 20
_WIDTH = 70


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
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show how files are read and what code finds in them, with no server and no model.

    It continues your last check of each path, and has that one's build, sources and --set unless
    you give them. A folder is one target. The nearest circle-hub.toml gives what no flag does.
    With no product, a source that is an OpenAPI document is the catalog.
    Exit 1 when a fault is found; 2 when a file can't be read.
    """
    with opened(context, as_json, user) as shell:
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
        if not as_json:
            for name, result in named:
                _show(shell, name, result)
        elif len(results) == 1:
            shell.json(results[0].body)
        else:
            shell.json({"files": [{"file": name, **result.body} for name, result in named]})
    unreadable = any(result.run is None for result in results)
    raise typer.Exit(2 if unreadable else int(any(result.found_a_fault for result in results)))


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
    titles = {item["id"]: _line(str(item.get("title", ""))) for item in body["items"]}
    by_code = defaultdict(list)
    for fact in body["facts"]:
        if fact["state"] in (State.VIOLATED, State.UNKNOWN) or "waived" in fact["data"]:
            where = titles.get(fact["item"]) or _place(fact["ref"] or "")
            by_code[fact["code"], fact["state"]].append(f"{fact['id']}  {where}: {fact['message']}")
    for (code, state), lines in by_code.items():
        shell.say("check_facts", code=code, state=State(state), count=len(lines))
        _list(shell, lines)
    if not result.found_a_fault:
        shell.say("check_clean")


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
