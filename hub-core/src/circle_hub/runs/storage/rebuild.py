"""Rebuilding the indexes from the records."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, delete, select

from ...evidence import add_source
from ...records import Kind, Record, Store, pointers, tables
from ..stored import RunInputs, RunRevision, Served
from . import rows
from .rows import add_served

_AT_A_TIME = 2_000
_PASSED_OVER = (Kind.SUBMISSION.value, Kind.CLAIM.value, Kind.VALIDATION_RESULT.value)
"""These records are large, and are only read while their run is indexed."""

records = tables.records
_RULES, _RULES_VERSION = "index-rules", 3


def update_indexes(store: Store) -> None:
    """Rebuild the indexes if they were built by a release with different indexing rules."""
    with store.read() as connection:
        if pointers.get(connection, _RULES) == _RULES_VERSION:
            return
    with store.write() as connection:
        rebuild_indexes(connection)
        pointers.put(connection, _RULES, _RULES_VERSION)


def rebuild_indexes(connection: Connection) -> None:
    """Rebuild every index in one transaction, which blocks all other writers."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("LOCK TABLE records, indexed_documents IN EXCLUSIVE MODE")
    for table in (tables.sources, tables.runs, tables.shares, tables.reads, tables.run_tags):
        connection.execute(delete(table))
    # A document is indexed when it is next searched.
    connection.execute(delete(tables.indexed_documents))
    connection.exec_driver_sql("DELETE FROM passages")
    for record in _records(connection, records.c.kind.not_in(_PASSED_OVER)):
        if record.kind is Kind.SOURCE_ARTIFACT:
            add_source(connection, record)
        elif record.kind is Kind.RUN:
            _add_run(connection, record)
        elif record.schema in (rows.SHARE, rows.UNSHARE):
            _add_share(connection, record)
        elif record.kind is Kind.CALL_LOG and record.body.get("served"):
            add_served(connection, Served.model_validate(record.body["served"]))


def _add_run(connection: Connection, record: Record) -> None:
    """Index a run with all its revisions: the last may come after its successor in sequence."""
    inputs = RunInputs.model_validate(record.body)
    rows.add_run(connection, record)
    for revision in _about(connection, Kind.VALIDATION_RESULT, inputs.run):
        rows.add_revision(connection, revision)
        rows.add_made(connection, inputs, RunRevision.model_validate(revision.body).made)


def _add_share(connection: Connection, record: Record) -> None:
    for run in _about(connection, Kind.RUN, record.body["run"]):
        inputs = RunInputs.model_validate(run.body)
        revisions = _about(connection, Kind.VALIDATION_RESULT, inputs.run)
        made = [
            each
            for revision in revisions
            for each in RunRevision.model_validate(revision.body).made
        ]
        if record.schema == rows.SHARE:
            rows.add_share(connection, record, inputs, made)
        else:
            rows.withdraw_share(connection, record, inputs)


def _about(connection: Connection, kind: Kind, run_id: str) -> Iterator[Record]:
    return _records(connection, (records.c.kind == kind.value) & (records.c.subject == run_id))


def _records(connection: Connection, which: ColumnElement[bool]) -> Iterator[Record]:
    after, some = 0, select(records).where(which).order_by(records.c.seq).limit(_AT_A_TIME)
    while batch := connection.execute(some.where(records.c.seq > after)).all():
        yield from map(Record.from_row, batch)
        after = batch[-1].seq
