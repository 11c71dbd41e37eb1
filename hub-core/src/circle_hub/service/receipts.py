"""`submit_result`, and the receipt."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from circle_hub_contracts import (
    Attribution,
    Author,
    Fact,
    JsonObject,
    Language,
    Mode,
    Partition,
    Requirement,
    RunState,
    Scheme,
    State,
    Tier,
    short_ref,
)

from ..runs import (
    Assessment,
    Attempt,
    Decision,
    Run,
    Turn,
    assessment_at,
    cancel,
    decision_of,
    has_overall,
    partitions,
    submit,
    worst,
)
from ..wording import MESSAGES
from . import advice
from .addresses import run_url
from .calls import Call, problem_json
from .paging import size_of

LISTS = ("violations", "cross_item")
_FAULTS_OF_THE_SUBJECT = 20
"""The agent has seen them among the facts, and pays for every character."""
_LONGEST_VALUE = 3_000


def submit_result(call: Call) -> JsonObject:
    run, arguments = call.open_run(), call.arguments
    assert run is not None
    mode = Mode(arguments.get("mode", Mode.FINAL))
    if run.is_executing:
        return _cancelled(call, run, mode)
    if "result" not in arguments and mode in (Mode.FINAL, Mode.CHECK):
        raise MESSAGES.error("result_missing", "/result")
    result, note = dict(arguments.get("result", {})), arguments.get("note")
    fields = run.task.result_schema.get("properties")
    if mode not in (Mode.FINAL, Mode.CHECK) and not (isinstance(fields, dict) and "note" in fields):
        note = result.pop("note", note)
    author = Author(user=call.caller.user.name, session=call.session, model=arguments["model"])
    submitted = submit(run, call.caller, Attempt(mode, result, author, note))
    return receipt(run, submitted.decision, call.language) | {"replayed": submitted.replayed}


def _cancelled(call: Call, run: Run, mode: Mode) -> JsonObject:
    if mode is not Mode.CANCEL:
        raise MESSAGES.error("execution_takes_no_result", "/mode", run=run.id)
    run = cancel(run, call.caller)
    return receipt(run, decision_of(run, run.turn), call.language) | {"accepted": True}


def no_receipt(call: Call) -> JsonObject:
    """Nothing was judged and no round spent."""
    run = call.run
    return {
        "run": run.id if run else None,
        "accepted": False,
        "state": run.state.value if run else None,
        "result": None,
        "rounds_left": run.turn.rounds_left if run else None,
        "requirements": [],
        "partitions": {each.value: 0 for each in Partition},
        "violations": [],
        "cross_item": [],
        "outcome": None,
        "first_cause": _first_cause(run.turn, call.language) if run else None,
        "replayed": False,
        "url": run_url(run) if run else None,
        "next": call.say("next_follow_fix"),
    }


def receipt(run: Run, decision: Decision, language: Language) -> JsonObject:
    turn, requirements = decision.turn, run.task.requirements
    assessment = decision.assessment or assessment_at(run, turn)
    placed = Counter(partitions(requirements, run.items, assessment, turn.rounds_left))
    stored = {
        Mode.FINAL: turn.result,
        Mode.CHECKPOINT: turn.checkpoint,
        Mode.HANDOFF: turn.checkpoint,
    }
    result = stored.get(turn.mode) if turn.accepted else None
    own = len(assessment.violations)
    shown = list(islice(violations(run, assessment, language), own + _FAULTS_OF_THE_SUBJECT))
    total = own + len(_faults(run, assessment))
    return {
        "run": run.id,
        "accepted": turn.accepted,
        "state": turn.state.value,
        "result": short_ref(Scheme.RECORD, result) if result else None,
        **({"commentary": short_ref(Scheme.RECORD, turn.commentary)} if turn.commentary else {}),
        "rounds_left": turn.rounds_left,
        "requirements": [_counts(each, assessment) for each in requirements],
        "partitions": {each.value: placed[each] for each in Partition},
        "violations": [*shown],
        **({"violations_total": total} if total > len(shown) else {}),
        "cross_item": [_brief(each) for each in cross_item(assessment)],
        "outcome": _outcome(run, turn),
        "first_cause": _first_cause(turn, language),
        "replayed": False,
        "url": run_url(run),
        **({} if turn.sandboxed else {"sandbox": "off"}),
        "next": advice.on_receipt(run, decision, assessment, language),
        "errors": [problem_json(problem, language) for problem in decision.errors],
    }


def violations(run: Run, assessment: Assessment, language: Language) -> Iterator[JsonObject]:
    """The submission's first; then the subject's, which are its violated facts."""
    tiers = {each.id: each.tier.value for each in run.task.requirements}
    for violation in assessment.violations:
        yield problem_json(violation.problem, language) | {
            "requirement": violation.requirement,
            "tier": tiers[violation.requirement],
            "attributed_to": Attribution.SUBMISSION.value,
            "item": violation.item,
        }
    for fact in _faults(run, assessment):
        yield {
            "code": fact.code,
            "message": fact.message.to(language),
            "fix": (fact.fix or MESSAGES.text("fix_by_author")).to(language),
            "at": None,
            "requirement": fact.requirement,
            "tier": tiers.get(fact.requirement or "", Tier.ADVISORY.value),
            "attributed_to": Attribution.SUBJECT.value,
            "item": fact.item,
        }


def cross_item(assessment: Assessment) -> list[JsonObject]:
    return [each.model_dump(mode="json") for each in assessment.cross_item]


def _faults(run: Run, assessment: Assessment) -> list[Fact]:
    return [f for f in (*run.subject_facts, *assessment.facts) if f.state is State.VIOLATED]


def _counts(requirement: Requirement, assessment: Assessment) -> JsonObject:
    states = assessment.states[requirement.id]
    return {
        "id": requirement.id,
        "tier": requirement.tier.value,
        **{state.value: states.count(state[0]) for state in State},
        "reasons": list(assessment.reasons[requirement.id]),
        "dynamic": worst(states if requirement.repetition else "").value,
    }


def _brief(entry: JsonObject) -> JsonObject:
    too_long = size_of(entry) > _LONGEST_VALUE
    return entry | {"value": None, "value_in_view": "cross_item"} if too_long else entry


def _outcome(run: Run, turn: Turn) -> JsonObject | None:
    if turn.state is not RunState.COMPLETED or turn.outcome is None:
        return None
    return turn.outcome | ({"overall": turn.overall} if has_overall(run) else {})


def _first_cause(turn: Turn, language: Language) -> JsonObject | None:
    return problem_json(turn.first_cause, language) if turn.first_cause else None
