"""`submit_result`, and the receipt."""

from collections import Counter
from itertools import islice

from circle_hub_contracts import (
    Author,
    JsonObject,
    Language,
    Mode,
    Partition,
    Problem,
    Requirement,
    RunState,
    Scheme,
    State,
    short_ref,
)

from ..checks import Assessment, partitions, worst_state
from ..execution import Executions
from ..runs import Attempt, PendingRevision, Run, RunRevision, Runs, Submissions
from ..wiring import wired
from ..wording import MESSAGES, problem_json
from .addresses import Addresses
from .advice import on_receipt
from .answers import ErrorEntry, Receipt, RequirementCounts, Violation
from .arguments import SubmitResult
from .calls import Call
from .next_calls import after_submission
from .paging import size_of
from .views import cross_item, subject_faults, violations

_FAULTS_OF_THE_SUBJECT = 20
"""Only this many are listed: the agent has already seen them among the facts."""
_LONGEST_VALUE = 3_000


@wired
class Receipts:
    runs: Runs
    submissions: Submissions
    executions: Executions
    addresses: Addresses

    def submit_result(self, call: Call, arguments: SubmitResult) -> Receipt:
        run, mode = call.run, arguments.mode
        assert run is not None
        if run.is_executing:
            return self._cancel_execution(call, run, mode)
        is_whole = mode in (Mode.FINAL, Mode.CHECK)
        if is_whole and arguments.result is None:
            raise MESSAGES.error("result_missing", "/result")
        result, note = dict(arguments.result or {}), arguments.note
        fields = run.task.result_schema.get("properties")
        if not is_whole and not (isinstance(fields, dict) and "note" in fields):
            note = result.pop("note", note)  # Models often put it inside the result.
        chosen = call.caller.scope and call.caller.scope.model
        author = Author(
            user=call.caller.user.name,
            session=call.session,
            model=chosen or arguments.model,
            chosen=bool(chosen),
        )
        submitted = self.submissions.submit(run, call.caller, Attempt(mode, result, author, note))
        receipt = self.of_decision(run, submitted.decision, call.language)
        receipt.replayed = submitted.replayed
        return receipt

    def unchanged(self, run: Run, language: Language) -> Receipt:
        """The receipt for a call that was not checked and used up no round."""
        cause = run.revision.first_cause
        return Receipt(
            run=run.id,
            state=run.state,
            rounds_left=run.revision.rounds_left,
            first_cause=error_of(cause, language) if cause else None,
            url=self.addresses.run_url(run),
        )

    def of_revision(self, run: Run, revision: RunRevision, language: Language) -> Receipt:
        """The receipt of a submission that is stored."""
        return self.of_decision(
            run, PendingRevision(revision, self.runs.errors(run, revision)), language
        )

    def of_decision(self, run: Run, decision: PendingRevision, language: Language) -> Receipt:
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
        total = own + len(subject_faults(run, assessment))
        return Receipt(
            run=run.id,
            accepted=revision.accepted,
            state=revision.state,
            result=result and short_ref(Scheme.RECORD, result),
            commentary=revision.commentary and short_ref(Scheme.RECORD, revision.commentary),
            rounds_left=revision.rounds_left,
            requirements=[_counts(each, assessment) for each in requirements],
            partitions={each.value: placed[each] for each in Partition},
            violations=[Violation.model_validate(each) for each in shown],
            violations_total=total if total > len(shown) else None,
            cross_item=[_brief(each) for each in cross_item(assessment)],
            outcome=_outcome(run, revision),
            first_cause=error_of(revision.first_cause, language) if revision.first_cause else None,
            url=self.addresses.run_url(run),
            sandbox=None if revision.sandboxed else "off",
            next=on_receipt(run, decision, assessment, language),
            next_call=after_submission(run, revision),
            errors=[error_of(problem, language) for problem in decision.errors],
        )

    def _cancel_execution(self, call: Call, run: Run, mode: Mode) -> Receipt:
        if mode is not Mode.CANCEL:
            raise MESSAGES.error("execution_takes_no_result", "/mode", run=run.id)
        run = self.executions.cancel(run, call.caller)
        receipt = self.of_revision(run, run.revision, call.language)
        receipt.accepted = True
        return receipt


def error_of(problem: Problem, language: Language) -> ErrorEntry:
    return ErrorEntry.model_validate(problem_json(problem, language))


def _counts(requirement: Requirement, assessment: Assessment) -> RequirementCounts:
    states = assessment.states[requirement.id]
    return RequirementCounts(
        id=requirement.id,
        tier=requirement.tier,
        reasons=list(assessment.reasons[requirement.id]),
        dynamic=worst_state(states if requirement.repetition else ""),
        **{state.value: states.count(state[0]) for state in State},
    )


def _brief(entry: JsonObject) -> JsonObject:
    too_long = size_of(entry) > _LONGEST_VALUE
    return entry | {"value": None, "value_in_view": "cross_item"} if too_long else entry


def _outcome(run: Run, revision: RunRevision) -> JsonObject | None:
    if revision.state is not RunState.COMPLETED or revision.outcome is None:
        return None
    return revision.outcome | (
        {"overall": revision.overall} if run.inputs.block and run.task.worst_first else {}
    )
