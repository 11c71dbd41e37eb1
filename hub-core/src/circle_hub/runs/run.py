"""A run as it stood when it was looked up, with everything that it locked."""

from dataclasses import dataclass

from circle_hub_contracts import (
    SHORT_DIGEST,
    Claim,
    Fact,
    Items,
    Origin,
    Projection,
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
from ..references import Citable, Held
from .answers import answerer
from .caller import Caller
from .engine import Engine
from .evidence import group_of
from .index import RunRow
from .material import Material
from .stored import Assessment, Bound, Inherited, Judged, Locked, Turn
from .waivers import with_waivers

_NOTHING = Projection(items=Items())


@dataclass(frozen=True)
class Run:
    engine: Engine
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
        store, target = self.engine.store, self.locked.target
        facts, digest = self.material.facts, target.digest if target else ""
        return with_waivers(store, self.locked.waiver_of, facts, self.items, digest)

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
            return self.engine.shelf.body(Turn, self.row.latest)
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
        return self.engine.shelf.body(Judged, record) if record else None

    @property
    def handed_over(self) -> Judged | None:
        return self.judged(self.locked.handed_over)

    @property
    def handed_claims(self) -> tuple[Claim, ...]:
        return self.handed_over.claims if self.handed_over else ()

    @cached_property
    def evidence(self) -> list[tuple[Source, Held]]:
        """The target, the root's documents, then the other sources; each document once."""
        target = self.locked.target
        pairs = [
            *(self._opened(bound) for bound in ([target] if target else [])),
            *knowledge_sources(self.engine, self.task, self.locked.lock),
            *(self._opened(bound) for bound in (*self.locked.sources, *self.turn.made)),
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
