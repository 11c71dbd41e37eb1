"""`submit_result`, and the receipt."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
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

from ..checks import Assessment, partitions, worst_state
from ..execution import Executions
from ..runs import Attempt, Decision, Run, RunRevision, Runs, Submissions
from ..wording import MESSAGES, problem_json
from .addresses import Addresses
from .advice import on_receipt
from .calls import Call
from .paging import size_of

RECEIPT_LISTS = ("violations", "cross_item")
_FAULTS_OF_THE_SUBJECT = 20
"""The agent has seen them among the facts, and pays for every character."""
NO_RECEIPT: JsonObject = {
    **dict.fromkeys(("run", "state", "result", "rounds_left", "outcome", "first_cause", "url")),
    **{name: [] for name in ("requirements", "violations", "cross_item")},
    "accepted": False,
    "partitions": {each.value: 0 for each in Partition},
    "replayed": False,
}
_LONGEST_VALUE = 3_000


@dataclass(frozen=True)
class Receipts:
    runs: Runs
    submissions: Submissions
    executions: Executions
    addresses: Addresses

    def submit_result(self, call: Call) -> JsonObject:
        run, arguments = call.run, call.arguments
        assert run is not None
        mode = Mode(arguments.get("mode", Mode.FINAL))
        if run.is_executing:
            return self._cancelled(call, run, mode)
        if "result" not in arguments and mode in (Mode.FINAL, Mode.CHECK):
            raise MESSAGES.error("result_missing", "/result")
        result, note = dict(arguments.get("result", {})), arguments.get("note")
        fields = run.task.result_schema.get("properties")
        if mode not in (Mode.FINAL, Mode.CHECK) and not (
            isinstance(fields, dict) and "note" in fields
        ):
            note = result.pop("note", note)
        author = Author(user=call.caller.user.name, session=call.session, model=arguments["model"])
        submitted = self.submissions.submit(run, call.caller, Attempt(mode, result, author, note))
        return self.receipt(run, submitted.decision, call.language) | {
            "replayed": submitted.replayed
        }

    def unchanged(self, run: Run, language: Language) -> JsonObject:
        """How a run stands after a call that was not judged, and spent no round."""
        return {
            "run": run.id,
            "state": run.state.value,
            "rounds_left": run.revision.rounds_left,
            "first_cause": _first_cause(run.revision, language),
            "url": self.addresses.run_url(run),
        }

    def receipt(self, run: Run, decision: Decision, language: Language) -> JsonObject:
        revision, requirements = decision.revision, run.task.requirements
        assessment = decision.assessment or self.runs.assessment(run, revision)
        placed = Counter(partitions(requirements, run.items, assessment, revision.rounds_left))
        stored = {
            Mode.FINAL: revision.result,
            Mode.CHECKPOINT: revision.checkpoint,
            Mode.HANDOFF: revision.checkpoint,
        }
        result = stored.get(revision.mode) if revision.accepted else None
        own = len(assessment.violations)
        shown = list(islice(violations(run, assessment, language), own + _FAULTS_OF_THE_SUBJECT))
        total = own + len(_faults(run, assessment))
        return {
            "run": run.id,
            "accepted": revision.accepted,
            "state": revision.state.value,
            "result": short_ref(Scheme.RECORD, result) if result else None,
            **(
                {"commentary": short_ref(Scheme.RECORD, revision.commentary)}
                if revision.commentary
                else {}
            ),
            "rounds_left": revision.rounds_left,
            "requirements": [_counts(each, assessment) for each in requirements],
            "partitions": {each.value: placed[each] for each in Partition},
            "violations": [*shown],
            **({"violations_total": total} if total > len(shown) else {}),
            "cross_item": [_brief(each) for each in cross_item(assessment)],
            "outcome": _outcome(run, revision),
            "first_cause": _first_cause(revision, language),
            "replayed": False,
            "url": self.addresses.run_url(run),
            **({} if revision.sandboxed else {"sandbox": "off"}),
            "next": on_receipt(run, decision, assessment, language),
            "errors": [problem_json(problem, language) for problem in decision.errors],
        }

    def _cancelled(self, call: Call, run: Run, mode: Mode) -> JsonObject:
        if mode is not Mode.CANCEL:
            raise MESSAGES.error("execution_takes_no_result", "/mode", run=run.id)
        run = self.executions.cancel(run, call.caller)
        return self.receipt(
            run, Decision(run.revision, self.runs.errors(run, run.revision)), call.language
        ) | {"accepted": True}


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
        "dynamic": worst_state(states if requirement.repetition else "").value,
    }


def _brief(entry: JsonObject) -> JsonObject:
    too_long = size_of(entry) > _LONGEST_VALUE
    return entry | {"value": None, "value_in_view": "cross_item"} if too_long else entry


def _outcome(run: Run, revision: RunRevision) -> JsonObject | None:
    if revision.state is not RunState.COMPLETED or revision.outcome is None:
        return None
    return revision.outcome | (
        {"overall": revision.overall} if run.inputs.block and run.task.worst_first else {}
    )


def _first_cause(revision: RunRevision, language: Language) -> JsonObject | None:
    return problem_json(revision.first_cause, language) if revision.first_cause else None
