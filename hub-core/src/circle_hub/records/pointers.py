"""Names whose JSON values may change, safely among several processes."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from .canonical import sha256
from .database import insert_new, upsert
from .tables import pointers

_VALUE = select(pointers.c.value).where(pointers.c.name == bindparam("name"))
_BETWEEN = {
    dialect: select(pointers).where(name >= bindparam("first"), name < bindparam("beyond"))
    for dialect, name in (("sqlite", pointers.c.name), ("postgresql", pointers.c.name.collate("C")))
}


def get(connection: Connection, name: str) -> Any:
    """The value, or `None`."""
    value = connection.scalar(_VALUE, {"name": name})
    return None if value is None else json.loads(value)


def under(connection: Connection, prefix: str) -> dict[str, Any]:
    """The values whose names start with `prefix`, keyed by the rest of the name."""
    return {name[len(prefix) :]: json.loads(value) for name, value in _rows(connection, prefix)}


def digest_under(connection: Connection, prefix: str) -> str:
    """A digest of the values under a prefix, for cache keys. It is faster than decoding them."""
    return sha256("".join(sorted(map("".join, _rows(connection, prefix)))).encode())


def put(connection: Connection, name: str, value: object) -> None:
    """Set a value unconditionally. `None` removes it."""
    if value is None:
        connection.execute(delete(pointers).where(pointers.c.name == name))
    else:
        upsert(connection, pointers, {"name": name, "value": _encoded(value)})


def swap(connection: Connection, name: str, old: object, new: object) -> bool:
    """Compare and swap: set `new` only if the value is still `old`. `None` means absent."""
    if old is None:
        return insert_new(connection, pointers, name=name, value=_encoded(new))
    change = delete(pointers) if new is None else update(pointers).values(value=_encoded(new))
    unchanged = change.where(pointers.c.name == name, pointers.c.value == _encoded(old))
    return connection.execute(unchanged).rowcount == 1


def remove_expired(connection: Connection, prefix: str, now: str) -> None:
    """Remove the values under `prefix` whose `expires_at` has passed."""
    for name, value in under(connection, prefix).items():
        if value["expires_at"] < now:
            put(connection, prefix + name, None)


def _rows(connection: Connection, prefix: str) -> Sequence[Any]:
    bounds = {"first": prefix, "beyond": prefix[:-1] + chr(ord(prefix[-1]) + 1)}
    return connection.execute(_BETWEEN[connection.dialect.name], bounds).all()


def _encoded(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))
