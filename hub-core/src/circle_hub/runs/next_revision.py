"""Computing a run's next revision from the results of the checks, with no I/O."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import JsonValue

from circle_hub_contracts import (
    Author,
    Checked,
    Claim,
    HubError,
    JsonObject,
    Mode,
    Problem,
    RunState,
)

from ..checks import (
    Assessment,
    ReadProgress,
    Situation,
    after_final,
    assess,
    blocking,
    distinct,
    is_undecided,
)
from ..findings import ruled_value
from .run import Run
from .stored import AcceptedResult, RunRevision

if TYPE_CHECKING:
    from ..checks import CheckedResult

_ENDS = {Mode.HANDOFF: RunState.HANDED_OFF, Mode.CANCEL: RunState.CANCELLED}


@dataclass(frozen=True, slots=True)
class Attempt:
    """One call of `submit_result`."""

    mode: Mode
    result: JsonObject
    author: Author
    note: JsonValue = None


@dataclass(frozen=True, slots=True)
class PendingRevision:
    """A revision that is not stored yet, with the objects that it will refer to."""

    revision: RunRevision
    errors: tuple[Problem, ...] = ()
    accepted: AcceptedResult | None = None
    assessment: Assessment | None = None


def on_final(
    run: Run,
    attempt: Attempt,
    progress: ReadProgress,
    result: CheckedResult,
    checked: Checked,
    unruled: Sequence[Claim],
) -> PendingRevision:
    """`result` comes from the Hub's checks, and `checked` from the pack's."""
    if errors := result.errors + checked.refusals:
        return PendingRevision(_after_round(run, attempt, errors[0], accepted=False), errors)
    requirements, claims = run.task.requirements, run.inherited.claims + result.claims
    assessment = assess(
        Situation(
            requirements,
            run.items,
            run.subject_facts,
            claims=claims,
            checked=checked,
            unread=progress.unread,
            independent=run.may_judge(attempt.author),
            unruled=unruled,
        )
    )
    faults = blocking(requirements, assessment)
    cause = faults[0].problem if faults else None
    revision = _after_round(run, attempt, cause, True, is_undecided(requirements, assessment))
    revision = revision.changed(
        unruled=sorted({v for c in unruled if (v := ruled_value(run.task, c))})
    )
    if revision.state is RunState.COMPLETED:
        revision = revision.changed(outcome=checked.outcome)
    authors = distinct((*contributors(run, progress, attempt.author), *checked.authors))
    return PendingRevision(revision, (), _accepted(run, result.value, claims, authors), assessment)


def on_interim(
    run: Run, attempt: Attempt, progress: ReadProgress, result: CheckedResult | None
) -> PendingRevision:
    """Handle a checkpoint, a handoff or a cancellation. None of these uses up a round."""
    mode, author = attempt.mode, attempt.author
    if result and result.errors:
        return PendingRevision(_next(run, mode, author, accepted=False), result.errors)
    revision = _next(run, mode, author, accepted=True, state=_ENDS.get(mode, RunState.OPEN))
    authors, more = contributors(run, progress, author), {"mode": mode, "note": attempt.note}
    kept = _accepted(run, result.value, result.claims, authors, **more) if result else None
    return PendingRevision(revision, (), kept)


def on_commentary(run: Run, attempt: Attempt, result: CheckedResult) -> PendingRevision:
    """A model's remarks on a computed run change nothing else about it."""
    revision = run.revision.changed(number=run.revision.number + 1, accepted=not result.errors)
    if result.errors:
        return PendingRevision(revision, result.errors)
    return PendingRevision(
        revision, (), _accepted(run, result.value, result.claims, (attempt.author,))
    )


def on_computed(run: Run, checked: Checked) -> PendingRevision:
    """A task that needs no model is checked once: at its start, or when it has executed."""
    if checked.refusals:
        raise HubError(*checked.refusals)
    situation = Situation(run.task.requirements, run.items, run.subject_facts, checked=checked)
    revision = _next(
        run, Mode.FINAL, accepted=True, state=RunState.COMPLETED, outcome=checked.outcome
    )
    return PendingRevision(revision, (), _accepted(run, {}, (), checked.authors), assess(situation))


def on_failure(run: Run, errors: tuple[Problem, ...]) -> PendingRevision:
    """Fail an execution that its pack could not summarize. Every state stays unknown."""
    ended = _next(run, Mode.FINAL, accepted=False, state=RunState.FAILED, first_cause=errors[0])
    return PendingRevision(ended, errors)


def contributors(run: Run, progress: ReadProgress, *more: Author) -> tuple[Author, ...]:
    """Every session that read or submitted, except those whose judgment does not count."""
    readers = (Author(session=session) for session in progress.sessions)
    own = (*run.revision.authors, *more, *readers)
    return distinct((*run.inherited.authors, *filter(run.may_judge, own)))


def _accepted(
    run: Run, value: JsonObject, claims: Sequence[Claim], authors: Sequence[Author], **more: object
) -> AcceptedResult:
    return AcceptedResult(
        run=run.id, task=run.inputs.task, value=value, claims=claims, authors=authors, **more
    )


def _after_round(
    run: Run, attempt: Attempt, cause: Problem | None, accepted: bool, undecided: bool = False
) -> RunRevision:
    left = run.revision.rounds_left
    state, left = after_final(
        accepted=accepted, blamed=cause is not None, undecided=undecided, rounds_left=left
    )
    cause = run.revision.first_cause or cause
    return _next(
        run,
        attempt.mode,
        attempt.author,
        accepted=accepted,
        state=state,
        rounds_left=left,
        first_cause=cause,
    )


def _next(run: Run, mode: Mode, *authors: Author, **changes: object) -> RunRevision:
    last = run.revision
    everyone = distinct((*last.authors, *authors))
    return last.changed(
        number=last.number + 1, mode=mode, refusal=None, unruled=(), authors=everyone, **changes
    )
