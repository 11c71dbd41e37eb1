"""`circle-hub bed` and `authorize`."""

from typing import Annotated, Any

import typer

from ...admin import revocations
from ...wording import MESSAGES
from ..shell import AsJson, opened
from .resources import MorePairs, Pairs, settings_in

app = typer.Typer()

Build = Annotated[str | None, typer.Option(help="The build that the device runs.")]
Classes = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="CLASS,...", help="Classes of the product's commands."),
]


@app.command()
def add(
    context: typer.Context,
    name: str,
    executor: Annotated[str, typer.Option(help="How it is reached, such as ssh or tcp.")],
    more: MorePairs = None,
    product: Annotated[str | None, typer.Option(help="Any of the product's names.")] = None,
    build: Build = None,
    classes: Classes = None,
    pairs: Pairs = None,
    as_json: AsJson = False,
) -> None:
    """Add a device, and say which classes of commands may ever be sent to it."""
    with opened(context, as_json) as shell:
        settings = settings_in(pairs, more)
        added = shell.hub.bed_admin.add_bed(
            shell.caller, name, executor, product, build, classes or (), settings
        )
        shell.done(added, "bed_wants_secret" if added["secret"] else "bed_added")


@app.command("set")
def change(
    context: typer.Context,
    name: str,
    more: MorePairs = None,
    build: Build = None,
    classes: Classes = None,
    pairs: Pairs = None,
    as_json: AsJson = False,
) -> None:
    """Change its build, classes or settings. An empty value goes back to the default."""
    with opened(context, as_json) as shell:
        settings = settings_in(pairs, more)
        changed = shell.hub.bed_admin.change_bed(
            shell.caller, name, build, classes or None, settings
        )
        shell.done(changed, "bed_saved")
        shell.remark(*revocations(changed))


@app.command("list")
def list_beds(context: typer.Context, as_json: AsJson = False) -> None:
    """List the beds, with their leases and who is authorized."""
    with opened(context, as_json) as shell:
        found: Any = shell.hub.bed_list.list_beds(shell.caller)
        if as_json:
            shell.json({"beds": found})
        else:
            shell.table("beds_columns", map(_row, found))


@app.command("test")
def try_bed(
    context: typer.Context,
    name: str,
    pin: Annotated[
        bool, typer.Option("--pin", help="Take the device that answers as the bed's.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Log in and check the device's identity. Exit 1 if it is not the bed's device."""
    with opened(context, as_json) as shell:
        tried: Any = shell.hub.bed_admin.try_bed(shell.caller, name, pin)
        if problem := tried["problem"]:
            shell.done(tried, "bed_test_failed", message=problem["message"])
        else:
            shell.done(tried, "bed_test_passed", names=", ".join(tried["names"]))
    raise typer.Exit(1 if problem else 0)


@app.command()
def free(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Unblock a bed once the device is in order. This also ends a lease, with no cleanup."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.bed_admin.free_bed(shell.caller, name), "bed_freed")


@app.command()
def remove(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Remove a bed and its authorizations. Its runs stay."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.bed_admin.remove_bed(shell.caller, name), "bed_removed")


def authorize(
    context: typer.Context,
    user: str,
    bed: Annotated[str, typer.Option("--bed", metavar="BED", help="One of `bed list`.")],
    classes: Classes = None,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 8h or 30d [until revoked].")
    ] = None,
    reason: Annotated[str, typer.Option(help="Kept with the record.")] = "",
    revoke: Annotated[bool, typer.Option("--revoke", help="End the authorization.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let a user run some classes of commands on a bed, replacing any earlier authorization."""
    with opened(context, as_json) as shell:
        if revoke == bool(classes):
            raise MESSAGES.error("allow_or_revoke")
        admin = shell.hub.bed_admin
        given: Any = (
            admin.authorize(shell.caller, user, bed, classes, duration, reason)
            if classes
            else admin.revoke(shell.caller, user, bed, reason)
        )
        key = "bed_authorized" if given["classes"] else "bed_authorization_revoked"
        shell.done(given, key, classes=", ".join(given["classes"]))


def _row(bed: Any) -> list[object]:
    lease = bed["lease"] and "{user} → {until}".format_map(bed["lease"])
    users = [f"{each['user']} ({','.join(each['classes'])})" for each in bed["authorizations"]]
    setup = " ".join(each["message"] for each in bed["setup_problems"])
    fields = (bed[name] for name in ("name", "executor", "product", "build", "classes", "status"))
    return [*fields, lease, users, bed["problem"] or setup]
