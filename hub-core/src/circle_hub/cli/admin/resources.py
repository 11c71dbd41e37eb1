"""`circle-hub resource`, `var` and `secret`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from circle_hub_contracts import Limits
from circle_hub_plugins.local import read_local

from ...admin import ResourceStatus, revocations, secrets_in
from ...wording import MESSAGES
from ..shell import AsJson, Shell, opened

app = typer.Typer()
variables = typer.Typer()
secrets = typer.Typer()

Pairs = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A value, ${var:NAME} or ${secret:NAME}."),
]
MorePairs = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", hidden=True)]
Consumers = Annotated[
    list[str] | None,
    typer.Option(
        "--for",
        metavar="RESOURCE...",
        help="Who may be sent it, or a package index's URL [those that name it or had it].",
    ),
]
MoreConsumers = Annotated[list[str] | None, typer.Argument(metavar="[RESOURCE]...", hidden=True)]
_MOST_INPUT = 1 << 20


@app.command()
def add(
    context: typer.Context,
    name: str,
    pack: Annotated[str, typer.Option("--pack", metavar="PACK", help="A system pack.")],
    more: MorePairs = None,
    pairs: Pairs = None,
    as_json: AsJson = False,
) -> None:
    """Set a system pack up for one server. External ids begin with NAME."""
    with opened(context, as_json) as shell:
        added = shell.hub.resource_admin.add_resource(
            shell.caller, name, pack, settings_in(pairs, more)
        )
        shell.done(added, "resource_wants_secret" if added["secret"] else "resource_saved")


@app.command("set")
def change(
    context: typer.Context,
    name: str,
    more: MorePairs = None,
    pairs: Pairs = None,
    as_json: AsJson = False,
) -> None:
    """Change some settings. An empty value goes back to the default."""
    with opened(context, as_json) as shell:
        changed = shell.hub.resource_admin.change_resource(
            shell.caller, name, settings_in(pairs, more)
        )
        shell.done(changed, "resource_saved")


@app.command("list")
def list_resources(context: typer.Context, as_json: AsJson = False) -> None:
    """List the resources, with how their latest read went."""
    with opened(context, as_json) as shell:
        found = shell.hub.resource_admin.list_resources(shell.caller)
        shell.listing("resources", found, "name", "pack", "status", "stopped", "settings")


@app.command("test")
def try_resource(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Make one read, and say what went wrong. Exit 1 if anything did."""
    with opened(context, as_json) as shell:
        tried: Any = shell.hub.resource_admin.try_resource(shell.caller, name)
        shell.done(tried, "resource_tested", status=ResourceStatus(tried["status"]))
        shell.errors(() if as_json else tried["problems"])
    if tried["problems"]:
        raise typer.Exit(1)


@app.command()
def resume(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Allow one more login after a failed one."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.resource_admin.resume_resource(shell.caller, name), "resource_resumed")


@app.command()
def remove(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Remove a resource. What was read from it stays."""
    with opened(context, as_json) as shell:
        dependents = shell.hub.dependents.of_resource(shell.caller, name)
        shell.done(shell.hub.resource_admin.remove_resource(shell.caller, name), "resource_removed")
        shell.remark(*(MESSAGES.text("removed_under", what=each) for each in dependents))


@variables.command("set")
def set_variable(context: typer.Context, name: str, value: str, as_json: AsJson = False) -> None:
    """Set a value that settings can name as ${var:NAME}."""
    with opened(context, as_json) as shell:
        saved = shell.hub.resource_admin.set_variable(shell.caller, name, value)
        shell.done(saved, "variable_saved")
        shell.remark(*revocations(saved))


@variables.command("list")
def list_variables(context: typer.Context, as_json: AsJson = False) -> None:
    """List the variables."""
    with opened(context, as_json) as shell:
        shell.listing(
            "variables", shell.hub.resource_admin.list_variables(shell.caller), "name", "value"
        )


@variables.command("remove")
def remove_variable(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Remove a variable."""
    with opened(context, as_json) as shell:
        dependents = shell.hub.dependents.of_variable(shell.caller, name)
        removed = shell.hub.resource_admin.set_variable(shell.caller, name, None)
        shell.done(removed, "variable_removed")
        shell.remark(*(MESSAGES.text("removed_under", what=each) for each in dependents))
        shell.remark(*revocations(removed))


@secrets.command("set")
def set_secret(
    context: typer.Context,
    name: str,
    more: MoreConsumers = None,
    consumers: Consumers = None,
    as_json: AsJson = False,
) -> None:
    """Enter a new version of a secret, from standard input."""
    with opened(context, as_json) as shell:
        if more and not consumers:  # `more` may be the secret itself, so it is not echoed.
            raise MESSAGES.error("secret_as_argument")
        if sys.stdin.isatty():
            prompt = MESSAGES.say(shell.language, "secret_prompt", name=name)
            value = typer.prompt(prompt, hide_input=True, err=True)
        else:
            value = _text(Path("-")).rstrip("\r\n")
        (entered,) = _enter(shell, {name: value}, consumers, more)
        shell.done(entered, "secret_saved")


@secrets.command("import")
def import_secrets(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="NAME=VALUE lines; - is standard input.")] = Path(
        "-"
    ),
    more: MoreConsumers = None,
    consumers: Consumers = None,
    as_json: AsJson = False,
) -> None:
    """Enter every secret of a .env file."""
    with opened(context, as_json) as shell:
        _show(shell, _enter(shell, secrets_in(_text(file)), consumers, more))


@secrets.command("list")
def list_secrets(context: typer.Context, as_json: AsJson = False) -> None:
    """List the secrets' names, versions and consumers."""
    with opened(context, as_json) as shell:
        _show(shell, shell.hub.secret_admin.list_secrets(shell.caller))


def _enter(shell: Shell, values: dict[str, str], *consumers: list[str] | None) -> Any:
    named = [name for given in consumers for name in given or ()]
    entered: Any = shell.hub.secret_admin.set_secrets(shell.caller, values, named)
    for each in entered:
        if others := ", ".join(each["cut_off"]):
            shell.remark(MESSAGES.text("secret_cut_off", name=each["name"], others=others))
    return entered


def _show(shell: Shell, found: Any) -> None:
    shell.listing("secrets", found, "name", "version", "consumers", "entered_at")


def _text(file: Path) -> str:
    data = sys.stdin.buffer.read(_MOST_INPUT) if str(file) == "-" else read_local(file, Limits())
    return data[:_MOST_INPUT].decode("utf-8-sig", errors="surrogateescape")


def settings_in(*given: list[str] | None) -> dict[str, str]:
    parts = [pair.partition("=") for pairs in given for pair in pairs or ()]
    if not all(key.strip() and sign for key, sign, _ in parts):
        raise MESSAGES.error("assignment_wrong", text="--set")
    return {key.strip().lower(): value for key, _, value in parts}
