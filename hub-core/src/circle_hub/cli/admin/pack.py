"""`circle-hub pack`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from circle_hub_contracts import Direction, PackKind
from circle_hub_plugins.local import read_local

from ...admin import SyncAction
from ...assignments import texts_of
from ...conformance import check_source
from ...packs import ASSIGNABLE_KINDS, LARGEST_DEPLOYMENT, read_deployment
from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, Shell, opened

app = typer.Typer()

FindLinks = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR", exists=True, file_okay=False, help="Take wheels from here, offline."
    ),
]

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]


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
    source: Annotated[str, typer.Argument(help="A wheel, folder, git URL, or NAME[==VERSION].")],
    index: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The index to take NAME from, now and for upgrades."),
    ] = None,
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
            installed = shell.hub.pack_admin.install(
                shell.caller, source, find_links or (), owner, index
            )
        is_for_a_team = installed["kind"] in ASSIGNABLE_KINDS and not owner
        shell.done(installed, "pack_installed_for_team" if is_for_a_team else "pack_active")


@app.command()
def outdated(context: typer.Context, as_json: AsJson = False) -> None:
    """List the newer versions on the packs' indexes, with their criterion changes.

    Exit 1 if an index can't be asked, or a newer version would be refused.
    """
    with opened(context, as_json) as shell:
        with shell.working():
            rows = shell.hub.pack_upgrades.outdated(shell.caller)
        shell.json({"packs": rows}) if as_json else _show_newer(shell, rows)
    raise typer.Exit(1 if any(row["errors"] for row in rows) else 0)


@app.command()
def upgrade(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="By default, every pack.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Install the latest versions from the packs' indexes, all or none.

    The criterion changes are shown first. At a terminal, you are asked to accept them.
    """

    def approve(rows: Sequence[Any]) -> bool:
        if not as_json:
            _show_newer(shell, rows)
        changes_criteria = any(row["criterion_changes"] for row in rows)
        if dry_run or yes or as_json or not (changes_criteria and sys.stdin.isatty()):
            return not dry_run
        return typer.confirm(MESSAGES.say(shell.language, "upgrade_asked"), err=True)

    with opened(context, as_json) as shell:
        rows = shell.hub.pack_upgrades.upgrade(shell.caller, name, approve)
        if as_json:
            shell.json({"packs": rows})
        elif rows and rows[0]["upgraded"]:
            for row in rows:
                shell.say("pack_active", name=row["name"], version=row["latest"])
        else:
            shell.say("nothing_changed" if rows else "packs_up_to_date")


@app.command()
def freeze(
    context: typer.Context,
    wheels: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write every wheel here too."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the active packs, their dependencies and their defaults as TOML, for `pack sync`."""
    with opened(context, as_json) as shell:
        frozen = shell.hub.pack_deployments.freeze(shell.caller, wheels)
        if as_json:
            shell.json(frozen.model_dump(mode="json"))
        else:
            shell.echo(frozen.toml().encode(), ends_line=False)


@app.command()
def sync(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="What `pack freeze` printed; - is standard input.")],
    find_links: FindLinks = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Make this Hub's packs match a file, all or nothing. Packs that it lacks are removed."""
    with opened(context, as_json) as shell:
        wanted = read_deployment(
            sys.stdin.buffer.read(LARGEST_DEPLOYMENT + 1)
            if str(file) == "-"
            else read_local(file, shell.hub.limits)
        )
        with shell.working():
            changes = shell.hub.pack_deployments.sync(
                shell.caller, wanted, find_links or (), dry_run
            )
        if as_json:
            shell.json({"changes": changes, "dry_run": dry_run})
            return
        if changes:
            shell.table("deployment_columns", (_sync_row(shell, each) for each in changes))
        differs = any(each["action"] != SyncAction.LEAVE for each in changes)
        shell.say("nothing_changed" if dry_run and differs else "packs_match")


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
        dependents = shell.hub.dependents.of_pack(shell.caller, name, version)
        shell.done(shell.hub.pack_admin.remove(shell.caller, name, version), "pack_removed")
        shell.remark(*(MESSAGES.text("removed_under", what=each) for each in dependents))


@app.command()
def configure(
    context: typer.Context,
    name: str,
    changes: Assignments = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show or save a team's defaults for a pack. KEY=null removes one."""
    with opened(context, as_json, user) as shell:
        saved = shell.hub.pack_admin.configure_typed(shell.caller, name, texts_of(changes or ()))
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
    """Write a new pack that builds, installs and passes its tests without changes."""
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
    """Test that this Hub would install a pack, and play its examples. Exit 1 if either fails."""
    with opened(context, as_json) as shell:
        with shell.working():
            report = check_source(shell.hub, path, find_links or ())
        shown = report.shown(shell.language)
        shell.errors(() if as_json else shown["errors"])
        shell.done(shown, "pack_fails" if report.problems else "pack_conforms")
    raise typer.Exit(1 if report.problems else 0)


def _show_newer(shell: Shell, rows: Sequence[Any]) -> None:
    if not rows:
        shell.say("packs_up_to_date")
    for row in rows:
        shell.say("pack_is_outdated", **(row | {"latest": row["latest"] or "?"}))
        for change in row["criterion_changes"]:
            shell.say(
                "criterion_changed", **(change | {"direction": Direction(change["direction"])})
            )
        if not (row["criterion_changes"] or row["errors"]):
            shell.say("criteria_unchanged")
        shell.errors(row["errors"])


def _sync_row(shell: Shell, change: Any) -> list[object]:
    values = (change["from"], change["to"])
    shown = (json.dumps(v, ensure_ascii=False) if isinstance(v, dict) else v for v in values)
    return [change["name"], SyncAction(change["action"]).label.to(shell.language), *shown]
