"""`circle-hub knowledge`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from circle_hub_contracts import CommandReason, CommandStatus

from ...admin import files_at
from ...assignments import setting_texts, texts_of
from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, Shell, assignments, opened

app = typer.Typer()

_PRODUCT = typer.Option("--product", metavar="P", help="Any of the product's names.")
_BUILD = typer.Option("--build", metavar="B", help="A build, an alias or a line.")
Product = Annotated[str, _PRODUCT]
AnyProduct = Annotated[str | None, _PRODUCT]
AnyBuild = Annotated[str | None, _BUILD]


@app.command("import")
def import_files(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    product: Product,
    build: Annotated[str, typer.Option("--build", metavar="B", help="The build's name.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Add a catalog, manuals or other documents to a build."""
    with opened(context, as_json, user) as shell:
        files = shell.progress(files_at(paths, shell.hub.limits), "knowledge_importing")
        imported: Any = shell.hub.knowledge_admin.import_files(shell.caller, product, build, files)
        for repair in () if as_json else imported["repairs"]:
            shell.write(repair)
        for skipped in () if as_json else imported["skipped"]:
            shell.say("knowledge_skipped", **skipped)
        shell.done(imported, "knowledge_imported")
        if not (as_json or imported["current"]):
            shell.say("line_stays", **imported)


@app.command()
def index(
    context: typer.Context,
    documents: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_EXTERNAL_ID...", help="Folders too.")
    ],
    product: Product,
    parameters: Assignments = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take them out instead.")] = False,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Index documents for the tasks that look across them. Exit 1 if any can't be read."""

    with opened(context, as_json, user) as shell:
        hub, caller = shell.hub, shell.caller
        wanted = shell.progress(hub.indexing.wanted(caller, documents), "indexing")
        rows = (
            hub.indexing.remove(caller, product, wanted)
            if remove
            else hub.indexing.add(caller, product, wanted, assignments(parameters))
        )
        shell.listing("documents", rows, "document", "status", "entries", "cause")
    raise typer.Exit(int(any(row["cause"] for row in rows)))


@app.command()
def sync(
    context: typer.Context,
    product: Product,
    refetch: Annotated[
        bool, typer.Option("--refetch", help="Read refused catalogs again.")
    ] = False,
    last: Annotated[bool, typer.Option("--last", help="Only show the latest report.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch every released build that the Hub does not have yet. Exit 1 if any failed."""

    with opened(context, as_json) as shell:
        progress = partial(shell.progress, key="syncing")
        report: Any = (
            shell.hub.syncing.last_sync(shell.caller, product)
            if last
            else shell.hub.syncing.sync(shell.caller, product, progress, refetch=refetch)
        )
        later: Any = shell.hub.syncing.unfinished(shell.caller, product) if last else None
        said = later and MESSAGES.text(f"sync_is_{later['state']}", **later)
        if report is None and later:
            raise MESSAGES.error("sync_no_report", product=product, state=said)
        if report is None:
            raise MESSAGES.error("sync_never", product=product)
        notable = [each for each in report["builds"] if not (each["routine"] or as_json)]
        if notable:
            shell.table("sync_columns", ([b["build"], b["status"], b["reason"]] for b in notable))
        for gap in () if as_json else report["gaps"]:
            shell.say("sync_gap", gap=gap)
        for run in () if as_json else report.get("runs", ()):
            shell.say("sync_started_run", run=run)
        shell.done(report | {"unfinished": later}, "sync_done", **report["counts"])
        shell.remark(*filter(None, [said]))
    if report["counts"]["failed"] or (later and later["problem"]):
        raise typer.Exit(1)


@app.command("list")
def list_builds(
    context: typer.Context, product: AnyProduct = None, user: AsUser = None, as_json: AsJson = False
) -> None:
    """List the builds."""
    with opened(context, as_json, user) as shell:
        builds = shell.hub.knowledge_admin.list_builds(shell.caller, product)
        fields = (
            "product",
            "build",
            "line",
            "current",
            "root",
            "alias_of",
            "commands",
            "documents",
        )
        shell.listing("builds", builds, *fields)


@app.command()
def resolve(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[COMMAND]")] = None,
    file: Annotated[Path | None, typer.Option(metavar="F", help="A command on each line.")] = None,
    product: AnyProduct = None,
    build: AnyBuild = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Ask a build's catalog about command lines. Exit 1 if any is invalid."""
    with opened(context, as_json, user) as shell:
        if bool(words) == bool(file):
            raise MESSAGES.error("knowledge_command_or_file")
        lines = shell.hub.knowledge_admin.lines_in(file) if file else [" ".join(words or ())]
        results = shell.hub.knowledge_admin.resolve(shell.caller, product, build, lines)
        if as_json:
            shell.json({"results": results})
        for result in () if as_json else results:
            _show_answer(shell, result)
    if any(result["status"] == CommandStatus.INVALID for result in results):
        raise typer.Exit(1)


@app.command()
def diff(
    context: typer.Context,
    old: str,
    new: str,
    product: AnyProduct = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show the commands that were added, removed or changed between two builds."""
    with opened(context, as_json, user) as shell:
        found: Any = shell.hub.knowledge_admin.diff(shell.caller, product, old, new)
        if as_json:
            shell.json(found)
            return
        for sign, names in (("+", found["added"]), ("-", found["removed"])):
            for name in names:
                shell.write(f"{sign} {name}")
        for change in found["changed"]:
            shell.write("\n    ".join([f"~ {change['command']}", *change["changes"]]))
        shell.say("knowledge_difference", **{name: len(each) for name, each in found.items()})


@app.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    product: AnyProduct = None,
    build: AnyBuild = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most hits to show.")] = 10,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Search a build's catalog and documents."""
    with opened(context, as_json, user) as shell:
        query = " ".join(words)
        found: Any = shell.hub.knowledge_admin.search_build(
            shell.caller, product, build, query, limit
        )
        for node in () if as_json else found["nodes"]:
            shell.write(f"{node['title']}  {node['ref']}")
            shell.write(f"    {' '.join(node['text'].split())[:200]}")
        shell.done(found, "knowledge_hits", shown=len(found["nodes"]))


@app.command()
def alias(
    context: typer.Context, name: str, build: str, product: Product, as_json: AsJson = False
) -> None:
    """Make NAME an alias of BUILD."""
    with opened(context, as_json) as shell:
        made = shell.hub.knowledge_admin.alias(shell.caller, product, name, build)
        shell.done(made, "knowledge_aliased")
        if made["previous"] and not as_json:
            shell.say("alias_was", **made)


@app.command()
def current(context: typer.Context, build: str, product: Product, as_json: AsJson = False) -> None:
    """Point BUILD's line to it, even if it is an older build."""
    with opened(context, as_json) as shell:
        moved = shell.hub.knowledge_admin.make_current(shell.caller, product, build)
        shell.done(moved, "knowledge_current")


@app.command()
def configure(
    context: typer.Context,
    product: Product,
    pairs: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="No value removes it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show or extend a product's tables. Later imports follow them."""
    with opened(context, as_json) as shell:
        changes = setting_texts(texts_of(pairs or ()))
        settings = shell.hub.knowledge_admin.configure(shell.caller, product, changes)
        if as_json:
            shell.json({"settings": settings})
        else:
            shell.table("knowledge_settings_columns", settings.items())


def _show_answer(shell: Shell, answer: Any) -> None:
    status = CommandStatus(answer["status"]).label.to(shell.language)
    why = [CommandReason(answer["reason"]).label.to(shell.language)] if answer["reason"] else []
    why += [answer["argument"]] if answer["argument"] else []
    shell.write(f"{status}  {answer['text']}" + (f"  ({': '.join(why)})" if why else ""))
    if "message" in answer:
        shell.write(f"    {answer['message']}")
    for signature in answer["signatures"] if why else ():
        shell.write(f"    {signature}")
    for field in ("nearest", "builds"):
        if answer[field]:
            shell.say(f"knowledge_{field}", names=", ".join(answer[field]))
