"""`circle-hub pack`."""

from pathlib import Path
from typing import Annotated

import typer

from circle_hub_contracts import PackKind

from ..conformance import check_source
from ..packs import ASSIGNABLE_KINDS
from .shell import AsJson, Assignments, AsUser, assignments, opened

app = typer.Typer()

FindLinks = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR", exists=True, file_okay=False, help="Take wheels from here, offline."
    ),
]


@app.command("list")
def list_packs(context: typer.Context, user: AsUser = None, as_json: AsJson = False) -> None:
    """List every version, what is broken and why, and the latest refused installs."""
    with opened(context, as_json, user) as shell:
        packs = shell.hub.pack_admin.list_packs(shell.caller)
        refused = shell.hub.pack_admin.refused_installs(shell.caller)
        if as_json:
            shell.json({"packs": packs, **({"refused": refused} if refused else {})})
            return
        if packs:
            shell.listing(
                "packs", packs, "name", "version", "kind", "active", "status", "owner", "problem"
            )
        else:
            shell.say("next_install")
        for each in refused:
            shell.say("pack_was_refused", **each)


@app.command()
def install(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A wheel, folder, git URL or requirement.")],
    find_links: FindLinks = None,
    owner: Annotated[
        str | None, typer.Option(metavar="USER", help="Make it their personal pack.")
    ] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Install a version in a folder of its own, and activate it. No restart is needed.

    A folder or git URL is built first, which runs its build code unconfined.
    """
    with opened(context, as_json, user) as shell:
        with shell.working():
            installed = shell.hub.pack_admin.install(shell.caller, source, find_links or (), owner)
        is_for_a_team = installed["kind"] in ASSIGNABLE_KINDS and not owner
        shell.done(installed, "pack_installed_for_team" if is_for_a_team else "pack_active")


@app.command()
def activate(
    context: typer.Context, name: str, version: str, user: AsUser = None, as_json: AsJson = False
) -> None:
    """Upgrade or roll back. Open runs finish on the version that they started with."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.pack_admin.activate(shell.caller, name, version), "pack_active")


@app.command()
def remove(
    context: typer.Context,
    name: str,
    version: Annotated[str | None, typer.Argument(help="By default, all of them.")] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Remove versions that no unfinished run uses. Their runs can still be read."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.pack_admin.remove(shell.caller, name, version), "pack_removed")


@app.command()
def configure(
    context: typer.Context,
    name: str,
    changes: Assignments = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show or save a team's defaults for a pack. KEY=null takes one back."""
    with opened(context, as_json, user) as shell:
        saved = shell.hub.pack_admin.configure(shell.caller, name, assignments(changes))
        shell.json(saved if as_json else saved["settings"])


@app.command()
def new(
    context: typer.Context,
    name: str,
    kind: Annotated[
        str,
        typer.Option(
            help="workflow, product or system; or an extension that an installed pack offers, "
            "such as rules or format."
        ),
    ] = PackKind.WORKFLOW.value,
    folder: Annotated[
        Path | None, typer.Option("--dir", metavar="D", help="The pack's folder [./NAME].")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a pack that builds, installs and passes its tests as it stands."""
    with opened(context, as_json) as shell:
        written = shell.hub.pack_admin.write_new(name, kind.lower(), folder or Path(name))
        shell.done({"name": name, "kind": kind.lower(), "path": str(written)}, "pack_written")


@app.command()
def check(
    context: typer.Context,
    path: Annotated[str, typer.Argument(help="A pack's folder or wheel.")],
    find_links: FindLinks = None,
    as_json: AsJson = False,
) -> None:
    """Test a pack's conformance in a scratch Hub. Exit 1 if it does not conform."""
    with opened(context, as_json) as shell:
        with shell.working():
            report = check_source(shell.settings, path, find_links or ())
        shown = report.shown(shell.language)
        shell.errors(() if as_json else shown["errors"])
        shell.done(shown, "pack_fails" if report.problems else "pack_conforms")
    raise typer.Exit(1 if report.problems else 0)
