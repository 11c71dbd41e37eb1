"""Resolving a bearer token to a user, or to an agent that may work on one run."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, field
from datetime import timedelta

from circle_hub_contracts import Language

from ..records import Accounts, Store, User, pointers, sha256, timestamp
from ..wiring import wired
from .caller import AgentScope, Caller

_AGENT_PREFIX = "hub_agent_"
_POINTERS = "agent-token/"
_AGENT_LIFE = timedelta(hours=2)


@wired
class Tokens:
    store: Store
    accounts: Accounts
    _lent: dict[str, User] = field(default_factory=dict)

    @contextmanager
    def lent(self, user: User) -> Iterator[str]:
        """A temporary token, kept only in this process's memory, for a program that it starts."""
        secret = f"hub_{secrets.token_urlsafe(32)}"
        self._lent[_pointer(secret)] = user
        try:
            yield secret
        finally:
            del self._lent[_pointer(secret)]

    def caller_of(self, secret: str, language: Language, session: str | None) -> Caller | None:
        if user := self._lent.get(_pointer(secret)):
            return Caller(user, language, session)
        if holder := self.accounts.holder(secret):
            return Caller(holder[0], language, session, token=holder[1])
        with self.store.read() as connection:
            kept = pointers.get(connection, _pointer(secret))
        if not kept or kept["expires_at"] < self.store.now():
            return None
        user, scope = self.accounts.with_id(kept["user"]), AgentScope(**kept["scope"])
        if user.disabled or (kept["token"] and not self.accounts.is_live(kept["token"])):
            return None
        return Caller(user, language, scope.session, scope=scope, token=_pointer(secret))

    def for_agent(self, caller: Caller, scope: AgentScope) -> str:
        """Issue an agent's token. It expires after two hours, or when the caller's token does."""
        secret = _AGENT_PREFIX + secrets.token_urlsafe(32)
        kept = {
            "user": caller.user.id,
            "token": caller.token,
            "scope": asdict(scope),
            "expires_at": timestamp(self.store.clock() + _AGENT_LIFE),
        }
        with self.store.write() as connection:
            pointers.remove_expired(connection, _POINTERS, self.store.now())
            pointers.put(connection, _pointer(secret), kept)
        return secret

    def end(self, secret: str) -> None:
        with self.store.write() as connection:
            pointers.put(connection, _pointer(secret), None)


def _pointer(secret: str) -> str:
    return _POINTERS + sha256(secret.encode())
