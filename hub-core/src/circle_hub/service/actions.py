"""Who may administer the Hub, and the record that each such action leaves."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection

from ..records import Kind
from ..runs import Caller, Engine
from ..wording import MESSAGES


def hold_to_admin(caller: Caller) -> None:
    if not caller.user.admin:
        raise MESSAGES.error("admin_only")


@contextmanager
def recorded(engine: Engine, caller: Caller, action: str, **about: object) -> Iterator[Connection]:
    """A transaction for a change, which ends with the record of who made it."""
    with engine.store.write() as connection:
        yield connection
        body = {"action": action, "by": caller.user.name, **about}
        engine.store.append(connection, Kind.ACTION, body, caller.stamp(action), "admin@1")


def admin_action(
    engine: Engine, caller: Caller, action: str, **about: object
) -> AbstractContextManager[Connection]:
    hold_to_admin(caller)
    return recorded(engine, caller, action, **about)


def note_action(engine: Engine, caller: Caller, action: str, **about: object) -> None:
    """The record alone, of a change that had no transaction."""
    with recorded(engine, caller, action, **about):
        pass
