"""The record of who changed what."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection

from ..records import Kind, Store
from ..wiring import wired
from .caller import Caller, require_admin


@wired
class Audit:
    store: Store

    @contextmanager
    def recorded(self, caller: Caller, action: str, **about: object) -> Iterator[Connection]:
        """A transaction for a change, which ends with the record of who made it."""
        with self.store.write() as connection:
            yield connection
            self.add(connection, caller, action, **about)

    def add(self, connection: Connection, caller: Caller, action: str, **about: object) -> None:
        """Record a change in the transaction that makes it."""
        body = {"action": action, "by": caller.user.name, **about}
        self.store.append(connection, Kind.ACTION, body, caller.provenance(action), "admin@1")

    def admin_action(
        self, caller: Caller, action: str, **about: object
    ) -> AbstractContextManager[Connection]:
        require_admin(caller)
        return self.recorded(caller, action, **about)

    def note(self, caller: Caller, action: str, **about: object) -> None:
        """Record a change that had no transaction."""
        with self.recorded(caller, action, **about):
            pass
