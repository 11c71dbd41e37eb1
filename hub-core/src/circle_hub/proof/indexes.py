"""Comparing the index tables with what the records imply.

The records are replayed into a scratch database by the code that `rebuild` runs, so the rules for
the indexes exist once.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Table, insert, select

from circle_hub_contracts import Problem

from ..records import in_batches, scratch_database, tables
from ..runs import rebuild_indexes
from ..wording import MESSAGES

_NOTE_EVERY_GRANT = (
    "CREATE TABLE granted AS SELECT * FROM sources",
    "CREATE TRIGGER note_grant BEFORE INSERT ON sources BEGIN INSERT INTO granted VALUES "
    "(new.user_id, new.digest, new.name, new.origin, new.document_id); END",
)
"""A user may get the same bytes under several names. Which one stays depends on the order of the
commits, and the records don't have that order. So any name that a record gave is right."""


def index_faults(snapshot: Connection) -> list[Problem]:
    with scratch_database() as scratch:
        for rows in in_batches(snapshot):
            scratch.execute(insert(tables.records), [row._asdict() for row in rows])
        for statement in _NOTE_EVERY_GRANT:
            scratch.exec_driver_sql(statement)
        rebuild_indexes(scratch)
        granted = set(map(tuple, scratch.exec_driver_sql("SELECT * FROM granted")))
        return [
            *_keyed_faults(tables.runs, snapshot, scratch, set()),
            *_keyed_faults(tables.shares, snapshot, scratch, set()),
            *_keyed_faults(tables.run_tags, snapshot, scratch, set()),
            *_keyed_faults(tables.sources, snapshot, scratch, granted),
            *_read_faults(snapshot, scratch),
        ]


def _keyed_faults(
    table: Table, snapshot: Connection, scratch: Connection, also_right: set[tuple[Any, ...]]
) -> Iterator[Problem]:
    found, implied = _by_key(table, snapshot), _by_key(table, scratch)
    for key in sorted(found.keys() | implied.keys()):
        if key not in found:
            yield MESSAGES.problem("index_row_missing", table=table.name, row=key)
        elif key not in implied:
            yield MESSAGES.problem("index_row_unfounded", table=table.name, row=key)
        elif found[key] != implied[key] and found[key] not in also_right:
            cells = zip(table.c.keys(), found[key], implied[key], strict=True)
            if changed := ", ".join(n for n, a, b in cells if _meaning(n, a) != _meaning(n, b)):
                yield MESSAGES.problem(
                    "index_row_changed", table=table.name, row=key, columns=changed
                )


def _by_key(table: Table, connection: Connection) -> dict[str, tuple[Any, ...]]:
    names = [column.name for column in table.primary_key]
    return {
        " ".join(str(getattr(row, name)) for name in names): tuple(row)
        for row in connection.execute(select(table))
    }


def _meaning(column: str, value: Any) -> Any:
    """Normalize a value for comparison. An outcome is JSON, whose key order may differ."""
    if column == "outcome":
        with suppress(ValueError, TypeError):
            return [json.loads(value)]
    return value


def _read_faults(snapshot: Connection, scratch: Connection) -> Iterator[Problem]:
    """Compare the `reads` table by counting rows, since it has no key and allows duplicates."""
    found, implied = (
        Counter(map(tuple, each.execute(select(tables.reads)))) for each in (snapshot, scratch)
    )
    for run, *_ in implied - found:
        yield MESSAGES.problem("index_row_missing", table="reads", row=run)
    for run, *_ in found - implied:
        yield MESSAGES.problem("index_row_unfounded", table="reads", row=run)
