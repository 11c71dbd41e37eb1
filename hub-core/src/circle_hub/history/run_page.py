"""What a person wants to know of one run, beside its report."""

from dataclasses import dataclass
from itertools import islice

from circle_hub_contracts import (
    Fact,
    FindingStatus,
    Problem,
    Reason,
    Requirement,
    State,
    Text,
    TrackedFinding,
)

from ..access import Caller
from ..reports import ReportData, ReportGatherer, SupportingClaim
from ..runs import Grants, Run, RunRevision, Runs
from ..wiring import wired
from .run_search import Grade, ListedRun, RunSearch

_SHOWN = 50
_CASE_LINES = 200


@dataclass(frozen=True, slots=True)
class Tally:
    requirement: Requirement
    counts: dict[State, int]
    reasons: list[Text]


@dataclass(frozen=True, slots=True)
class Attempted:
    revision: RunRevision
    time: str
    errors: tuple[Problem, ...]


@dataclass(frozen=True, slots=True)
class RunPage:
    """A run that the caller may read."""

    caller: Caller
    run: Run
    report_data: ReportData
    shared_with: list[str]
    may_share: bool
    may_waive: bool


@dataclass(frozen=True, slots=True)
class RunRecord:
    outcome: list[Grade]
    """The outcome of the run that follows this one, such as its verification, if any."""
    overall: list[Grade]
    unread: int
    unread_nodes: list[int]
    """The first of the unread items, as nodes of the map."""
    sessions: tuple[str, ...]
    tallies: list[Tally]
    rounds: list[Attempted]
    waived: list[Fact]


@dataclass(frozen=True, slots=True)
class FindingDetail:
    grounds: list[SupportingClaim]
    """The claim that raised it, the verifier's disposition, and the drafter's recheck."""
    fix: Text | None
    lines: list[tuple[int, str]]
    """The lines of its case in the document, each with its depth."""
    actions: list[str]
    """The decisions that would change something."""


@wired
class RunPages:
    runs: Runs
    grants: Grants
    run_search: RunSearch
    report_gatherer: ReportGatherer

    def open_run(self, caller: Caller, run_id: str) -> RunPage:
        run, user = self.runs.get(caller.user, run_id, None), caller.user
        return RunPage(
            caller,
            run,
            self.report_gatherer.report_data_of(run, caller.language),
            shared_with=self.grants.names_shared_with(run),
            may_share=user.admin or user.id == run.inputs.owner,
            may_waive=user.admin or user.id == run.inputs.waiver_of,
        )

    def heading_of(self, opened: RunPage) -> ListedRun:
        assert opened.run.row is not None
        return self.run_search.listed(opened.caller, [opened.run.row])[0]

    def record_of(self, opened: RunPage, caller: Caller) -> RunRecord:
        run, report_data = opened.run, opened.report_data
        glossary, last = (
            self.run_search.glossary(),
            report_data.standing.later or report_data.standing.own,
        )
        reading = self.runs.progress(run)
        unread = sorted(reading.unread) if run.task.needs_model else []
        return RunRecord(
            outcome=glossary.grades(last.task, last.outcome) if last else [],
            overall=glossary.grades(last.task, report_data.standing.overall) if last else [],
            unread=len(unread),
            unread_nodes=[
                report_data.chart.node_at(run.items.firsts[at]) for at in unread[:_SHOWN]
            ],
            sessions=reading.sessions,
            tallies=self._tallies(run),
            rounds=self._rounds(run),
            waived=[fact for fact in run.facts if "waived" in fact.data],
        )

    def detail_of(self, opened: RunPage, finding: TrackedFinding) -> FindingDetail:
        fact = next((each for each in opened.run.facts if each.id == finding.fact), None)
        claims = filter(None, (finding.claim, finding.word, finding.fix))
        is_fixed = finding.status is FindingStatus.FIXED
        may_reopen = not is_fixed or (finding.by == "model" and not finding.case.deleted)
        offered = {
            "dismiss": finding.is_open,
            "confirm": not (is_fixed or finding.is_confirmed),
            "reopen": not finding.is_open and may_reopen,
            "comment": True,
        }
        return FindingDetail(
            grounds=[self.report_gatherer.ground_of(claim) for claim in claims],
            fix=fact.fix if fact and finding.is_open else None,
            lines=[*islice(opened.report_data.lines_of(finding.item), _CASE_LINES)],
            actions=[action for action, is_offered in offered.items() if is_offered],
        )

    def _tallies(self, run: Run) -> list[Tally]:
        assessment, labels = (
            self.runs.assessment(run, run.revision),
            {each.value: each.label for each in Reason},
        )
        return [
            Tally(
                each,
                {state: assessment.states[each.id].count(state[0]) for state in State},
                [labels.get(reason, Text.plain(reason)) for reason in assessment.reasons[each.id]],
            )
            for each in run.task.requirements
        ]

    def _rounds(self, run: Run) -> list[Attempted]:
        revisions = self.runs.revisions(run, _SHOWN)
        return [
            Attempted(revision, time, self._faults(run, revision)) for revision, time in revisions
        ]

    def _faults(self, run: Run, revision: RunRevision) -> tuple[Problem, ...]:
        if not revision.accepted:
            return tuple(self.runs.errors(run, revision))
        return tuple(each.problem for each in self.runs.assessment(run, revision).violations)
