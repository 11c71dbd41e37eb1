"""Signing in to the console. Only digests are kept, in the database, for every process to read."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import Connection

from circle_hub_contracts import JsonObject, Shape

from ..access import Audit, Caller
from ..records import Accounts, Store, User, pointers, sha256, timestamp
from ..tools import Addresses
from ..wiring import wired
from ..wording import MESSAGES

LINK_ROUTE = "/sign-in"
SESSION_LIFE = timedelta(hours=12)
_LINK_LIFE = timedelta(minutes=10)
_PASSES = "console/"


class _Pass(Shape):
    """The value of a session's or a link's pointer."""

    user: str
    token: str | None = None
    """The id of the token that it was opened with. It ends when that token does."""
    expires_at: str


class Notice(Shape):
    """The message that is shown after a form is submitted."""

    lines: tuple[str, ...]
    tone: Literal["good", "caution", "bad"] = "good"


@dataclass(frozen=True, slots=True)
class Session:
    user: User
    csrf: str
    """What each of its forms must send back."""
    token_expires: bool = False
    """It was opened with a token that expires."""


@wired
class Sessions:
    store: Store
    accounts: Accounts
    audit: Audit
    addresses: Addresses

    def sign_in_link(self, caller: Caller) -> JsonObject:
        """A one-time link that signs the caller in, for someone with access to the data folder."""
        with self.audit.recorded(caller, "console.link") as connection:
            secret, kept = self._issue(connection, "link", caller.user, _LINK_LIFE)
        url = f"{self.addresses.console_url()}{LINK_ROUTE}/{secret}"
        return {"url": url, "user": kept.user, "expires_at": kept.expires_at}

    def open_by_link(self, secret: str) -> str:
        """Use up a sign-in link, and return a new session's secret."""
        if found := self._valid("link", secret):
            with self.store.write() as connection:
                if pointers.swap(connection, _name("link", secret), found[0].model_dump(), None):
                    return self._issue(connection, "session", found[1], SESSION_LIFE)[0]
        raise MESSAGES.error("link_spent")

    def open_by_token(self, token: str) -> str:
        """Sign in with a token, and return a new session's secret."""
        holder = self.accounts.holder(token.strip())
        if holder is None:
            raise MESSAGES.error("sign_in_refused")
        with self.store.write() as connection:
            return self._issue(connection, "session", holder[0], SESSION_LIFE, holder[1])[0]

    def open_for(self, user: User) -> str:
        """Return a new session's secret for a user whom the OpenID provider authenticated."""
        with self.audit.recorded(
            Caller(user, self.store.settings.lang), "console.sign_in"
        ) as connection:
            return self._issue(connection, "session", user, SESSION_LIFE)[0]

    def session_of(self, secret: str) -> Session | None:
        found = self._valid("session", secret)
        if found is None:
            return None
        token = found[0].token
        token_expires = token is not None and self.accounts.expires(token)
        return Session(found[1], sha256(f"csrf/{secret}".encode()), token_expires)

    def spend_form(self, user: User, key: str) -> None:
        """Raises when the form with this key is sent a second time, as by a reload."""
        kept = _Pass(user=user.name, expires_at=timestamp(self.store.clock() + SESSION_LIFE))
        with self.store.write() as connection:
            if key and not pointers.swap(connection, _name("form", key), None, kept.model_dump()):
                raise MESSAGES.error("form_sent_before")

    def keep_notice(self, user: User, notice: Notice) -> str:
        """Store a notice for the page that follows a form, and return its key."""
        key, end = secrets.token_hex(16), timestamp(self.store.clock() + _LINK_LIFE)
        kept = {"user": user.name, "expires_at": end, "notice": notice.model_dump(mode="json")}
        with self.store.write() as connection:
            pointers.put(connection, _name("notice", key), kept)
        return key

    def take_notice(self, user: User, key: str) -> Notice | None:
        """Return a notice and delete it, since after a reload it may no longer be true."""
        with self.store.write() as connection:
            kept = pointers.get(connection, _name("notice", key))
            if kept is None or kept["user"] != user.name:
                return None
            pointers.put(connection, _name("notice", key), None)
        return Notice.model_validate(kept["notice"])

    def close(self, secret: str) -> None:
        with self.store.write() as connection:
            pointers.put(connection, _name("session", secret), None)

    def _issue(
        self,
        connection: Connection,
        kind: str,
        user: User,
        life: timedelta,
        token: str | None = None,
    ) -> tuple[str, _Pass]:
        pointers.remove_expired(connection, _PASSES, self.store.now())
        secret = secrets.token_urlsafe(32)
        kept = _Pass(user=user.name, token=token, expires_at=timestamp(self.store.clock() + life))
        pointers.put(connection, _name(kind, secret), kept.model_dump())
        return secret, kept

    def _valid(self, kind: str, secret: str) -> tuple[_Pass, User] | None:
        with self.store.read() as connection:
            value = pointers.get(connection, _name(kind, secret))
        if value is None:
            return None
        kept = _Pass.model_validate(value)
        user = self.accounts.named(kept.user)
        is_revoked = kept.token is not None and not self.accounts.is_live(kept.token)
        has_ended = is_revoked or user.disabled or kept.expires_at < self.store.now()
        return None if has_ended else (kept, user)


def close_sessions(connection: Connection, user: User) -> None:
    """Delete a user's sessions and links, so that none works if the user is enabled again."""
    for name, value in pointers.under(connection, _PASSES).items():
        if value["user"] == user.name:
            pointers.put(connection, _PASSES + name, None)


def _name(kind: str, secret: str) -> str:
    return f"{_PASSES}{kind}/{sha256(secret.encode(errors='replace'))}"
