"""What a person wants to know of one run, beside its report."""

from dataclasses import dataclass

from circle_hub_contracts import Fact, Problem, Reason, Requirement, State, Text

from ..exports import Dossier, dossier_of
from ..records import Kind, tables
from ..runs import (
    Caller,
    Engine,
    Run,
    Turn,
    assessment_at,
    counted_reading,
    decision_of,
    rows,
    run_for,
)
from .history import sharers
from .run_search import Glossary, Grade, Listed, listed

_SHOWN = 50


@dataclass(frozen=True, slots=True)
class Tally:
    requirement: Requirement
    counts: dict[State, int]
    reasons: list[Text]


@dataclass(frozen=True, slots=True)
class Round:
    turn: Turn
    time: str
    errors: tuple[Problem, ...]


@dataclass(frozen=True, slots=True)
class Opened:
    """A run that the caller may read."""

    caller: Caller
    run: Run
    dossier: Dossier
    shared_with: list[str]
    may_share: bool
    may_waive: bool


@dataclass(frozen=True, slots=True)
class RunRecord:
    outcome: list[Grade]
    """Of the run that took this one's result, once there is one."""
    overall: list[Grade]
    unread: int
    unread_nodes: list[int]
    """The first of the unread items, as nodes of the map."""
    sessions: tuple[str, ...]
    tallies: list[Tally]
    rounds: list[Round]
    waived: list[Fact]
    lineage: list[Listed]
    """Oldest first."""


def open_run(engine: Engine, caller: Caller, run_id: str) -> Opened:
    run, user = run_for(engine, caller.user, run_id, None), caller.user
    return Opened(
        caller,
        run,
        dossier_of(run, caller.language),
        shared_with=sharers(run),
        may_share=user.admin or user.id == run.locked.owner,
        may_waive=user.admin or user.id == run.locked.waiver_of,
    )


def heading_of(opened: Opened) -> Listed:
    assert opened.run.row is not None
    return listed(opened.run.engine, opened.caller, [opened.run.row])[0]


def record_of(opened: Opened, caller: Caller) -> RunRecord:
    run, dossier, engine = opened.run, opened.dossier, opened.run.engine
    glossary, last = Glossary(engine), dossier.standing.later or dossier.standing.own
    reading = counted_reading(run)
    unread = sorted(reading.unread) if run.task.needs_model else []
    related = tables.runs.c.lineage == run.locked.lineage
    lineage = sorted(
        rows(engine, caller.user, related, limit=_SHOWN), key=lambda row: row.created_at
    )
    return RunRecord(
        outcome=glossary.grades(last.task, last.outcome) if last else [],
        overall=glossary.grades(last.task, dossier.standing.overall) if last else [],
        unread=len(unread),
        unread_nodes=[dossier.chart.node_at(run.items.firsts[at]) for at in unread[:_SHOWN]],
        sessions=reading.sessions,
        tallies=_tallies(run),
        rounds=_rounds(run),
        waived=[fact for fact in run.facts if "waived" in fact.data],
        lineage=listed(engine, caller, lineage),
    )


def _tallies(run: Run) -> list[Tally]:
    assessment, labels = assessment_at(run, run.turn), {each.value: each.label for each in Reason}
    return [
        Tally(
            each,
            {state: assessment.states[each.id].count(state[0]) for state in State},
            [labels.get(reason, Text.plain(reason)) for reason in assessment.reasons[each.id]],
        )
        for each in run.task.requirements
    ]


def _rounds(run: Run) -> list[Round]:
    records = run.engine.store.find(Kind.VALIDATION_RESULT, run.id, last=_SHOWN)
    turns = [(Turn.model_validate(record.body), record.created_at) for record in records]
    return [Round(turn, time, _faults(run, turn)) for turn, time in turns]


def _faults(run: Run, turn: Turn) -> tuple[Problem, ...]:
    if not turn.accepted:
        return tuple(decision_of(run, turn).errors)
    return tuple(each.problem for each in assessment_at(run, turn).violations)
