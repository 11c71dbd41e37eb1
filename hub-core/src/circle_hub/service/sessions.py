"""Signing in to the console. Only digests are kept, in the database, for every process to read."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from circle_hub_contracts import JsonObject, Shape

from ..records import User, pointers, sha256, timestamp
from ..runs import Caller, Engine
from ..wording import MESSAGES
from .actions import recorded
from .addresses import console_url

LINK_ROUTE = "/sign-in"
SESSION_LIFE = timedelta(hours=12)
_LINK_LIFE = timedelta(minutes=10)
_PASSES = "console/"


class _Pass(Shape):
    """The value of a session's or a link's pointer."""

    user: str
    token: str | None = None
    """The id of the token that it was opened with, and ends with."""
    expires_at: str


@dataclass(frozen=True, slots=True)
class Session:
    user: User
    csrf: str
    """What each of its forms must send back."""


def sign_in_link(engine: Engine, caller: Caller) -> JsonObject:
    """For whoever has the data directory: it signs the caller in, once."""
    with recorded(engine, caller, "console.link") as connection:
        secret, kept = _issue(engine, connection, "link", caller.user, _LINK_LIFE)
    url = f"{console_url(engine)}{LINK_ROUTE}/{secret}"
    return {"url": url, "user": kept.user, "expires_at": kept.expires_at}


def open_by_link(engine: Engine, secret: str) -> str:
    """A new session's secret."""
    if found := _valid(engine, "link", secret):
        with engine.store.write() as connection:
            if pointers.swap(connection, _name("link", secret), found[0].model_dump(), None):
                return _issue(engine, connection, "session", found[1], SESSION_LIFE)[0]
    raise MESSAGES.error("link_spent")


def open_by_token(engine: Engine, token: str) -> str:
    """A new session's secret."""
    holder = engine.accounts.holder(token.strip())
    if holder is None:
        raise MESSAGES.error("sign_in_refused")
    with engine.store.write() as connection:
        return _issue(engine, connection, "session", holder[0], SESSION_LIFE, holder[1])[0]


def session_of(engine: Engine, secret: str) -> Session | None:
    found = _valid(engine, "session", secret)
    return Session(found[1], sha256(f"csrf/{secret}".encode())) if found else None


def close(engine: Engine, secret: str) -> None:
    with engine.store.write() as connection:
        pointers.put(connection, _name("session", secret), None)


def close_all(connection: Connection, user: User) -> None:
    """A user's sessions and links, so that none comes back when the user does."""
    for name, value in pointers.under(connection, _PASSES).items():
        if value["user"] == user.name:
            pointers.put(connection, _PASSES + name, None)


def _issue(
    engine: Engine,
    connection: Connection,
    kind: str,
    user: User,
    life: timedelta,
    token: str | None = None,
) -> tuple[str, _Pass]:
    pointers.remove_expired(connection, _PASSES, engine.store.now())
    secret = secrets.token_urlsafe(32)
    kept = _Pass(user=user.name, token=token, expires_at=timestamp(engine.store.clock() + life))
    pointers.put(connection, _name(kind, secret), kept.model_dump())
    return secret, kept


def _valid(engine: Engine, kind: str, secret: str) -> tuple[_Pass, User] | None:
    with engine.store.read() as connection:
        value = pointers.get(connection, _name(kind, secret))
    if value is None:
        return None
    kept = _Pass.model_validate(value)
    user = engine.accounts.named(kept.user)
    is_revoked = kept.token is not None and not engine.accounts.is_live(kept.token)
    has_ended = is_revoked or user.disabled or kept.expires_at < engine.store.now()
    return None if has_ended else (kept, user)


def _name(kind: str, secret: str) -> str:
    return f"{_PASSES}{kind}/{sha256(secret.encode(errors='replace'))}"
