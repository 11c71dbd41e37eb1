"""Loading runs and their results for a viewer."""

from functools import cache

from circle_hub_contracts import (
    FindingEventKind,
    Items,
    JsonObject,
    Mode,
    Origin,
    Problem,
    Projection,
    Result,
    RunState,
    Source,
    Task,
)

from ..access import Offers, unavailable
from ..checks import Assessment, ReadProgress, Situation, assess, unread_items, with_facts_as_now
from ..documents import Documents
from ..evidence import Binder, BoundSource, Originals
from ..findings import Decision, decisions_of, item_digest
from ..records import Accounts, Kind, ShapeStore, Store, User
from ..references import DocumentHandle
from ..wiring import wired
from .run import Run, RunSummary
from .storage.query import RunFilter, RunIndex
from .storage.rows import RunRow
from .stored import AcceptedResult, Inherited, Refusal, RunInputs, RunRevision
from .target import TargetPart
from .withholding import UNNAMED, without_passages, without_sources

_NO_TARGET = TargetPart(Projection(items=Items()))


@wired
class Runs:
    store: Store
    shapes: ShapeStore
    accounts: Accounts
    documents: Documents
    offers: Offers
    originals: Originals
    binder: Binder
    index: RunIndex

    def get(self, viewer: User, run_id: str, at: str | None = "/run") -> Run:
        return self.open(self.summary(viewer, run_id, at))

    def summary(self, viewer: User, run_id: str, at: str | None = "/run") -> RunSummary:
        return self._of_row(viewer, self.index.row(viewer, run_id, at))

    def again(self, run: RunSummary) -> Run:
        """Reload the run."""
        return self.get(run.viewer, run.id)

    def as_owner(self, run: Run) -> Run:
        """Reload the run with its owner's rights, which apply even when an admin submits."""
        if run.viewer.id == run.inputs.owner:
            return run
        return self.open(
            self._summary(self.accounts.with_id(run.inputs.owner), run.inputs, run.row)
        )

    def new(self, owner: User, inputs: RunInputs) -> Run:
        """A run that is not stored yet."""
        return self.open(self._summary(owner, inputs, None))

    def find(self, viewer: User, wanted: RunFilter, limit: int | None = None) -> list[RunSummary]:
        """The most recently changed first."""
        return [self._of_row(viewer, row) for row in self.index.rows(viewer, wanted, limit)]

    def with_result(self, viewer: User, prefix: str, at: str) -> tuple[str, Run]:
        """The digest of the `claim` record that a `rec:` reference names, and its run."""
        record = self.store.record(prefix)
        if record is None or record.schema != f"{Kind.CLAIM}@1":
            raise unavailable("no such result", at)
        return record.digest, self.get(viewer, record.body["run"], at)

    def open(self, run: RunSummary) -> Run:
        inputs, part, assessment = run.inputs, self.part_of(run.inputs), run.revision.assessment
        inherited = self._inherited(inputs)
        return Run(
            **vars(run),
            part=part,
            inherited=inherited,
            handed_over=self.accepted(run, inputs.handed_over),
            assessment=self.shapes.get(Assessment, assessment) if assessment else None,
            decisions=self._decisions(run, part, inherited),
            evidence=self._evidence(run),
        )

    def part_of(self, inputs: RunInputs) -> TargetPart:
        digest, block = inputs.projection, inputs.block
        if digest is None:
            return _NO_TARGET

        def make() -> tuple[TargetPart, int]:
            projection = self.shapes.get(Projection, digest)
            return TargetPart(projection, block), 100 * len(projection.items)

        return self.shapes.derived(f"part/{digest}/{block and block.id}", make)

    def accepted(self, run: RunSummary, record: str | None) -> AcceptedResult | None:
        """Load a `claim` record, hiding the sources that the run's viewer may not read."""
        found = self.shapes.body(AcceptedResult, record) if record else None
        return without_sources(found, run.withheld) if found and run.withheld else found

    def result_of(self, run: RunSummary) -> Result | None:
        accepted = self.accepted(run, run.revision.result)
        return _result(accepted, run.state, run.revision.outcome) if accepted else None

    def handed_result(self, run: Run) -> Result | None:
        """The result that the run works on. It is the target, so the run's readers may see it."""
        if run.handed_over is None:
            return None
        last = self.store.find(Kind.VALIDATION_RESULT, run.handed_over.run, last=1)[0]
        return _result(run.handed_over, RunState.COMPLETED, last.body["outcome"])

    def revisions(self, run: RunSummary, last: int | None = None) -> list[tuple[RunRevision, str]]:
        """The run's revisions with their times, oldest first."""
        records = self.store.find(Kind.VALIDATION_RESULT, run.id, last)
        return [(RunRevision.model_validate(each.body), each.created_at) for each in records]

    def errors(self, run: RunSummary, revision: RunRevision) -> tuple[Problem, ...]:
        """Why a submission was not accepted."""
        errors = self.shapes.get(Refusal, revision.refusal).errors if revision.refusal else ()
        return tuple(map(without_passages, errors)) if run.withheld else errors

    def assessment(self, run: Run, revision: RunRevision | None = None) -> Assessment:
        """The states of the last accepted submission. Before any, every judgment is unknown."""
        situation = Situation(run.task.requirements, run.items, run.subject_facts, submitted=False)
        digest = (revision or run.revision).assessment
        if not digest:
            return assess(situation)
        stored = self.shapes.get(Assessment, digest)
        return with_facts_as_now(stored, situation) if run.decisions else stored

    def progress(self, run: Run) -> ReadProgress:
        """Which items have been read. An author's own reading does not count for a verifier."""
        authors = {author.session for author in run.authors_to_differ_from}
        pages = [page for page in self.index.served(run.id) if page[0] not in authors]
        sessions = sorted({session for session, start, stop in pages if start < stop})
        given = (run.items.index[item] for item in (*run.inherited.reused, *run.inherited.read))
        spans = [*(page[1:] for page in pages), *(((at, 0), (at + 1, 0)) for at in given)]
        return ReadProgress(*unread_items(len(run.items), spans), tuple(sessions))

    def recorded_inputs(self, run_id: str) -> RunInputs:
        """Load a run's inputs with no access check. Use them for decisions; never show them."""

        def load() -> tuple[RunInputs, int]:
            return RunInputs.model_validate(self.store.find(Kind.RUN, run_id)[0].body), 4_000

        return self.shapes.derived(f"inputs/{run_id}", load)

    def decisions_for(self, viewer: User, inputs: RunInputs) -> list[Decision]:
        """The decisions on the findings of a run's owner, as that run's viewer may know them.

        A round holds what was said before it began. What was said later, in a round that the
        viewer may not read, stays private: a comment is left out, and a decision loses its reason.
        """
        found = decisions_of(self.store, inputs.waiver_of)
        if not found or viewer.admin or viewer.id == inputs.waiver_of:
            return found
        own = self._first_of_round(inputs).run
        began = self.store.find(Kind.RUN, own)[0].created_at
        later = {each.run for each in found if each.at > began}
        rounds = {run: self._first_of_round(self.recorded_inputs(run)).run for run in later}
        asked = RunFilter(ids={*rounds, *rounds.values()})
        readable = {own, *(row.id for row in self.index.rows(viewer, asked))}
        private = {run for run, draft in rounds.items() if readable.isdisjoint((run, draft))}
        shown = []
        for each in found:
            if each.run not in private or each.at <= began:
                shown.append(each)
            elif each.action is not FindingEventKind.COMMENTED:
                shown.append(each.model_copy(update={"reason": UNNAMED, "shown_in": own}))
        return shown

    def _of_row(self, viewer: User, row: RunRow) -> RunSummary:
        return self._summary(viewer, self.shapes.body(RunInputs, row.record), row)

    def _summary(self, viewer: User, inputs: RunInputs, row: RunRow | None) -> RunSummary:
        private = [each for each in inputs.sources if each.source.origin is not Origin.KNOWLEDGE]
        private = [] if viewer.id == inputs.owner else private
        readable = self.originals.readable(viewer, [each.digest for each in private])
        withheld = frozenset(each.source.ref for each in private if each.digest not in readable)
        if row and row.latest:
            revision = self.shapes.body(RunRevision, row.latest)
        else:
            revision = RunRevision(
                run=inputs.run,
                number=0,
                mode=Mode.FINAL,
                accepted=False,
                state=RunState.OPEN,
                rounds_left=inputs.rounds,
                checkpoint=self._inherited(inputs).checkpoint if inputs.continues else None,
                sandboxed=self.store.settings.sandboxed,
            )
        if withheld and revision.first_cause:
            revision = revision.changed(first_cause=without_passages(revision.first_cause))
        task = self.shapes.get(Task, inputs.definition)
        return RunSummary(viewer, inputs, row, task, revision, withheld)

    def _inherited(self, inputs: RunInputs) -> Inherited:
        return self.shapes.get(Inherited, inputs.inherited) if inputs.inherited else Inherited()

    def _evidence(self, run: RunSummary) -> list[tuple[Source, DocumentHandle]]:
        def opened(bound: BoundSource) -> tuple[Source, DocumentHandle]:
            return bound.source, self.documents.handle(bound.digest, bound.source.name, bound.key)

        inputs, lock = run.inputs, run.inputs.lock
        pairs = [opened(inputs.target)] if inputs.target else []
        if lock and self.offers.may_read_knowledge(run.viewer):
            key = f"build-sources/{lock.root}/{inputs.definition}"
            pairs += self.shapes.derived(
                key, lambda: (self.binder.of_build(run.task, lock), 50_000)
            )
        bound = (*inputs.sources, *run.revision.made)
        pairs += [opened(each) for each in bound if each.source.ref not in run.withheld]
        first: dict[str, tuple[Source, DocumentHandle]] = {}
        return [first.setdefault(pair[0].ref, pair) for pair in pairs if pair[0].ref not in first]

    def _decisions(
        self, run: RunSummary, part: TargetPart, inherited: Inherited
    ) -> dict[str, list[Decision]]:
        inputs = run.inputs
        by_fault: dict[str | None, list[Decision]] = {}
        document = self._first_of_round(inputs) if part.has_faults else inputs
        is_same_set = cache(lambda other: self._is_same_set(self.recorded_inputs(other), document))
        for decision in self.decisions_for(run.viewer, inputs) if part.has_faults else ():
            if decision.key and not decision.fault:  # It is about a model's finding.
                continue
            given_on = self.recorded_inputs(decision.run)
            # A fault of the whole target is tied to no case, so a common name is not enough.
            is_of_target = given_on.target and decision.digest == given_on.target.digest
            if _is_same_document(given_on, document) and (
                not is_of_target or is_same_set(decision.run)
            ):
                fault = decision.fault or self._first_fault(given_on, decision)
                by_fault.setdefault(fault, []).append(decision.model_copy(update={"fault": fault}))
        found = {
            fact: [
                d
                for name in {digest, *inherited.fault_aliases.get(fact, ())}
                for d in by_fault.get(name, ())
            ]
            for fact, digest in (part.fault_digests.items() if by_fault else ())
        }
        return {fact: sorted(each, key=lambda d: d.at) for fact, each in found.items() if each}

    def _first_of_round(self, inputs: RunInputs) -> RunInputs:
        """The inputs of the run that was given the document, before any handoff or verification."""
        while (inputs.handed_over or inputs.continues) and inputs.predecessor:
            inputs = self.recorded_inputs(inputs.predecessor)
        return inputs

    def _is_same_set(self, one: RunInputs, other: RunInputs) -> bool:
        """Whether two runs share their lineage, their bytes, their path or most of their items."""
        one = self._first_of_round(one)
        if (
            one.lineage == other.lineage
            or (one.target and other.target and one.target.digest == other.target.digest)
            or (one.path and one.path == other.path)
        ):
            return True
        ours, theirs = (set(self.part_of(each).whole.items.digests) for each in (one, other))
        return 2 * len(ours & theirs) > max(len(ours), len(theirs))

    def _first_fault(self, inputs: RunInputs, waiver: Decision) -> str | None:
        """A waiver of 1.0.0 names only a code and an item. It covers the first such fault."""
        part, target = self.part_of(inputs), inputs.target.digest if inputs.target else ""
        digests = part.fault_digests
        named = (
            digests[fact.id]
            for fact in part.facts
            if fact.id in digests
            and (fact.code, item_digest(fact.item, part.items, target))
            == (waiver.code, waiver.digest)
        )
        return next(named, None)


def _is_same_document(one: RunInputs, other: RunInputs) -> bool:
    """A later version of a document is in its lineage, or has its name."""
    if one.target is None or other.target is None:
        return False
    return (
        one.lineage == other.lineage
        or one.lineage in other.draws_on
        or one.target.digest == other.target.digest
        or one.target.source.name == other.target.source.name
    )


def _result(accepted: AcceptedResult, state: RunState, outcome: JsonObject | None) -> Result:
    shared = {
        name: getattr(accepted, name) for name in ("run", "task", "value", "claims", "authors")
    }
    return Result(**shared, state=state, outcome=outcome)
