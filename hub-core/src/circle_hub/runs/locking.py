"""Fixing what a new run works on: a document, an earlier result, or an unfinished run's work."""

from collections.abc import Sequence
from dataclasses import dataclass

from circle_hub_contracts import (
    Block,
    Gap,
    HubError,
    Items,
    JsonObject,
    RecoverableError,
    RunContext,
    RunState,
    Source,
    TargetKind,
)

from ..knowledge import Lock
from ..records import digest_of, new_id
from ..references import Citable
from ..wording import MESSAGES
from .answers import answerer
from .coverage import NO_BEARING, covered, read_items, settings_beyond
from .evidence import as_target, bind_all, gaps
from .faults import Faults
from .footprints import bind_observed
from .grants import shared_with
from .judging import contributors
from .linking import bind_linked, refuse_linked_as_target
from .lookup import run_for
from .request import Asked, default_parameters
from .reuse import reuse
from .run import Run
from .schemas import with_defaults
from .sources import Original
from .stored import Bound, Coverage, Locked, PackPin
from .submitting import closed, counted_reading


@dataclass(frozen=True)
class Locker(Asked):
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
            return self._locked(self.parameters(), self.knowledge(), before=before)
        raise self.lacks("result_required" if kind is TargetKind.RESULT else "target_required")

    def _on_document(self, ref: str, before: Run | None) -> Locked:
        engine, offer = self.engine, self.offer
        parameters, lock, original = self._named(ref)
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
            block=self.block(reading.projection),
            projection=engine.shelf.put(reading.projection, reading.projection_json),
            linked=reading.projection.linked_ids,
            commands=reading.projection.commands,
        ).model_copy(
            update={"coverage": self._coverage(parameters, source, data, reading.projection.items)}
        )
        if before is None or not offer.task.needs_model:
            return locked
        return self._reusing(locked)

    def _coverage(
        self, parameters: JsonObject, source: Source, data: bytes, items: Items
    ) -> Coverage:
        offer, defaults = self.offer, default_parameters(self.engine, self.offer)
        if not (settings := settings_beyond(defaults, parameters)):
            return Coverage(default_items=len(items))
        # A parameter with no default has no other value to compare with.
        usual = parameters | defaults
        try:
            wanted = (
                items
                if not settings_beyond(usual, parameters)
                else read_items(
                    self.engine, self.caller.user.id, offer.pack, offer.task, usual, source, data
                )
            )
        except RecoverableError:
            return Coverage(settings=settings)
        left_out = len(wanted) - len(covered(wanted, items))
        return Coverage(settings=settings, default_items=len(wanted), left_out=left_out)

    def _named(self, ref: str) -> tuple[JsonObject, Lock | None, Original]:
        """If one of the three is wrong, the error also has the others' faults and the sources'."""
        faults, parameters = Faults(), with_defaults(self.offer.task.parameters_schema, {})
        with faults.noted("/parameters"):
            parameters = self.parameters()
        with faults.noted("/build"):
            lock = self.knowledge()
        with faults.noted("/target"):
            refuse_linked_as_target(self.engine, self.offer, ref)
            original = self.document(ref)
        if not faults:
            return parameters, lock, original
        with faults.noted("/sources"):
            context = RunContext(task=self.offer.task.name, parameters=parameters)
            bind_all(self.engine, self.caller, self.offer, context, self.request.sources)
        raise faults.error()

    def _on_result(self, ref: str) -> Locked:
        digest, earlier = self.result(ref)
        given = earlier.locked
        self.refuse_changes(
            given, "block", *(() if self.offer.task.on_bed else ("product", "build"))
        )
        # A linked defect that the author lacked is still lacking, unless the receiver brings it.
        brought = {each.group for each in self.request.sources}
        linked_groups = {each.id for each in self.offer.task.groups if each.linked} - brought
        locked = self._locked(
            self.parameters(),
            given.lock,
            before=earlier,
            target=given.target,
            inherited_sources=[b for b in given.sources if b.source.ref not in earlier.withheld],
            inherited_gaps=[gap for gap in given.gaps if gap.group in linked_groups],
            block=given.block,
            projection=given.projection,
        ).model_copy(
            update={
                "handed_over": digest,
                "family": given.family,
                "coverage": given.coverage,
                "waiver_of": given.waiver_of,
                "readers": self._others(given),
            }
        )
        return self._reusing(locked) if self.offer.task.reuses_clean_items else locked

    def _reusing(self, locked: Locked) -> Locked:
        inherited = self.engine.shelf.put(reuse(Run(self.engine, self.caller.user, locked)))
        return locked.model_copy(update={"inherited": inherited})

    def _continuing(self, before: Run) -> Locked:
        """It closes the earlier run, so a reader may only take up one that was handed off."""
        user = self.caller.user
        is_offered = before.state is RunState.HANDED_OFF and user.id in shared_with(before)
        if not (user.admin or user.id == before.locked.owner or is_offered):
            raise MESSAGES.error("not_yours_to_continue", "/predecessor", run=before.id)
        if before.row and before.row.successor:
            raise closed(before, "/predecessor")
        if before.is_executing:
            raise MESSAGES.error("execution_not_continued", "/predecessor", run=before.id)
        if before.locked.task != self.offer.name:
            raise MESSAGES.error("task_differs", "/task", task=before.locked.task)
        self.refuse_changes(before.locked, "block", "product", "build", "sources", "parameters")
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
        commands: Sequence[str] = (),
        inherited_gaps: Sequence[Gap] = (),
    ) -> Locked:
        pack, task, owner = self.offer.pack, self.offer.task, self.caller.user.id
        bed = None
        if task.on_bed:
            bed, lock = self.bed(parameters, before.locked if before else None)
            parameters = parameters | {"bed": bed}
        present = [each.source for each in filter(None, (target, *inherited_sources))]
        context = RunContext(task=task.name, parameters=parameters, sources=tuple(present))
        added = bind_all(self.engine, self.caller, self.offer, context, self.request.sources)
        context = context.model_copy(
            update={"sources": (*present, *(each.source for each in added))}
        )
        fetched, missing = bind_linked(self.engine, self.caller, self.offer, context, linked)
        observed = bind_observed(self.engine, self.caller.user, task, lock, commands)
        given, seen = {each.ref for each in present}, {each.digest for each in observed}
        added = [each for each in added if each.digest not in seen]
        added += [*fetched, *(each for each in observed if each.source.ref not in given)]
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
            bed=bed,
        )

    @property
    def _session(self) -> str | None:
        return self.caller.session or self.caller.transport_session

    def _others(self, earlier: Locked) -> tuple[str, ...]:
        """Who gave their work to another user can read what becomes of it."""
        return tuple(sorted({earlier.owner, *earlier.readers} - {self.caller.user.id}))
