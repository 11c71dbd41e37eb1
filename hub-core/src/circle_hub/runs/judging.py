"""One submission against one run: the gate, the checks, and the run's next state."""

from dataclasses import dataclass, replace

from pydantic import JsonValue

from circle_hub_contracts import (
    Author,
    Checked,
    Execution,
    HubError,
    JsonObject,
    Mode,
    Problem,
    RecoverableError,
    RunState,
    Submission,
)

from ..packs import PackVersion
from ..wording import MESSAGES
from . import rulings
from .blocks import overall
from .gate import Gate
from .independence import distinct, may_judge
from .lookup import as_owner, results_of_lineage
from .material import numbered
from .own_rules import rules_of
from .partitions import after_final, blocking, is_undecided
from .reading import Reading
from .run import Run
from .states import Situation, assess, with_facts_as_now
from .stored import Assessment, Judged, Turn

_ENDS = {Mode.HANDOFF: RunState.HANDED_OFF, Mode.CANCEL: RunState.CANCELLED}


@dataclass(frozen=True, slots=True)
class Attempt:
    mode: Mode
    result: JsonObject
    author: Author
    note: JsonValue = None


@dataclass(frozen=True, slots=True)
class Decision:
    """A turn, and what it will name once that is stored."""

    turn: Turn
    errors: tuple[Problem, ...] = ()
    judged: Judged | None = None
    assessment: Assessment | None = None


def judge(run: Run, attempt: Attempt, reading: Reading) -> Decision:
    if attempt.mode in (Mode.FINAL, Mode.CHECK):
        decision = _final(run, attempt, reading)
    else:
        decision = _interim(run, attempt, reading)
    changes: dict[str, object] = {"resume": reading.resume}
    if attempt.mode is Mode.CHECK:
        before = run.turn.model_dump(include={"state", "rounds_left", "outcome", "overall"})
        changes |= before | {"first_cause": run.turn.first_cause}
    return replace(decision, turn=decision.turn.model_copy(update=changes))


def compute(run: Run, execution: Execution | None = None) -> Decision:
    """A task that needs no model is checked once: at its start, or when it has executed."""
    checked = _ask_pack(run, None, execution)
    if checked.refusals:
        raise HubError(*checked.refusals)
    situation = Situation(run.task.requirements, run.items, run.subject_facts, checked=checked)
    turn = _next(run, Mode.FINAL, accepted=True, state=RunState.COMPLETED, outcome=checked.outcome)
    judged = Judged(run=run.id, task=run.locked.task, value={}, claims=(), authors=checked.authors)
    return Decision(turn, judged=judged, assessment=assess(situation))


def failed(run: Run, errors: tuple[Problem, ...]) -> Decision:
    """The end of an execution that its pack could not sum up. Every state stays unknown."""
    turn = _next(run, Mode.FINAL, accepted=False, state=RunState.FAILED, first_cause=errors[0])
    return Decision(turn, errors)


def assessment_at(run: Run, turn: Turn) -> Assessment:
    """The last accepted states stand; before any, every judgment is unknown."""
    situation = Situation(run.task.requirements, run.items, run.subject_facts, submitted=False)
    if not turn.assessment:
        return assess(situation)
    stored = run.engine.shelf.get(Assessment, turn.assessment)
    return with_facts_as_now(stored, situation) if run.waivers else stored


def outcome_of(run: Run) -> JsonObject | None:
    """What code computed from the faults follows the waivers that were given or withdrawn since."""
    outcome = run.turn.outcome
    if outcome is None or run.task.needs_model or run.locked.script or not run.waivers:
        return outcome

    def ask() -> tuple[JsonObject, int]:
        return _ask_pack(as_owner(run), None, pack=run.pack_or_successor).outcome, 500

    in_force = sorted(fact for fact, waiver in run.waivers.items() if not waiver.withdrawn)
    try:
        return run.engine.shelf.derived(f"outcome/{run.id}/{in_force}", ask)
    except RecoverableError:  # Its pack is gone, and the stored counts may no longer be true.
        return {}


def contributors(run: Run, reading: Reading, *more: Author) -> tuple[Author, ...]:
    """Every session that read or submitted, but for those whose judgment does not count."""
    readers = (Author(session=session) for session in reading.sessions)
    own = (*run.turn.authors, *more, *readers)
    return distinct((*run.inherited.authors, *(each for each in own if may_judge(run, each))))


def _final(run: Run, attempt: Attempt, reading: Reading) -> Decision:
    gated = Gate(run).admit(attempt.result, attempt.author)
    claims, checked = run.inherited.claims + gated.claims, Checked()
    if gated.fits_schema:
        submission = Submission(
            result=gated.value, author=attempt.author, claims=claims, handed_over=run.handed_claims
        )
        checked = _ask_pack(run, submission)
    if errors := gated.errors + checked.refusals:
        return Decision(_spent(run, attempt, errors[0], accepted=False), errors)

    requirements, unruled = run.task.requirements, rulings.unruled(run, claims)
    assessment = assess(
        Situation(
            requirements,
            run.items,
            run.subject_facts,
            claims=claims,
            checked=checked,
            unread=reading.unread,
            independent=may_judge(run, attempt.author),
            unruled=unruled,
        )
    )
    faults = blocking(requirements, assessment)
    cause = faults[0].problem if faults else None
    turn = _spent(run, attempt, cause, True, is_undecided(requirements, assessment))
    turn = turn.model_copy(update={"unruled": rulings.values_of(run, unruled)})
    if turn.state is RunState.COMPLETED:
        ending = {"outcome": checked.outcome, "overall": overall(run, checked.outcome)}
        turn = turn.model_copy(update=ending)
    authors = distinct((*contributors(run, reading, attempt.author), *checked.authors))
    judged = Judged(
        run=run.id, task=run.locked.task, value=gated.value, claims=claims, authors=authors
    )
    return Decision(turn, judged=judged, assessment=assessment)


def _spent(
    run: Run, attempt: Attempt, cause: Problem | None, accepted: bool, undecided: bool = False
) -> Turn:
    fate = after_final(
        accepted=accepted,
        blamed=cause is not None,
        undecided=undecided,
        rounds_left=run.turn.rounds_left,
    )
    return _next(
        run,
        attempt.mode,
        attempt.author,
        accepted=accepted,
        state=fate.state,
        rounds_left=fate.rounds_left,
        first_cause=run.turn.first_cause or cause,
    )


def _interim(run: Run, attempt: Attempt, reading: Reading) -> Decision:
    """A checkpoint, a handoff or a cancellation: no round is spent."""
    mode, author = attempt.mode, attempt.author
    if mode is Mode.CANCEL:
        return Decision(_next(run, mode, author, accepted=True, state=_ENDS[mode]))
    gated = Gate(run).admit(attempt.result, author, partial=True)
    if gated.errors:
        return Decision(_next(run, mode, author, accepted=False), gated.errors)
    judged = Judged(
        run=run.id,
        task=run.locked.task,
        mode=mode,
        value=gated.value,
        claims=gated.claims,
        authors=contributors(run, reading, author),
        note=attempt.note,
    )
    state = _ENDS.get(mode, RunState.OPEN)
    return Decision(_next(run, mode, author, accepted=True, state=state), judged=judged)


def _next(run: Run, mode: Mode, *authors: Author, **changes: object) -> Turn:
    return run.turn.model_copy(
        update={
            "number": run.turn.number + 1,
            "mode": mode,
            "refusal": None,
            "unruled": (),
            "authors": distinct((*run.turn.authors, *authors)),
            "sandboxed": run.engine.store.settings.sandboxed,
            **changes,
        }
    )


def _ask_pack(
    run: Run,
    submission: Submission | None,
    execution: Execution | None = None,
    pack: PackVersion | None = None,
) -> Checked:
    arguments = {
        "run": lambda: run.context,
        "items": lambda: run.items,
        "facts": lambda: run.subject_facts,
        "submission": lambda: submission,
        "lineage": lambda: results_of_lineage(run),
        "execution": lambda: execution,
    }
    if own_check := rules_of(run.locked.task).check:
        return own_check(run, submission)
    checked = run.engine.packs.call(pack or run.pack, "hub_check", Checked, arguments, run.answer)
    if checked is None:
        return Checked()
    declared = {requirement.id for requirement in run.task.requirements}
    for violation in checked.violations:
        if violation.requirement not in declared:
            raise MESSAGES.error(
                "requirement_undeclared", pack=run.pack.name, id=violation.requirement
            )
    facts = numbered(checked.facts, after=len(run.material.projection.facts))
    return checked.model_copy(update={"facts": facts})
