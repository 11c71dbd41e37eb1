"""Snapshots of a run, loaded with one viewer's rights. They do no I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from circle_hub_contracts import (
    Author,
    Claim,
    Fact,
    HubError,
    Items,
    Projection,
    RunContext,
    RunState,
    Scheme,
    Source,
    State,
    Task,
    at_place,
    cached_property,
    short_ref,
)

from .. import references
from ..access import Caller
from ..checks import Assessment, is_independent
from ..findings import Decision, as_decided
from ..records import User
from ..references import DocumentHandle
from ..wording import MESSAGES
from .storage.rows import RunRow
from .stored import AcceptedResult, Inherited, RunInputs, RunRevision
from .target import TargetPart


@dataclass(frozen=True)
class RunSummary:
    """A run without its target and sources, which may be large."""

    viewer: User
    inputs: RunInputs
    row: RunRow | None
    """None while the run is being started."""
    task: Task
    revision: RunRevision
    """The latest revision, or revision 0 before any submission."""
    withheld: frozenset[str]
    """The references of its sources that the viewer may not read."""

    @property
    def id(self) -> str:
        return self.inputs.run

    @property
    def state(self) -> RunState:
        return self.row.state if self.row else RunState.OPEN

    @property
    def target_ref(self) -> str | None:
        """The target that `start_run` was given: another run's result, or a document."""
        if self.inputs.handed_over:
            return short_ref(Scheme.RECORD, self.inputs.handed_over)
        return self.inputs.target.source.ref if self.inputs.target else None

    @property
    def is_executing(self) -> bool:
        return self.inputs.script is not None and self.state is RunState.OPEN

    @property
    def needs_independence(self) -> bool:
        return any(requirement.judge_not_author for requirement in self.task.requirements)

    @property
    def keeps_findings(self) -> bool:
        """Whether it takes over what models found in earlier rounds."""
        return bool(self.task.findings and self.task.findings.rechecked_in)

    def closed_error(self, at: str) -> HubError:
        if self.row and self.row.successor:
            return MESSAGES.error("run_continued", at, run=self.id, successor=self.row.successor)
        key = "run_handed_off" if self.state is RunState.HANDED_OFF else "run_closed"
        return MESSAGES.error(key, at, run=self.id, state=self.state)

    def session_of(self, caller: Caller) -> str | None:
        return caller.session or self.inputs.session or caller.transport_session


@dataclass(frozen=True)
class Run(RunSummary):
    part: TargetPart
    inherited: Inherited
    handed_over: AcceptedResult | None
    """The result that it verifies, or otherwise works on."""
    assessment: Assessment | None
    """The assessment that was stored with the latest revision."""
    decisions: Mapping[str, Sequence[Decision]]
    """By fact id, what people have decided about its faults."""
    evidence: Sequence[tuple[Source, DocumentHandle]]
    """What the viewer may read of the target, the build's documents and the other sources."""

    @property
    def projection(self) -> Projection:
        """The projection of the whole target, even if the run covers only one block."""
        return self.part.projection

    @property
    def items(self) -> Items:
        return self.part.items

    @cached_property
    def subject_facts(self) -> tuple[Fact, ...]:
        """What code found in the target, with its author's decisions applied."""
        if self.inputs.bed and self.inputs.handed_over:
            return ()  # A typo that the review found must not fail an item on the device.
        if not self.decisions:
            return self.part.facts
        return tuple(as_decided(fact, self.decisions.get(fact.id, ())) for fact in self.part.facts)

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.subject_facts + (self.assessment.facts if self.assessment else ())

    @property
    def has_a_fault(self) -> bool:
        return any(fact.state is State.VIOLATED for fact in self.facts)

    @property
    def handed_claims(self) -> tuple[Claim, ...]:
        return self.handed_over.claims if self.handed_over else ()

    @property
    def authors_to_differ_from(self) -> Sequence[Author]:
        return self.handed_over.authors if self.needs_independence and self.handed_over else ()

    @property
    def is_whole(self) -> bool:
        """Whether the viewer may read all of its sources, and its build's documents."""
        lock = self.inputs.lock
        return not self.withheld and (not lock or short_ref(Scheme.TREE, lock.root) in self.sources)

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {source.ref: source for source, _ in self.evidence}

    @cached_property
    def context(self) -> RunContext:
        inputs = self.inputs
        return RunContext(
            task=self.task.name,
            parameters=inputs.parameters,
            target=inputs.target.source if inputs.target else None,
            sources=tuple(self.sources.values()),
            product=inputs.lock.product if inputs.lock else None,
            build=inputs.lock.build if inputs.lock else None,
            block=inputs.block.id if inputs.block else None,
        )

    def may_judge(self, judge: Author) -> bool:
        return is_independent(judge, self.authors_to_differ_from, other_user=self.task.other_user)

    def citable(self) -> "references.Citable":
        documents = [handle for _, handle in self.evidence]
        return references.Citable(
            documents, documents[0] if self.inputs.target else None, self.projection.items
        )

    def item_ref(self, item: str | None) -> str | None:
        """The item's reference, else the target's; with no target, the build's or the result's."""
        if self.inputs.target is None and self.inputs.lock:
            return short_ref(Scheme.TREE, self.inputs.lock.root)
        if self.inputs.target is None:
            return self.revision.result and short_ref(Scheme.RECORD, self.revision.result)
        ref, items = self.inputs.target.source.ref, self.items
        return at_place(ref, items.selectors[items.index[item]]) if item in items.index else ref
