"""`circle-hub verify`, `key`, `backup`, `restore`, `rebuild` and `doctor`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from circle_hub_contracts import JsonObject
from circle_hub_plugins.local import read_local

from ...admin import verify_bundle
from ...hub import restore_hub
from ...wording import MESSAGES
from ..shell import AsJson, Shell, opened

keys = typer.Typer()


def verify(
    context: typer.Context,
    bundle: Annotated[
        Path | None, typer.Argument(metavar="[BUNDLE]", help="From run export.")
    ] = None,
    key: Annotated[
        str | None, typer.Option(metavar="PEM", help="The public key, or its file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check records, objects, seals and indexes; or a bundle's signature, digests and quotations.

    With --key, a bundle needs no Hub data. Exit 1 if anything was changed or is missing.
    """
    with opened(context, as_json) as shell:
        if bundle is None:
            with shell.working():
                found = shell.hub.integrity.verify_records(shell.caller)
        elif not key:
            found = shell.hub.integrity.verify_own_bundle(bundle, shell.language)
        else:
            given = key.encode() if "BEGIN" in key else read_local(Path(key), shell.settings.limit)
            found = verify_bundle(bundle, given, shell.language)
        _conclude(shell, found, "bundle_sound" if bundle else "records_sound")


@keys.command()
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Print the public key that checks this Hub's bundles, as PEM."""
    with opened(context, as_json) as shell:
        pem = shell.hub.integrity.public_key()
        shell.json({"key": pem}) if as_json else shell.write(pem.strip())


def backup(
    context: typer.Context,
    file: Path,
    even_damaged: Annotated[
        bool, typer.Option("--even-damaged", help="Write it despite faults, and still exit 1.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the database and every object to one file, even while the Hub is running.

    Keys are not included. Exit 1, with no file written, if a record or an object is damaged.
    """
    with opened(context, as_json) as shell:
        with shell.working():
            made = shell.hub.backups.back_up(shell.caller, file, even_damaged)
        if "errors" in made:
            shell.errors(() if as_json else made["errors"])
            shell.done(made, "backed_up_damaged")
            raise typer.Exit(1)
        shell.done(made, "backed_up")


def restore(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    """Fill an empty data directory and database, of either kind, from a backup, and verify it."""
    with opened(context, as_json) as shell:
        with shell.working():
            restored: Any = restore_hub(shell.settings, file)
        if restored["secrets"] and not as_json:
            shell.say("secrets_to_enter", names=", ".join(restored["secrets"]))
        _conclude(shell, restored, "records_sound")


def rebuild(context: typer.Context, as_json: AsJson = False) -> None:
    """Rebuild the indexes of runs, sources and search from the records. Writers wait for it."""
    with opened(context, as_json) as shell:
        with shell.working():
            made = shell.hub.integrity.rebuild(shell.caller)
        shell.done(made, "rebuilt")


def doctor(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the sandbox, keys, database, disk, packs, resources and backups. Exit 1 on a fault."""
    with opened(context, as_json) as shell:
        found: Any = shell.hub.doctor.examine(shell.caller)
        if as_json:
            shell.json(found)
        for check in () if as_json else found["checks"]:
            shell.say(
                f"doctor_{check['status']}", check=MESSAGES.text(f"doctor_on_{check['check']}")
            )
            for problem in check["problems"]:
                shell.write(f"    {problem['message']}\n    → {problem['fix']}")
    raise typer.Exit(0 if found["ok"] else 1)


def _conclude(shell: Shell, found: JsonObject, sound: str) -> None:
    shell.errors(() if shell.as_json else found["errors"])
    shell.done(found, sound if found["ok"] else "not_sound")
    raise typer.Exit(0 if found["ok"] else 1)
