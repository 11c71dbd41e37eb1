"""The rows that make runs and sources quick to find. Each follows from a record alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, exists, insert, select, true, update

from circle_hub_contracts import JsonObject, RunState

from ..records import Record, User, insert_new, tables, upsert
from .stored import Artifact, Bound, Locked, Share, Turn

runs, shares = tables.runs, tables.shares
IS_COMPLETED = runs.c.state == RunState.COMPLETED.value
IS_UNFINISHED = runs.c.successor.is_(None) & runs.c.state.in_(
    (RunState.OPEN.value, RunState.HANDED_OFF.value)
)
"""It can still be submitted to, or continued."""


@dataclass(frozen=True, slots=True)
class RunRow:
    id: str
    record: str
    owner: str
    task: str
    next_task: str | None
    title: str
    target: str | None
    lineage: str
    takes: str | None
    family: str
    block: str | None
    pack_digest: str
    created_at: str
    state: RunState
    turn: int
    latest: str | None
    changed: int
    result: str | None
    outcome: JsonObject | None
    successor: str | None

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        typed = {"state": RunState(row.state), "outcome": row.outcome and json.loads(row.outcome)}
        return cls(**(row._asdict() | typed))


def visible_to(user: User) -> ColumnElement[bool]:
    """The one rule for who may read a run."""
    return true() if user.admin else concerns(user)


def concerns(user: User) -> ColumnElement[bool]:
    shared = select(shares.c.run).where(shares.c.user_id == user.id)
    return (runs.c.owner == user.id) | runs.c.id.in_(shared)


def is_waiting() -> ColumnElement[bool]:
    """Unfinished, or completed and not yet taken up by its next task."""
    later = runs.alias("later")
    taken_up = exists().where(later.c.takes == runs.c.id, later.c.state == RunState.COMPLETED.value)
    return IS_UNFINISHED | (IS_COMPLETED & runs.c.next_task.is_not(None) & ~taken_up)


def add_source(connection: Connection, record: Record) -> None:
    artifact = Artifact.model_validate(record.body)
    row = artifact.model_dump(include={"digest", "name", "origin", "document_id"}, mode="json")
    upsert(connection, tables.sources, row | {"user_id": record.provenance.user})


def add_run(connection: Connection, record: Record) -> bool:
    """False when the run would continue one that has ended or has a successor."""
    locked = Locked.model_validate(record.body)
    if locked.continues:
        close = update(runs).where(runs.c.id == locked.predecessor, IS_UNFINISHED)
        closed = close.values(successor=locked.run, state=RunState.HANDED_OFF.value)
        if connection.execute(closed).rowcount != 1:
            return False
    takes = locked.predecessor if locked.handed_over else None
    if takes and locked.continues:
        takes = connection.scalar(select(runs.c.takes).where(runs.c.id == takes))
    connection.execute(
        insert(runs).values(
            id=locked.run,
            record=record.digest,
            owner=locked.owner,
            task=locked.task,
            next_task=locked.next_task,
            title=locked.title,
            target=locked.target and locked.target.digest,
            lineage=locked.lineage,
            takes=takes,
            family=locked.family,
            block=locked.block and locked.block.id,
            pack_digest=locked.pack.digest,
            created_at=record.created_at,
            state=RunState.OPEN.value,
            turn=0,
            changed=record.seq,
        )
    )
    for reader in locked.readers:
        _grant(connection, locked, reader)
    _grant_sources(connection, (locked.target, *locked.sources), locked.owner)
    return True


def add_turn(connection: Connection, record: Record) -> bool:
    """False when another submission or a successor came first."""
    turn = Turn.model_validate(record.body)
    before = RunState.COMPLETED if turn.commentary else RunState.OPEN
    still_due = (runs.c.turn == turn.number - 1) & (runs.c.state == before.value)
    change = update(runs).where(runs.c.id == turn.run, still_due)
    changed = change.values(
        turn=turn.number,
        state=turn.state.value,
        latest=record.digest,
        # A commentary must not make an old result look like the latest.
        changed=runs.c.changed if turn.commentary else record.seq,
        result=turn.result,
        outcome=None if turn.outcome is None else json.dumps(turn.outcome),
    )
    return connection.execute(changed).rowcount == 1


def add_share(
    connection: Connection, record: Record, locked: Locked, made: Sequence[Bound]
) -> None:
    user_id = Share.model_validate(record.body).user
    _grant(connection, locked, user_id)
    _grant_sources(connection, made, user_id)


def add_made(connection: Connection, locked: Locked, made: Sequence[Bound]) -> None:
    """Whoever may read a run may read the documents that it leaves."""
    readers = connection.scalars(select(shares.c.user_id).where(shares.c.run == locked.run)).all()
    for user_id in (locked.owner, *readers):
        _grant_sources(connection, made, user_id)


def _grant(connection: Connection, locked: Locked, user_id: str) -> None:
    insert_new(connection, shares, user_id=user_id, run=locked.run)
    _grant_sources(connection, (locked.target, *locked.sources), user_id)


def _grant_sources(connection: Connection, sources: Sequence[Bound | None], user_id: str) -> None:
    for bound in filter(None, sources):
        row = bound.source.model_dump(include={"name", "origin", "document_id"}, mode="json")
        insert_new(connection, tables.sources, user_id=user_id, digest=bound.digest, **row)
