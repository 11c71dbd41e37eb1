"""Writing the index rows of runs, shares and reads. All are derived from records."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Connection, Row, delete, insert, select, update

from circle_hub_contracts import JsonObject, RunState

from ...evidence import BoundSource, add_source
from ...records import Kind, Record, insert_new, tables
from ..stored import RunInputs, RunRevision, Served, Share

runs, shares = tables.runs, tables.shares
_ADD_READ = insert(tables.reads)
SHARE, UNSHARE = "share@1", "unshare@1"
IS_COMPLETED = runs.c.state == RunState.COMPLETED.value
IS_UNFINISHED = runs.c.successor.is_(None) & runs.c.state.in_(
    (RunState.OPEN.value, RunState.HANDED_OFF.value)
)
"""Matches runs that can still be submitted to or continued."""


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


def add_served(connection: Connection, served: Served) -> None:
    (from_item, from_part), (to_item, to_part) = served.start, served.stop
    row = {"run": served.run, "session": served.session, "characters": served.characters}
    spots = {"from_item": from_item, "from_part": from_part, "to_item": to_item, "to_part": to_part}
    connection.execute(_ADD_READ, row | spots)


def add_run(connection: Connection, record: Record) -> bool:
    """Index a run. Return False if it continues one that has ended or has a successor."""
    inputs = RunInputs.model_validate(record.body)
    if inputs.continues:
        close = update(runs).where(runs.c.id == inputs.predecessor, IS_UNFINISHED)
        closed = close.values(successor=inputs.run, state=RunState.HANDED_OFF.value)
        if connection.execute(closed).rowcount != 1:
            return False
    takes = inputs.predecessor if inputs.handed_over else None
    if takes and inputs.continues:
        takes = connection.scalar(select(runs.c.takes).where(runs.c.id == takes))
    connection.execute(
        insert(runs).values(
            id=inputs.run,
            record=record.digest,
            owner=inputs.owner,
            task=inputs.task,
            next_task=inputs.next_task,
            title=inputs.title,
            target=inputs.target and inputs.target.digest,
            lineage=inputs.lineage,
            takes=takes,
            family=inputs.family,
            block=inputs.block and inputs.block.id,
            pack_digest=inputs.pack.digest,
            created_at=record.created_at,
            state=RunState.OPEN.value,
            turn=0,
            changed=record.seq,
        )
    )
    if tags := [{"tag": tag, "run": inputs.run} for tag in _tags(inputs)]:
        connection.execute(insert(tables.run_tags), tags)
    for reader in inputs.readers:  # They may read the run, but not the sources that it adds.
        insert_new(connection, shares, user_id=reader, run=inputs.run)
    _grant_sources(connection, (inputs.target, *inputs.sources), inputs.owner)
    return True


def tags_of_same_cases(inputs: RunInputs) -> list[str]:
    """Tags that find runs on the same cases. Runs of 1.0.0 match by file name or digest."""
    assert inputs.target
    return [
        *(f"case:{each}" for each in inputs.sample),
        f"old:{inputs.target.digest}",
        f"old:{_name(inputs)}",
    ]


def _tags(inputs: RunInputs) -> set[str]:
    if inputs.target is None:
        return set()
    tags = {f"name:{_name(inputs)}", *(f"from:{each}" for each in inputs.draws_on)}
    if inputs.path:
        tags.add(f"path:{inputs.path}")
    if inputs.next_task and not inputs.handed_over:
        tags.update(
            tag
            for tag in tags_of_same_cases(inputs)
            if tag.startswith("case:") or not inputs.content
        )
    return tags


def _name(inputs: RunInputs) -> str:
    return inputs.target.source.name.casefold()[:200] if inputs.target else ""


def add_revision(connection: Connection, record: Record) -> bool:
    """Index a revision. Return False if another submission or a successor came first."""
    revision = RunRevision.model_validate(record.body)
    before = RunState.COMPLETED if revision.commentary else RunState.OPEN
    still_due = (runs.c.turn == revision.number - 1) & (runs.c.state == before.value)
    change = update(runs).where(runs.c.id == revision.run, still_due)
    changed = change.values(
        turn=revision.number,
        state=revision.state.value,
        latest=record.digest,
        # A commentary must not make an old result look like the latest.
        changed=runs.c.changed if revision.commentary else record.seq,
        result=revision.result,
        outcome=None if revision.outcome is None else json.dumps(revision.outcome),
    )
    return connection.execute(changed).rowcount == 1


def add_share(
    connection: Connection, record: Record, inputs: RunInputs, made: Sequence[BoundSource]
) -> None:
    user_id = Share.model_validate(record.body).user
    insert_new(connection, shares, user_id=user_id, run=inputs.run)
    _grant_sources(connection, (inputs.target, *inputs.sources, *made), user_id)


def withdraw_share(connection: Connection, record: Record, inputs: RunInputs) -> None:
    """Remove a share. The user keeps only sources that they added or have via another run."""
    user_id, sources, records = record.body["user"], tables.sources, tables.records
    if user_id not in inputs.readers:
        connection.execute(
            delete(shares).where(shares.c.user_id == user_id, shares.c.run == inputs.run)
        )

    def earlier(kind: Kind, subjects: Any) -> list[Record]:
        about = (
            records.c.kind == kind.value,
            records.c.subject.in_(subjects),
            records.c.seq <= record.seq,
        )
        found = connection.execute(select(records).where(*about).order_by(records.c.seq))
        return [*map(Record.from_row, found)]

    def made_by(run: str) -> list[BoundSource]:
        latest = (
            select(records).join(runs, runs.c.latest == records.c.digest).where(runs.c.id == run)
        )
        row = connection.execute(latest).first()
        return [*RunRevision.model_validate(Record.from_row(row).body).made] if row else []

    given = [each.digest for each in (inputs.target, *inputs.sources, *made_by(inputs.run)) if each]
    connection.execute(
        delete(sources).where(sources.c.user_id == user_id, sources.c.digest.in_(given))
    )
    for upload in earlier(Kind.SOURCE_ARTIFACT, given):
        if upload.provenance.user == user_id:
            add_source(connection, upload)
    shared = select(shares.c.run).where(shares.c.user_id == user_id)
    readable = select(runs.c.id).where((runs.c.owner == user_id) | runs.c.id.in_(shared))
    decisions = earlier(Kind.AUTHORIZATION, shared)
    for other in (RunInputs.model_validate(each.body) for each in earlier(Kind.RUN, readable)):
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


def add_made(connection: Connection, inputs: RunInputs, made: Sequence[BoundSource]) -> None:
    """Give a run's owner and readers access to the documents that it produced."""
    readers = connection.scalars(select(shares.c.user_id).where(shares.c.run == inputs.run)).all()
    for user_id in (inputs.owner, *readers):
        _grant_sources(connection, made, user_id)


def _grant_sources(
    connection: Connection, sources: Sequence[BoundSource | None], user_id: str
) -> None:
    for bound in filter(None, sources):
        row = bound.source.model_dump(include={"name", "origin", "document_id"}, mode="json")
        insert_new(connection, tables.sources, user_id=user_id, digest=bound.digest, **row)
