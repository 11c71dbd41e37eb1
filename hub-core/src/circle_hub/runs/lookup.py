"""Finding runs, with the caller's rights."""

from sqlalchemy import ColumnElement, bindparam, func, select

from circle_hub_contracts import Result

from ..records import Kind, Record, User
from .caller import unavailable
from .engine import Engine
from .index import IS_COMPLETED, RunRow, runs, visible_to
from .run import Run
from .stored import Locked

_BY_ID = select(runs).where(runs.c.id == bindparam("id"))


def opened(engine: Engine, row: RunRow) -> Run:
    return Run(engine, engine.shelf.body(Locked, row.record), row)


def run_for(engine: Engine, user: User, run_id: str, at: str | None = "/run") -> Run:
    with engine.store.read() as connection:
        row = connection.execute(_BY_ID, {"id": run_id.strip()}).first()
    if row is None:
        raise unavailable("no such run", at)
    if row.owner != user.id and not count(engine, runs.c.id == row.id, visible_to(user)):
        raise unavailable("another user's run", at)
    return opened(engine, RunRow.of(row))


def again(run: Run) -> Run:
    """The run as it is now."""
    return opened(run.engine, rows(run.engine, runs.c.id == run.id)[0])


def rows(
    engine: Engine, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[RunRow]:
    """The most recently changed first."""
    found = select(runs).where(*conditions).order_by(runs.c.changed.desc())
    with engine.store.read() as connection:
        return [RunRow.of(row) for row in connection.execute(found.limit(limit).offset(offset))]


def count(engine: Engine, *conditions: ColumnElement[bool]) -> int:
    with engine.store.read() as connection:
        counted = select(func.count()).select_from(runs).where(*conditions)
        return connection.execute(counted).scalar_one()


def latest(engine: Engine, *conditions: ColumnElement[bool]) -> Run | None:
    found = rows(engine, *conditions, limit=1)
    return opened(engine, found[0]) if found else None


def result_for(engine: Engine, user: User, prefix: str, at: str) -> tuple[Record, Run]:
    """The `claim` record that a `rec:` reference names, and its run."""
    record = engine.store.record(prefix)
    if record is None or record.schema != f"{Kind.CLAIM}@1":
        raise unavailable("no such result", at)
    return record, run_for(engine, user, record.body["run"], at)


def result_of(run: Run) -> Result | None:
    judged = run.judged(run.turn.result)
    if judged is None:
        return None
    return Result(
        run=run.id,
        task=run.locked.task,
        state=run.state,
        value=judged.value,
        claims=judged.claims,
        authors=judged.authors,
        outcome=run.turn.outcome,
    )


def handed_result(run: Run) -> Result | None:
    earlier = run.handed_over and latest(run.engine, runs.c.id == run.handed_over.run)
    return result_of(earlier) if earlier else None


def results_of_lineage(run: Run) -> tuple[Result, ...]:
    """Those of its completed runs, oldest first."""
    found = reversed(rows(run.engine, runs.c.lineage == run.locked.lineage, IS_COMPLETED))
    return tuple(filter(None, (result_of(opened(run.engine, row)) for row in found)))
