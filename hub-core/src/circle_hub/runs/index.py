"""The rows that make runs and sources quick to find. Each follows from a record alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, insert, select, true, update

from circle_hub_contracts import JsonObject, RunState

from ..records import Kind, Record, User, insert_new, tables, upsert
from .stored import Artifact, Bound, Locked, Share, Turn

runs, shares = tables.runs, tables.shares
SHARE, UNSHARE = "share@1", "unshare@1"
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
    for reader in locked.readers:  # They may read the run, but not the sources that it adds.
        insert_new(connection, shares, user_id=reader, run=locked.run)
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
    insert_new(connection, shares, user_id=user_id, run=locked.run)
    _grant_sources(connection, (locked.target, *locked.sources, *made), user_id)


def withdraw_share(connection: Connection, record: Record, locked: Locked) -> None:
    """The user keeps a source only if they brought it, or still have it through another run."""
    user_id, sources, records = record.body["user"], tables.sources, tables.records
    if user_id not in locked.readers:
        connection.execute(
            delete(shares).where(shares.c.user_id == user_id, shares.c.run == locked.run)
        )

    def earlier(kind: Kind, subjects: Any) -> list[Record]:
        about = (
            records.c.kind == kind.value,
            records.c.subject.in_(subjects),
            records.c.seq <= record.seq,
        )
        found = connection.execute(select(records).where(*about).order_by(records.c.seq))
        return [*map(Record.from_row, found)]

    def made_by(run: str) -> list[Bound]:
        latest = (
            select(records).join(runs, runs.c.latest == records.c.digest).where(runs.c.id == run)
        )
        row = connection.execute(latest).first()
        return [*Turn.model_validate(Record.from_row(row).body).made] if row else []

    given = [each.digest for each in (locked.target, *locked.sources, *made_by(locked.run)) if each]
    connection.execute(
        delete(sources).where(sources.c.user_id == user_id, sources.c.digest.in_(given))
    )
    for upload in earlier(Kind.SOURCE_ARTIFACT, given):
        if upload.provenance.user == user_id:
            add_source(connection, upload)
    shared = select(shares.c.run).where(shares.c.user_id == user_id)
    readable = select(runs.c.id).where((runs.c.owner == user_id) | runs.c.id.in_(shared))
    decisions = earlier(Kind.AUTHORIZATION, shared)
    for other in (Locked.model_validate(each.body) for each in earlier(Kind.RUN, readable)):
        is_whole = other.owner == user_id or user_id in shared_users(other.run, decisions)
        kept = (other.target, *other.sources) if is_whole else ()
        kept = (*kept, *(made_by(other.run) if other.script else ()))
        _grant_sources(connection, [b for b in kept if b and b.digest in given], user_id)


def shared_users(run: str, records: Sequence[Record]) -> list[str]:
    """The ids of those with whom a run is shared now, from `authorization` records in order."""
    latest = {
        each.body["user"]: each.schema
        for each in records
        if each.schema in (SHARE, UNSHARE) and each.body["run"] == run
    }
    return [user for user, schema in latest.items() if schema == SHARE]


def add_made(connection: Connection, locked: Locked, made: Sequence[Bound]) -> None:
    """Whoever may read a run may read the documents that it leaves."""
    readers = connection.scalars(select(shares.c.user_id).where(shares.c.run == locked.run)).all()
    for user_id in (locked.owner, *readers):
        _grant_sources(connection, made, user_id)


def _grant_sources(connection: Connection, sources: Sequence[Bound | None], user_id: str) -> None:
    for bound in filter(None, sources):
        row = bound.source.model_dump(include={"name", "origin", "document_id"}, mode="json")
        insert_new(connection, tables.sources, user_id=user_id, digest=bound.digest, **row)
