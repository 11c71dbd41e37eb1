"""Finding runs. Every lookup names a viewer, and finds only what that user may read."""

from sqlalchemy import ColumnElement, bindparam, func, select

from circle_hub_contracts import Result, RunState

from ..records import Kind, Record, User
from .caller import unavailable
from .engine import Engine
from .index import IS_COMPLETED, RunRow, runs, visible_to
from .overrulings import overrulings
from .run import Run
from .stored import Locked, Turn

_BY_ID = select(runs).where(runs.c.id == bindparam("id"))


def run_for(engine: Engine, viewer: User, run_id: str, at: str | None = "/run") -> Run:
    with engine.store.read() as connection:
        row = connection.execute(_BY_ID, {"id": run_id.strip()}).first()
    if row is None:
        raise unavailable("no such run", at)
    if row.owner != viewer.id and not count(engine, viewer, runs.c.id == row.id):
        raise unavailable("another user's run", at)
    return _opened(engine, viewer, RunRow.of(row))


def again(run: Run) -> Run:
    """The run as it is now."""
    return run_for(run.engine, run.viewer, run.id)


def as_owner(run: Run) -> Run:
    """What is stored in a run is decided with its owner's rights, also when an admin submits."""
    if run.viewer.id == run.locked.owner:
        return run
    return Run(run.engine, run.engine.accounts.with_id(run.locked.owner), run.locked, run.row)


def rows(
    engine: Engine,
    viewer: User,
    *conditions: ColumnElement[bool],
    limit: int | None = None,
    offset: int = 0,
) -> list[RunRow]:
    """The most recently changed first."""
    found = select(runs).where(visible_to(viewer), *conditions).order_by(runs.c.changed.desc())
    with engine.store.read() as connection:
        return [RunRow.of(row) for row in connection.execute(found.limit(limit).offset(offset))]


def find(
    engine: Engine, viewer: User, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Run]:
    """The most recently changed first."""
    return [_opened(engine, viewer, row) for row in rows(engine, viewer, *conditions, limit=limit)]


def count(engine: Engine, viewer: User, *conditions: ColumnElement[bool]) -> int:
    with engine.store.read() as connection:
        counted = select(func.count()).select_from(runs).where(visible_to(viewer), *conditions)
        return connection.execute(counted).scalar_one()


def count_hidden_followers(run: Run, handed: str) -> int:
    """How many completed runs on a result the viewer may not read. Only the number is told."""
    hidden = (runs.c.takes == handed, IS_COMPLETED, ~visible_to(run.viewer))
    with run.engine.store.read() as connection:
        counted = select(func.count()).select_from(runs).where(*hidden)
        return connection.execute(counted).scalar_one()


def result_for(engine: Engine, viewer: User, prefix: str, at: str) -> tuple[Record, Run]:
    """The `claim` record that a `rec:` reference names, and its run."""
    record = engine.store.record(prefix)
    if record is None or record.schema != f"{Kind.CLAIM}@1":
        raise unavailable("no such result", at)
    return record, run_for(engine, viewer, record.body["run"], at)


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
    """It is the run's own target, so whoever may read the run may read it."""
    judged = run.handed_over
    if judged is None:
        return None
    last = run.engine.store.find(Kind.VALIDATION_RESULT, judged.run, last=1)[0]
    return Result(
        **{name: getattr(judged, name) for name in ("run", "task", "value", "claims", "authors")},
        state=RunState.COMPLETED,
        outcome=Turn.model_validate(last.body).outcome,
    )


def results_of_lineage(run: Run) -> tuple[Result, ...]:
    """Those of its completed runs that are not overruled, oldest first.

    A pack that verifies its own task's result is told the history as the author sees it. Otherwise
    an author could shed earlier refusals by asking another reviewer.
    """
    viewers, handed = [run.viewer], run.handed_over
    if handed and handed.task.partition(".")[0] == run.locked.pack.name:
        started = run.engine.store.find(Kind.RUN, handed.run)[0]
        viewers.append(run.engine.accounts.with_id(started.body["owner"]))
    lineage = (runs.c.lineage == run.locked.lineage, IS_COMPLETED)
    found = {each.id: each for user in viewers for each in find(run.engine, user, *lineage)}
    lifted = overrulings(run.engine.store)
    ordered = sorted(found.values(), key=lambda each: each.row.changed if each.row else 0)
    return tuple(filter(None, (result_of(each) for each in ordered if each.id not in lifted)))


def _opened(engine: Engine, viewer: User, row: RunRow) -> Run:
    return Run(engine, viewer, engine.shelf.body(Locked, row.record), row)
