"""Keeping a turn: its objects first, then its records, unless another turn came first."""

from sqlalchemy import Connection

from circle_hub_contracts import Mode, RunState

from ..records import Kind, Provenance
from . import index
from .judging import Decision
from .run import Run
from .stored import Refusal, Turn


class OvertakenError(Exception):
    """Another call was stored first: a submission, a successor, or a run with that client key."""


def decision_of(run: Run, turn: Turn) -> Decision:
    errors = run.engine.shelf.get(Refusal, turn.refusal).errors if turn.refusal else ()
    return Decision(turn, tuple(map(run.shown, errors)))


def shelved(run: Run, decision: Decision, **changes: object) -> Decision:
    if decision.errors:
        changes["refusal"] = run.engine.shelf.put(Refusal(errors=decision.errors))
    if decision.assessment:
        changes["assessment"] = run.engine.shelf.put(decision.assessment)
    return Decision(decision.turn.model_copy(update=changes), judged=decision.judged)


def keep_turn(connection: Connection, run: Run, decision: Decision, stamp: Provenance) -> Turn:
    store, turn = run.engine.store, decision.turn
    if decision.judged:
        digest = store.append(connection, Kind.CLAIM, decision.judged, stamp).digest
        changes: dict[str, str | None] = {"checkpoint": digest}
        if run.state is RunState.COMPLETED:
            changes = {"commentary": digest}
        elif turn.mode is Mode.FINAL:
            changes = {"result": digest, "checkpoint": None}
        turn = turn.model_copy(update=changes)
    if not index.add_turn(
        connection, store.append(connection, Kind.VALIDATION_RESULT, turn, stamp)
    ):
        raise OvertakenError
    return turn
