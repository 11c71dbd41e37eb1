"""A run as it stood when it was looked up, with everything that it locked."""

from dataclasses import dataclass

from circle_hub_contracts import (
    SHORT_DIGEST,
    Claim,
    Fact,
    Items,
    Origin,
    Problem,
    Projection,
    RecoverableError,
    Repetition,
    Role,
    RunContext,
    RunState,
    Scheme,
    Script,
    Source,
    State,
    Task,
    at_place,
    cached_property,
    short_ref,
)

from ..knowledge import Lock
from ..packs import Answerer, PackVersion
from ..records import Kind, User
from ..references import Citable, Held
from .answers import answerer
from .caller import Caller
from .engine import Engine
from .evidence import group_of
from .index import RunRow
from .material import Material
from .offers import may_read_knowledge
from .sources import readable_digests
from .stored import Assessment, Bound, Inherited, Judged, Locked, Turn
from .waivers import Waiver, fault_digests, is_same_document, item_digest, waived, waivers_of
from .withholding import without_passages, without_sources

_NOTHING = Projection(items=Items())


@dataclass(frozen=True)
class Run:
    engine: Engine
    viewer: User
    """Who it was looked up for. All that is read through it is read with their rights."""
    locked: Locked
    row: RunRow | None = None
    """None while the run is being started."""

    @property
    def id(self) -> str:
        return self.locked.run

    @property
    def state(self) -> RunState:
        return self.row.state if self.row else RunState.OPEN

    @property
    def is_executing(self) -> bool:
        return self.locked.script is not None and self.state is RunState.OPEN

    @property
    def script(self) -> Script:
        digest = self.locked.script
        return self.engine.shelf.get(Script, digest) if digest else Script(routines=())

    @cached_property
    def repetition(self) -> Repetition:
        """The requirement's, unless the parameters say otherwise. `times` alone means all."""
        declared, given = (
            self.task.repetition or Repetition(times=1, agree=1),
            self.locked.parameters,
        )
        times, agree = given.get("times"), given.get("agree")
        changes = {"times": times or declared.times, "agree": agree or times or declared.agree}
        return declared.model_copy(update=changes)

    @cached_property
    def task(self) -> Task:
        return self.engine.shelf.get(Task, self.locked.definition)

    @cached_property
    def pack(self) -> PackVersion:
        return self.engine.packs.pinned(self.locked.pack.name, self.locked.pack.digest)

    @property
    def pack_or_successor(self) -> PackVersion | None:
        """A run must stay readable for years, so a later version of its pack may stand in."""
        try:
            return self.pack
        except RecoverableError:
            return self.engine.packs.named(self.locked.pack.name)

    @cached_property
    def material(self) -> Material:
        digest, block, shelf = self.locked.projection, self.locked.block, self.engine.shelf
        if digest is None:
            return Material(_NOTHING)

        def make() -> tuple[Material, int]:
            projection = shelf.get(Projection, digest)
            return Material(projection, block), 100 * len(projection.items)

        return shelf.derived(f"material/{digest}/{block and block.id}", make)

    @property
    def items(self) -> Items:
        return self.material.items

    @cached_property
    def subject_facts(self) -> tuple[Fact, ...]:
        """What code found in the target, less what its author has waived since."""
        if self.locked.bed and self.locked.handed_over:
            return ()  # A typo that the review found must not fail an item on the device.
        facts = self.material.facts
        if not self.waivers:
            return facts
        return tuple(waived(fact, self.waivers.get(fact.id)) for fact in facts)

    @cached_property
    def fault_digests(self) -> dict[str, str]:
        """Over the whole target, so that a block's run agrees with the whole's."""
        whole, target = Material(self.material.projection), self.locked.target
        return fault_digests(whole.facts, whole.items, target.digest if target else "")

    @cached_property
    def waivers(self) -> dict[str, Waiver]:
        """By fact id, also those that were withdrawn."""
        by_fault = {}
        for waiver in waivers_of(self.engine.store, self.locked.waiver_of):
            given_on = self._started(waiver.run)
            if is_same_document(given_on.locked, self.locked):
                by_fault[waiver.fault or given_on._first_fault(waiver)] = waiver
        faults = self.fault_digests.items() if by_fault else ()
        return {fact: by_fault[digest] for fact, digest in faults if digest in by_fault}

    def _started(self, run_id: str) -> "Run":
        """The run that a waiver was given on. Only its target's name and faults are read."""

        def load() -> tuple[Locked, int]:
            return Locked.model_validate(self.engine.store.find(Kind.RUN, run_id)[0].body), 4_000

        return Run(self.engine, self.viewer, self.engine.shelf.derived(f"start/{run_id}", load))

    def _first_fault(self, waiver: Waiver) -> str | None:
        """A waiver of 1.0.0 names only a code and an item. It covers the first such fault."""
        target = self.locked.target.digest if self.locked.target else ""
        return next(
            (
                self.fault_digests[fact.id]
                for fact in self.material.facts
                if fact.id in self.fault_digests
                and (fact.code, item_digest(fact, self.items, target))
                == (waiver.code, waiver.digest)
            ),
            None,
        )

    @cached_property
    def withheld(self) -> frozenset[str]:
        """The references of its sources that the viewer may not read."""
        if self.viewer.admin or self.viewer.id == self.locked.owner:
            return frozenset()
        private = [
            each for each in self.locked.sources if each.source.origin is not Origin.KNOWLEDGE
        ]
        readable = readable_digests(self.engine, self.viewer, [each.digest for each in private])
        return frozenset(each.source.ref for each in private if each.digest not in readable)

    @cached_property
    def may_read_knowledge(self) -> bool:
        return may_read_knowledge(self.engine, self.viewer)

    def shown(self, problem: Problem) -> Problem:
        return without_passages(problem) if self.withheld else problem

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.subject_facts + (self.assessment.facts if self.assessment else ())

    @property
    def has_a_fault(self) -> bool:
        return any(fact.state is State.VIOLATED for fact in self.facts)

    @cached_property
    def inherited(self) -> Inherited:
        digest = self.locked.inherited
        return self.engine.shelf.get(Inherited, digest) if digest else Inherited()

    @cached_property
    def turn(self) -> Turn:
        """The latest turn, or the state before any."""
        if self.row and self.row.latest:
            turn = self.engine.shelf.body(Turn, self.row.latest)
            if turn.first_cause and self.withheld:
                return turn.model_copy(update={"first_cause": self.shown(turn.first_cause)})
            return turn
        return Turn(
            run=self.id,
            number=0,
            mode="final",
            accepted=False,
            state=RunState.OPEN,
            rounds_left=self.locked.rounds,
            checkpoint=self.inherited.checkpoint,
            sandboxed=self.engine.store.settings.sandboxed,
        )

    @property
    def assessment(self) -> Assessment | None:
        digest = self.turn.assessment
        return self.engine.shelf.get(Assessment, digest) if digest else None

    def judged(self, record: str | None) -> Judged | None:
        judged = self.engine.shelf.body(Judged, record) if record else None
        return without_sources(judged, self.withheld) if judged and self.withheld else judged

    @property
    def handed_over(self) -> Judged | None:
        return self.judged(self.locked.handed_over)

    @property
    def handed_claims(self) -> tuple[Claim, ...]:
        return self.handed_over.claims if self.handed_over else ()

    @cached_property
    def evidence(self) -> list[tuple[Source, Held]]:
        """The target, the root's documents, then the other sources; each document once."""
        target, lock = self.locked.target, self.locked.lock
        bound = (*self.locked.sources, *self.turn.made)
        pairs = [
            *(self._opened(bound) for bound in ([target] if target else [])),
            *knowledge_sources(
                self.engine, self.task, lock if lock and self.may_read_knowledge else None
            ),
            *(self._opened(each) for each in bound if each.source.ref not in self.withheld),
        ]
        return list({pair[0].ref: pair for pair in reversed(pairs)}.values())[::-1]

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {source.ref: source for source, _ in self.evidence}

    def citable(self) -> Citable:
        documents = [held for _, held in self.evidence]
        target = documents[0] if self.locked.target else None
        return Citable(documents, target, self.material.projection.items)

    @cached_property
    def context(self) -> RunContext:
        locked = self.locked
        return RunContext(
            task=self.task.name,
            parameters=locked.parameters,
            target=locked.target.source if locked.target else None,
            sources=tuple(self.sources.values()),
            product=locked.lock.product if locked.lock else None,
            build=locked.lock.build if locked.lock else None,
            block=locked.block.id if locked.block else None,
        )

    @property
    def answer(self) -> Answerer:
        locked = self.locked
        return answerer(self.engine, locked.owner, locked.lock, self.citable, locked.bed)

    def item_ref(self, item: str | None) -> str | None:
        """The item's reference, else the target's; with no target, the root's or the result's."""
        if self.locked.target is None and self.locked.lock:
            return short_ref(Scheme.TREE, self.locked.lock.root)
        if self.locked.target is None:
            return self.turn.result and short_ref(Scheme.RECORD, self.turn.result)
        ref, items = self.locked.target.source.ref, self.items
        return at_place(ref, items.selectors[items.index[item]]) if item in items.index else ref

    def session_of(self, caller: Caller) -> str | None:
        return caller.session or self.locked.session or caller.transport_session

    def _opened(self, bound: Bound) -> tuple[Source, Held]:
        return bound.source, self.engine.documents.held(bound.digest, bound.source.name, bound.key)


def knowledge_sources(engine: Engine, task: Task, lock: Lock | None) -> list[tuple[Source, Held]]:
    """A root never changes, so a run's record need not list its documents."""
    if lock is None:
        return []
    knowledge = engine.knowledge
    # The manuals come first: a run lists only so many of its sources at its start.
    apart = {each.producer for each in task.groups}
    documents = sorted(knowledge.documents(lock.root), key=lambda pair: pair[0] in apart)
    documents.insert(
        sum(name not in apart for name, _ in documents), ("", knowledge.open(lock.root))
    )
    return [
        (
            Source(
                ref=held.ref,
                document_id=held.digest[:SHORT_DIGEST],
                name=held.name,
                title=held.name,
                role=Role.EXPECTED,
                group=group_of(task, producer),
                origin=Origin.KNOWLEDGE,
            ),
            held,
        )
        for producer, held in documents
    ]
