"""The one list of a run's findings, from which every report, page and count is drawn."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from circle_hub_contracts import Claim, FindingRules, FindingStatus, Task, TrackedFinding

from ..findings import Decision, ModelResult, Round
from ..packs import Packs
from ..records import Kind, ShapeStore, Store
from ..wiring import wired
from .loading import Runs
from .run import Run, RunSummary
from .stored import CarriedFindings, RunInputs
from .verifications import VerificationList, Verifications


@dataclass(frozen=True, slots=True)
class FindingList:
    whole: list[TrackedFinding]
    """The findings of the whole document, the most severe first."""
    block: Container[str] | None
    """The ids of the items of the run's block, if it has one."""
    settled: tuple[str, ...]
    """The draft's claim ids and the finding keys that need no disposition from a verifier."""
    sources: frozenset[str]
    """The ids of the runs whose findings are in this list."""

    @property
    def shown(self) -> list[TrackedFinding]:
        """A block's run shows only the findings on its own items and those with no item."""
        return [
            f for f in self.whole if self.block is None or f.item is None or f.item in self.block
        ]


@wired
class FindingLists:
    store: Store
    shapes: ShapeStore
    packs: Packs
    runs: Runs
    verifications: Verifications

    def of(self, run: Run) -> FindingList:
        """A draft and its verifications have the same list."""
        verifications = self.verifications.of(run)
        decisions = self.runs.decisions_for(run.viewer, run.inputs)

        def make() -> tuple[FindingList, int]:
            made = self._made(run, verifications, decisions)
            return made, 2_000 * len(made.whole)

        return self.shapes.derived(f"findings/{self._version(run, verifications, decisions)}", make)

    def version(self, run: Run) -> str:
        """A cache key that changes whenever the run's list of findings would change."""
        return self._version(
            run, self.verifications.of(run), self.runs.decisions_for(run.viewer, run.inputs)
        )

    def carried(self, inputs: RunInputs) -> CarriedFindings:
        return (
            self.shapes.get(CarriedFindings, inputs.findings)
            if inputs.findings
            else CarriedFindings()
        )

    def rules_of(self, inputs: RunInputs) -> FindingRules | None:
        """The task's rules for findings. If the run stored none, the active pack's are used."""
        stored = self.shapes.get(Task, inputs.definition)
        return stored.findings or self.packs.tasks().get(inputs.task, stored).findings

    def _version(
        self, run: Run, verifications: VerificationList, decisions: Sequence[Decision]
    ) -> str:
        rights = (run.viewer.id, sorted(run.withheld), len(run.evidence))
        said = hash(tuple((each.at, each.shown_in) for each in decisions))
        return str((run.id, run.revision.number, verifications.version, said, rights))

    def _made(
        self, run: Run, verifications: VerificationList, decisions: Sequence[Decision]
    ) -> FindingList:
        verifies = verifications.draft != run.id
        draft = self.runs.recorded_inputs(verifications.draft) if verifies else run.inputs
        carried, whole = self.carried(draft), run.part.whole
        is_own = run.viewer.admin or run.viewer.id == draft.owner
        taken = (
            carried.findings
            if is_own
            else [_without_other_sources(f, run.sources) for f in carried.findings]
        )
        started = self.store.find(Kind.RUN, draft.run)[0].created_at
        round_ = Round(draft.run, started, whole.items, taken, draft.first_block)

        facts = () if run.inputs.bed and run.handed_over else whole.facts
        facts += run.assessment.facts if run.assessment else ()
        round_.add_facts(facts, run.item_ref(None), run.decisions)
        if record := run.inputs.handed_over if verifies else run.revision.result:
            round_.add_draft(self._result(run, draft, record))
        counted = [
            each
            for each in verifications.readable
            if each.id not in verifications.overruled and each.needs_independence
        ]
        round_.add_verifications(
            [self._result(each, each.inputs, each.revision.result or "") for each in counted]
        )
        round_.add_decisions(decisions)

        found = round_.findings()
        closed = {
            each.claim.id
            for each in found
            if each.claim and each.status is FindingStatus.DISMISSED and each.claim.run == draft.run
        }
        earlier = (each.key for each in carried.findings if each.by == "model")
        fixes = {each.key for each in found if each.fix and each.fix.run == draft.run}
        return FindingList(
            found,
            run.items.index if run.inputs.block else None,
            tuple(sorted({*round_.settled, *closed, *earlier} - fixes)),
            frozenset((draft.run, *carried.sources, *(each.id for each in counted))),
        )

    def _result(self, run: RunSummary, inputs: RunInputs, record: str) -> ModelResult:
        accepted = self.runs.accepted(run, record)
        assert accepted is not None
        at = self.store.require(record).created_at
        return ModelResult(inputs.run, at, accepted.claims, self.rules_of(inputs))


def _without_other_sources(finding: TrackedFinding, readable: Container[str]) -> TrackedFinding:
    """Remove quotations from earlier rounds' sources that were not shared with this round."""

    def cut(claim: Claim | None) -> Claim | None:
        if claim is None:
            return None
        kept = tuple(
            c for c in claim.citations if c.in_target or (c.source and c.source.ref in readable)
        )
        fields = claim.value if isinstance(claim.value, dict) else {}
        value = {name: each for name, each in fields.items() if name != "evidence"}
        return (
            claim
            if kept == claim.citations
            else claim.model_copy(update={"citations": kept, "value": value})
        )

    return finding.model_copy(
        update={name: cut(getattr(finding, name)) for name in ("claim", "word", "fix")}
    )
