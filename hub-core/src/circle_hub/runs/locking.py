"""Fixing what a new run works on: a document, an earlier result, or an unfinished run's work."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from circle_hub_contracts import (
    Block,
    Code,
    Gap,
    HubError,
    JsonObject,
    Projection,
    Reference,
    RunContext,
    RunState,
    Scheme,
    Shape,
    TargetKind,
)

from ..knowledge import Lock
from ..records import digest_of, new_id, pointers
from ..references import Citable
from ..wording import MESSAGES
from .answers import answerer
from .caller import Caller, unavailable
from .engine import Engine
from .evidence import Wanted, as_target, bind_all, gaps
from .indexed import snapshot_for
from .judging import contributors
from .linking import bind_linked, refuse_linked_as_target
from .lookup import result_for, run_for
from .offers import Offer, may_read_knowledge
from .reuse import NO_BEARING, reuse
from .run import Run
from .schemas import violations_of, with_defaults
from .sources import Original, whole_original
from .stored import Bound, Locked, PackPin
from .submitting import closed, counted_reading

_MOST_ID_PARTS = 4


class Request(Shape):
    """The arguments of `start_run`."""

    task: str
    target: str | None = None
    product: str | None = None
    build: str | None = None
    sources: tuple[Wanted, ...] = ()
    parameters: JsonObject | None = None
    predecessor: str | None = None
    block: str | None = None
    client_key: str | None = None


def defaults_pointer(pack: str) -> str:
    """Where a team's defaults for a pack's parameters are kept."""
    return f"pack-defaults/{pack}"


@dataclass(frozen=True)
class Locker:
    engine: Engine
    caller: Caller
    offer: Offer
    request: Request

    def lock(self) -> Locked:
        request, kind = self.request, self.offer.task.target
        before = None
        if request.predecessor:
            before = run_for(self.engine, self.caller.user, request.predecessor, "/predecessor")
        if request.target and kind is TargetKind.NONE:
            raise MESSAGES.error("target_not_taken", "/target", task=self.offer.name)
        if request.target and kind is TargetKind.RESULT:
            return self._on_result(request.target)
        if request.target:
            return self._on_document(request.target, before)
        if before and (before.state in (RunState.OPEN, RunState.HANDED_OFF)):
            return self._continuing(before)
        if kind is TargetKind.NONE:
            return self._locked(self._parameters(), self._knowledge(), before=before)
        key = "result_required" if kind is TargetKind.RESULT else "target_required"
        raise MESSAGES.error(key, "/target", task=self.offer.name, takes=self._takes)

    def _on_document(self, ref: str, before: Run | None) -> Locked:
        engine, offer = self.engine, self.offer
        parameters, lock = self._parameters(), self._knowledge()
        refuse_linked_as_target(engine, offer, ref)
        original = self._original(ref)
        source = as_target(offer.task, original.source)
        context = RunContext(
            task=offer.task.name,
            parameters=parameters,
            target=source,
            product=lock.product if lock else None,
            build=lock.build if lock else None,
        )
        data = engine.store.objects.get(original.digest)
        try:
            reading = engine.packs.read(
                offer.pack,
                context,
                data,
                answerer(engine, self.caller.user.id, lock, lambda: Citable([])),
            )
        except HubError as error:
            raise error.placed("/target") from None
        title = reading.document.title.strip()[:200] or source.name
        locked = self._locked(
            parameters,
            lock,
            before=before,
            target=Bound(
                source=source.model_copy(update={"title": title}),
                digest=original.digest,
                key=engine.documents.keep(reading),
            ),
            block=self._block(reading.projection),
            projection=engine.shelf.put(reading.projection, reading.projection_json),
            linked=reading.projection.linked_ids,
        )
        if before is None or not offer.task.needs_model:
            return locked
        return self._reusing(locked)

    def _original(self, ref: str) -> Original:
        try:
            return whole_original(self.engine, self.caller, ref, "/target")
        except HubError:
            if not self.offer.task.takes_item_id:
                raise
            # An item's id is its document's, a colon, and a key that may hold colons too.
            parts = ref.strip().split(":", _MOST_ID_PARTS)
            documents = [":".join(parts[:count]) for count in range(len(parts) - 1, 1, -1)]
            for document in (f"{Scheme.SOURCE}:{parts[0]}", *documents):
                with suppress(HubError):
                    return whole_original(self.engine, self.caller, document, "/target")
            raise

    def _on_result(self, ref: str) -> Locked:
        digest, earlier = self._result(ref)
        given = earlier.locked
        if given.task not in self.offer.task.takes:
            raise MESSAGES.error(
                "result_required", "/target", task=self.offer.name, takes=self._takes
            )
        if earlier.state is not RunState.COMPLETED or digest != earlier.turn.result:
            raise MESSAGES.error("result_not_ready", "/target", run=earlier.id, state=earlier.state)
        self._refuse_changes(given, "block", "product", "build")
        assert digest is not None
        # A linked defect that the author lacked is still lacking, unless the receiver brings it.
        brought = {each.group for each in self.request.sources}
        linked_groups = {each.id for each in self.offer.task.groups if each.linked} - brought
        locked = self._locked(
            self._parameters(),
            given.lock,
            before=earlier,
            target=given.target,
            inherited_sources=given.sources,
            inherited_gaps=[gap for gap in given.gaps if gap.group in linked_groups],
            block=given.block,
            projection=given.projection,
        ).model_copy(
            update={
                "handed_over": digest,
                "family": given.family,
                "waiver_of": given.waiver_of,
                "readers": self._others(given),
            }
        )
        return self._reusing(locked) if self.offer.task.reuses_clean_items else locked

    def _reusing(self, locked: Locked) -> Locked:
        inherited = self.engine.shelf.put(reuse(Run(self.engine, locked)))
        return locked.model_copy(update={"inherited": inherited})

    def _result(self, ref: str) -> tuple[str | None, Run]:
        """A run's id stands for its result."""
        if ref.strip().startswith("run_"):
            run = run_for(self.engine, self.caller.user, ref, "/target")
            return run.turn.result, run
        if not ref.strip().startswith(f"{Scheme.RECORD}:"):
            raise MESSAGES.error(
                "result_required", "/target", task=self.offer.name, takes=self._takes
            )
        prefix = Reference.parse(ref).digest
        record, run = result_for(self.engine, self.caller.user, prefix, "/target")
        return record.digest, run

    def _continuing(self, before: Run) -> Locked:
        if before.row and before.row.successor:
            raise closed(before, "/predecessor")
        if before.locked.task != self.offer.name:
            raise MESSAGES.error("task_differs", "/task", task=before.locked.task)
        self._refuse_changes(before.locked, "block", "product", "build", "sources", "parameters")
        reading = counted_reading(before)
        reused = set(before.inherited.reused)
        read = (item for at, item in enumerate(before.items.ids) if at not in reading.unread)
        inherited = before.inherited.model_copy(
            update={
                "read": tuple(item for item in read if item not in reused),
                "authors": contributors(before, reading),
                "checkpoint": before.turn.checkpoint or before.turn.result,
            }
        )
        return before.locked.model_copy(
            update={
                "run": new_id("run"),
                "owner": self.caller.user.id,
                "session": self._session,
                "readers": self._others(before.locked),
                "predecessor": before.id,
                "continues": True,
                "inherited": self.engine.shelf.put(inherited),
                "rounds": before.turn.rounds_left,
            }
        )

    def _locked(
        self,
        parameters: JsonObject,
        lock: Lock | None,
        *,
        before: Run | None,
        target: Bound | None = None,
        inherited_sources: Sequence[Bound] = (),
        block: Block | None = None,
        projection: str | None = None,
        linked: Sequence[str] = (),
        inherited_gaps: Sequence[Gap] = (),
    ) -> Locked:
        pack, task, owner = self.offer.pack, self.offer.task, self.caller.user.id
        present = [each.source for each in filter(None, (target, *inherited_sources))]
        context = RunContext(task=task.name, parameters=parameters, sources=tuple(present))
        added = bind_all(self.engine, self.caller, self.offer, context, self.request.sources)
        context = context.model_copy(
            update={"sources": (*present, *(each.source for each in added))}
        )
        fetched, missing = bind_linked(self.engine, self.caller, self.offer, context, linked)
        added += fetched
        bearing = {name: value for name, value in parameters.items() if name not in NO_BEARING}
        run = new_id("run")
        return Locked(
            run=run,
            task=self.offer.name,
            pack=PackPin(name=pack.name, version=pack.version, digest=pack.digest),
            definition=self.engine.shelf.put(task),
            next_task=task.next_task,
            title=target.source.title if target else task.title.to(self.caller.language),
            owner=owner,
            session=self._session,
            waiver_of=owner,
            lineage=before.locked.lineage if before else run,
            predecessor=before.id if before else None,
            target=target,
            sources=(*inherited_sources, *added),
            gaps=gaps(
                self.engine,
                task,
                [*present, *(each.source for each in added)],
                lock,
                [*inherited_gaps, *missing],
            ),
            lock=lock,
            parameters=parameters,
            projection=projection,
            block=block,
            family=digest_of(
                [owner, target and target.digest, lock and lock.root, pack.digest, bearing]
            ),
            rounds=task.rounds,
        )

    @property
    def _session(self) -> str | None:
        return self.caller.session or self.caller.transport_session

    @property
    def _takes(self) -> str:
        return ", ".join(self.offer.task.takes)

    def _others(self, earlier: Locked) -> tuple[str, ...]:
        """Who gave their work to another user can read what becomes of it."""
        return tuple(sorted({earlier.owner, *earlier.readers} - {self.caller.user.id}))

    def _parameters(self) -> JsonObject:
        schema = self.offer.task.parameters_schema or {"additionalProperties": False}
        with self.engine.store.read() as connection:
            saved = pointers.get(connection, defaults_pointer(self.offer.pack.name)) or {}
        fields = schema.get("properties")
        team = {k: v for k, v in saved.items() if isinstance(fields, dict) and k in fields}
        parameters = with_defaults(schema, team | (self.request.parameters or {}))
        if problems := violations_of(schema, parameters, Code.INVALID_ARGUMENT, "/parameters"):
            raise HubError(*problems)
        return parameters

    def _knowledge(self) -> Lock | None:
        product, build = self.request.product, self.request.build
        engine, reads_index = self.engine, self.offer.task.reads_index
        if reads_index and not may_read_knowledge(engine, self.caller.user):
            raise unavailable("no workflow pack is assigned", "/product")
        try:
            if reads_index and not build:
                lock = engine.knowledge.lock_product(product)
            elif product or build:
                lock = engine.knowledge.lock(product, build)
            else:
                return None
        except HubError as error:
            raise error.placed("/build" if build else "/product") from None
        if not reads_index:
            return lock
        index = engine.shelf.put(snapshot_for(engine, self.caller.user, lock.product))
        return lock.model_copy(update={"index": index})

    def _block(self, projection: Projection) -> Block | None:
        wanted = self.request.block
        found = next((block for block in projection.blocks if block.id == wanted), None)
        if wanted and found is None:
            known = ", ".join(block.id for block in projection.blocks[:50])
            raise MESSAGES.error("block_unknown" if known else "no_blocks", "/block", known=known)
        return found

    def _refuse_changes(self, given: Locked, *names: str) -> None:
        """What a run inherits may be named again, but not changed."""
        request = self.request
        asked = self._knowledge() if request.build else None
        bound = {each.source.ref for each in given.sources}
        differs = {
            "block": request.block and request.block != (given.block and given.block.id),
            "product": request.product and given.lock is None,
            "build": asked and asked.root != (given.lock and given.lock.root),
            "sources": any(each.ref not in bound for each in request.sources),
            "parameters": given.parameters | (request.parameters or {}) != given.parameters,
        }
        changed = [name for name in names if differs[name]]
        if changed:
            raise HubError(
                *(MESSAGES.problem("inherited", f"/{name}", name=name) for name in changed)
            )
