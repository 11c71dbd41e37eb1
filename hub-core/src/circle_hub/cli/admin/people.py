"""`circle-hub user` and `circle-hub token`."""

from typing import Annotated

import typer

from ...wording import MESSAGES
from ..shell import AsJson, AsUser, opened

users = typer.Typer()
tokens = typer.Typer()

PackNames = Annotated[list[str], typer.Argument(metavar="PACK...")]


@users.command()
def add(
    context: typer.Context,
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="May do everything.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a user."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.people.add_user(shell.caller, name, admin), "user_added")


@users.command()
def assign(context: typer.Context, name: str, packs: PackNames, as_json: AsJson = False) -> None:
    """Let a user run the tasks of team packs."""
    with opened(context, as_json) as shell:
        user = shell.hub.people.assign(shell.caller, name, packs)
        shell.done(user, "user_assigned", changed=", ".join(packs))


@users.command()
def unassign(context: typer.Context, name: str, packs: PackNames, as_json: AsJson = False) -> None:
    """Take team packs from a user. Their runs stay theirs."""
    with opened(context, as_json) as shell:
        user = shell.hub.people.assign(shell.caller, name, packs, assigned=False)
        shell.done(user, "user_unassigned", changed=", ".join(packs))


@users.command("list")
def list_users(context: typer.Context, as_json: AsJson = False) -> None:
    """List the users and their packs."""
    with opened(context, as_json) as shell:
        found = shell.hub.people.list_users(shell.caller)
        shell.listing("users", found, "name", "admin", "disabled", "packs")


@users.command()
def disable(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Stop all of a user's tokens. Their records stay."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.people.set_disabled(shell.caller, name, True), "user_is_disabled")


@users.command()
def enable(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Undo `disable`."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.people.set_disabled(shell.caller, name, False), "user_is_enabled")


@users.command()
def unlink(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """Forget who a user is at the OpenID provider, so that the account can be linked anew."""
    with opened(context, as_json) as shell:
        shell.hub.identities.unlink(shell.caller, name)
        shell.done({"name": name, "linked": False}, "user_unlinked")


@users.command()
def topics(
    context: typer.Context,
    name: str,
    more: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    topic: Annotated[list[str] | None, typer.Option(help="What they can be asked about.")] = None,
    contact: Annotated[str | None, typer.Option(help="How to reach them.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Be found no longer.")] = False,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show or set the topics by which referrals find a user. Users must opt in to be found."""
    with opened(context, as_json, user) as shell:
        named = [*(topic or ()), *(more or ())]
        declared = shell.hub.topics.declare_topics(shell.caller, name, named, contact, clear)
        shell.json(declared) if as_json else shell.listing("topics", [declared], *declared)


@tokens.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The user.")],
    expires: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How long it lasts: 90d, 12h, 30m [for ever]."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token. It is shown this once, and stored hashed."""
    with opened(context, as_json) as shell:
        token = shell.hub.people.create_token(shell.caller, name, expires)
        shell.done(token, "token_alone")
        if not as_json:
            shell.write(MESSAGES.say(shell.language, "token_created", **token), error=True)


@tokens.command("list")
def list_tokens(context: typer.Context, as_json: AsJson = False) -> None:
    """List the tokens by their ids."""
    with opened(context, as_json) as shell:
        found = shell.hub.people.list_tokens(shell.caller)
        shell.listing("tokens", found, "id", "user", "created_at", "expires_at", "revoked")


@tokens.command()
def revoke(
    context: typer.Context,
    token: Annotated[str, typer.Argument(help="Its id, or the token itself.")],
    as_json: AsJson = False,
) -> None:
    """End a token at once."""
    with opened(context, as_json) as shell:
        shell.done(shell.hub.people.revoke_token(shell.caller, token), "token_revoked")
