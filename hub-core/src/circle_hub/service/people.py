"""Admin actions on users and tokens. Each is recorded with its change, in one transaction."""

from collections.abc import Sequence
from dataclasses import asdict

from circle_hub_contracts import JsonObject, PackKind

from ..records import User
from ..runs import Caller, Engine
from ..wording import MESSAGES
from . import sessions
from .actions import admin_action, hold_to_admin


def add_user(engine: Engine, caller: Caller, name: str, admin: bool) -> JsonObject:
    with admin_action(engine, caller, "user.add", user=name, admin=admin) as connection:
        user = engine.accounts.add(connection, name, admin)
    return _user(engine, user)


def assignable(engine: Engine) -> list[str]:
    """The team's workflow packs. A personal one is its owner's alone."""
    workflows = (p for p in engine.packs.active() if p.manifest.kind is PackKind.WORKFLOW)
    return [pack.name for pack in workflows if not pack.owner]


def assign(
    engine: Engine, caller: Caller, name: str, packs: Sequence[str], assigned: bool = True
) -> JsonObject:
    hold_to_admin(caller)
    user = engine.accounts.named(name)
    known = assignable(engine)
    for pack in packs:
        if pack not in known and (assigned or pack not in engine.accounts.packs_of(user)):
            raise MESSAGES.error("pack_not_assignable", pack=pack, known=", ".join(known) or "-")
    action = "user.assign" if assigned else "user.unassign"
    change = engine.accounts.assign if assigned else engine.accounts.unassign
    with admin_action(engine, caller, action, user=name, packs=list(packs)) as connection:
        for pack in packs:
            change(connection, user, pack)
    return _user(engine, user)


def set_disabled(engine: Engine, caller: Caller, name: str, disabled: bool) -> JsonObject:
    hold_to_admin(caller)
    user, action = engine.accounts.named(name), "user.disable" if disabled else "user.enable"
    with admin_action(engine, caller, action, user=name) as connection:
        engine.accounts.set_disabled(connection, user, disabled)
        if disabled:
            sessions.close_all(connection, user)
    return _user(engine, engine.accounts.named(name))


def list_users(engine: Engine, caller: Caller) -> list[JsonObject]:
    hold_to_admin(caller)
    return [_user(engine, user) for user in engine.accounts.all()]


def create_token(engine: Engine, caller: Caller, name: str) -> JsonObject:
    hold_to_admin(caller)
    user = engine.accounts.named(name)
    with admin_action(engine, caller, "token.create", user=name) as connection:
        token_id, secret = engine.accounts.create_token(connection, user)
    return {"token": secret, "id": token_id, "user": name}


def revoke_token(engine: Engine, caller: Caller, id_or_secret: str) -> JsonObject:
    hold_to_admin(caller)
    token_id = engine.accounts.token_id(id_or_secret)
    with admin_action(engine, caller, "token.revoke", token=token_id) as connection:
        engine.accounts.revoke_token(connection, token_id)
    return {"id": token_id, "revoked": True}


def list_tokens(engine: Engine, caller: Caller) -> list[JsonObject]:
    hold_to_admin(caller)
    return [asdict(token) for token in engine.accounts.tokens()]


def _user(engine: Engine, user: User) -> JsonObject:
    return {**asdict(user), "packs": [*sorted(engine.accounts.packs_of(user))]}
