"""Users, their tokens, and the packs assigned to them."""

import re
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from ..wording import MESSAGES
from .canonical import new_id, sha256, timestamp
from .database import insert_new
from .store import Store
from .tables import assignments, tokens, users

OPERATOR = "operator"
_NAME = re.compile(r"\w[\w.@-]{0,63}")
_IS_LIVE = ~tokens.c.revoked & (
    tokens.c.expires_at.is_(None) | (tokens.c.expires_at > bindparam("now"))
)
_BY_TOKEN = (
    select(users, tokens.c.id.label("token"))
    .join(tokens, tokens.c.user_id == users.c.id)
    .where(tokens.c.digest == bindparam("digest"), _IS_LIVE, ~users.c.disabled)
)


@dataclass(frozen=True, slots=True)
class User:
    id: str
    name: str
    admin: bool
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    user: str
    created_at: str
    revoked: bool
    expires_at: str | None
    expired: bool


class Accounts:
    """Writing methods take the caller's transaction, so a change commits with its audit record."""

    def __init__(self, store: Store) -> None:
        self._store = store
        if self._find(OPERATOR) is None:
            with store.write() as connection:
                self._insert(connection, OPERATOR, admin=True)

    def named(self, name: str) -> User:
        user = self._find(name)
        if user is None:
            raise MESSAGES.error("user_unknown", name=name)
        return user

    def with_id(self, user_id: str) -> User:
        """Look up a user id from a record. This can't fail, since users are never removed."""
        with self._store.read() as connection:
            return _user(connection.execute(select(users).where(users.c.id == user_id)).one())

    def names(self) -> dict[str, str]:
        """User names by id."""
        return {user.id: user.name for user in self.all()}

    def all(self) -> list[User]:
        with self._store.read() as connection:
            return [_user(row) for row in connection.execute(select(users).order_by(users.c.name))]

    def holder(self, token: str) -> tuple[User, str] | None:
        """The user and the id of a valid token."""
        values = {"digest": sha256(token.encode()), "now": self._store.now()}
        with self._store.read() as connection:
            row = connection.execute(_BY_TOKEN, values).first()
        return (_user(row), row.token) if row else None

    def is_live(self, token_id: str) -> bool:
        with self._store.read() as connection:
            live = select(tokens.c.id).where(tokens.c.id == token_id, _IS_LIVE)
            return connection.scalar(live, {"now": self._store.now()}) is not None

    def expires(self, token_id: str) -> bool:
        with self._store.read() as connection:
            end = select(tokens.c.expires_at).where(tokens.c.id == token_id)
            return connection.scalar(end) is not None

    def packs_of(self, user: User) -> set[str]:
        with self._store.read() as connection:
            found = select(assignments.c.pack).where(assignments.c.user_id == user.id)
            return set(connection.scalars(found))

    def tokens(self) -> list[Token]:
        found = select(tokens, users.c.name).join(users, tokens.c.user_id == users.c.id)
        with self._store.read() as connection:
            rows = connection.execute(found.order_by(tokens.c.created_at))
            return [_token(row, self._store.now()) for row in rows]

    def add(self, connection: Connection, name: str, admin: bool) -> User:
        if not _NAME.fullmatch(name):
            raise MESSAGES.error("user_name_invalid", name=name)
        user = self._insert(connection, name, admin)
        if user is None:
            raise MESSAGES.error("user_exists", name=name)
        return user

    def set_disabled(self, connection: Connection, user: User, disabled: bool) -> None:
        if user.name == OPERATOR and disabled:
            raise MESSAGES.error("operator_stays")
        connection.execute(update(users).where(users.c.id == user.id).values(disabled=disabled))

    def assign(self, connection: Connection, user: User, pack: str) -> None:
        insert_new(connection, assignments, user_id=user.id, pack=pack)

    def unassign(self, connection: Connection, user: User, pack: str) -> None:
        connection.execute(
            delete(assignments).where(assignments.c.user_id == user.id, assignments.c.pack == pack)
        )

    def create_token(
        self, connection: Connection, user: User, expires: timedelta | None = None
    ) -> tuple[Token, str]:
        """A new token and its secret, of which only the digest is kept."""
        end = None if expires is None else timestamp(self._store.clock() + expires)
        token = Token(new_id("tok"), user.name, self._store.now(), False, end, False)
        secret = f"hub_{secrets.token_urlsafe(32)}"
        insert_new(
            connection,
            tokens,
            id=token.id,
            user_id=user.id,
            digest=sha256(secret.encode()),
            revoked=False,
            created_at=token.created_at,
            expires_at=token.expires_at,
        )
        return token, secret

    def token_id(self, id_or_secret: str) -> str:
        named = (tokens.c.id == id_or_secret) | (tokens.c.digest == sha256(id_or_secret.encode()))
        with self._store.read() as connection:
            token_id: str | None = connection.scalar(select(tokens.c.id).where(named))
        if token_id is None:
            raise MESSAGES.error("token_unknown")
        return token_id

    def revoke_token(self, connection: Connection, token_id: str) -> None:
        connection.execute(update(tokens).where(tokens.c.id == token_id).values(revoked=True))

    def _find(self, name: str) -> User | None:
        with self._store.read() as connection:
            row = connection.execute(select(users).where(users.c.name == name)).first()
        return _user(row) if row else None

    def _insert(self, connection: Connection, name: str, admin: bool) -> User | None:
        user = User(new_id("usr"), name, admin)
        row = {"id": user.id, "name": name, "admin": admin, "disabled": False}
        return user if insert_new(connection, users, **row, created_at=self._store.now()) else None


def _user(row: Row[Any]) -> User:
    return User(row.id, row.name, row.admin, row.disabled)


def _token(row: Row[Any], now: str) -> Token:
    expired = row.expires_at is not None and row.expires_at <= now
    return Token(row.id, row.name, row.created_at, row.revoked, row.expires_at, expired)
