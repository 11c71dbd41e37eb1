"""Building a new run's inputs from a document, an earlier result, or an unfinished run."""

from contextlib import suppress
from dataclasses import replace
from heapq import nsmallest

from circle_hub_contracts import (
    JsonObject,
    Mode,
    Projection,
    RecoverableError,
    RunContext,
    RunState,
    TargetKind,
)

from ...checks import with_defaults
from ...documents import Documents
from ...evidence import Binder, BoundSource, ErrorList, Footprints, Original, Originals, as_target
from ...knowledge import LockedBuild
from ...packs import Parsed, extended_task
from ...records import ShapeStore, digest_of, new_id
from ...wiring import wired
from ...wording import MESSAGES
from ..driver import DriverFor, Setup
from ..grants import Grants
from ..loading import Runs
from ..next_revision import contributors
from ..run import Run, RunSummary
from ..storage.query import RunFilter
from ..stored import PackPin, RunInputs
from ..target import items_digest
from .reading import TargetReader, pins_of, settings_beyond
from .request import RequestResolver, Start
from .reuse import Reuse
from .rounds import Rounds

_SAMPLE = 8


@wired
class InputsBuilder:
    shapes: ShapeStore
    documents: Documents
    originals: Originals
    binder: Binder
    footprints: Footprints
    runs: Runs
    grants: Grants
    resolver: RequestResolver
    reader: TargetReader
    reuse: Reuse
    rounds: Rounds
    driver_for: DriverFor

    def build(self, start: Start) -> RunInputs:
        return replace(self, binder=self.binder.for_one_start())._build(start)

    def setup(self, start: Start) -> Setup:
        """What a first round would read its target with: parameters, build and requirements."""
        start = start.with_requirements()
        parameters = self.reader.parameters(start.offer, start.request.parameters)
        return self._setup(start, parameters, self.resolver.build(start))

    def _setup(self, start: Start, parameters: JsonObject, lock: LockedBuild | None) -> Setup:
        caller, offer, sources = start.caller, start.offer, start.request.sources
        context = RunContext(task=offer.task.name, parameters=parameters)
        listed = self.binder.requirements(caller, offer, context, sources)
        lock = lock or self.binder.catalog_among(caller, offer, sources)
        return Setup(parameters, lock, requirements=listed)

    def _build(self, start: Start) -> RunInputs:
        request, kind, before = start.request, start.offer.task.target, None
        if request.predecessor:
            before = self.runs.summary(start.caller.user, request.predecessor, "/predecessor")
        if request.target and kind is TargetKind.NONE:
            raise MESSAGES.error("target_not_taken", "/target", task=start.offer.name)
        if request.target and kind is TargetKind.RESULT:
            return self._on_result(start, self.resolver.result(start, request.target))
        if request.target:
            return self.rounds.continued(self._round(start, request.target, before))
        if before and before.state in (RunState.OPEN, RunState.HANDED_OFF):
            return self._continuing(start, self.runs.open(before))
        if kind is not TargetKind.NONE:
            raise start.target_error(
                "result_required" if kind is TargetKind.RESULT else "target_required"
            )
        setup = Setup(
            self.reader.parameters(start.offer, request.parameters), self.resolver.build(start)
        )
        return self._with_sources(start, self._bare(start, setup, before, None))

    def _round(self, start: Start, ref: str, before: RunSummary | None) -> Run:
        if before:
            return self._on_document(self.resolver.inheriting(start, before), ref, before)
        # Only the cases, once they are read, tell whether they were reviewed before.
        fresh = self._on_document(start, ref, None)
        last, has_catalog = self.rounds.last_review_of(fresh), fresh.inputs.lock is not None
        if fuller := last and self.resolver.checking_like(start, last, has_catalog=has_catalog):
            with suppress(RecoverableError):  # Its build or product may have been removed.
                return self._on_document(fuller, ref, None)
        return fresh

    def _on_document(self, start: Start, ref: str, before: RunSummary | None) -> Run:
        start, offer, user = start.with_requirements(), start.offer, start.caller.user
        setup, original = self._resolved(start, ref)
        source, data = as_target(offer.task, original.source), self.originals.data_of(original)
        keys: list[str] = []

        def store(parsed: Parsed) -> None:
            if original.data is not None:
                self.originals.upload(start.caller, source.name, data)
            keys.append(self.documents.keep(parsed))

        def meanwhile(folder: Parsed) -> None:
            store(folder)
            if before:
                self.rounds.load_ahead(before)

        read, extensions = self.reader.read_and_check(
            user, offer, setup, source, data, meanwhile=meanwhile
        )
        if not keys:  # Only a folder is stored while it is read.
            store(read)
        projection, title = read.projection, read.document.title.strip()[:200] or source.name
        target = BoundSource(
            source=source.model_copy(update={"title": title}),
            digest=original.digest,
            key=keys[0],
        )
        inputs = self._bare(start, setup, before, target).changed(
            extensions=extensions,
            definition=self.shapes.put(extended_task(offer.task, offer.extensions)),
            block=start.block_of(projection),
            content=items_digest(projection.items),
            sample=nsmallest(_SAMPLE, set(projection.items.digests)),
            path=start.request.path,
            projection=self.shapes.put(projection, read.projection_json),
            coverage=self.reader.coverage(
                user, offer, setup.parameters, source, data, projection.items
            ),
        )
        if inputs.block:
            siblings = RunFilter(lineage=inputs.lineage, family=inputs.family, tasks=[inputs.task])
            blocks = [row.id for row in self.runs.index.rows(user, siblings) if row.block]
            inputs = inputs.changed(first_block=min(blocks, default=None))
        return self.runs.new(user, self._with_sources(start, inputs, projection))

    def _resolved(self, start: Start, ref: str) -> tuple[Setup, Original]:
        """Resolve the parameters, build and target. One error lists all that is wrong with them."""
        offer, errors = start.offer, ErrorList()
        parameters = with_defaults(offer.task.parameters_schema, {})
        with errors.catching("/parameters"):
            parameters = self.reader.parameters(offer, start.request.parameters)
        with errors.catching("/build"):
            lock = self.resolver.build(start)
        with errors.catching("/target"):
            self.binder.trackers.refuse_as_target(offer.pack, ref)
            original = self.resolver.document(start, ref)
        if not errors:
            return self._setup(start, parameters, lock), original
        context = RunContext(task=offer.task.name, parameters=parameters)
        with errors.catching("/sources"):
            self.binder.requested(start.caller, offer, context, start.request.sources)
        raise errors.combined()

    def _on_result(self, start: Start, earlier: Run) -> RunInputs:
        given, task = earlier.inputs, start.offer.task
        self.resolver.refuse_changes(
            start, given, "block", *(() if task.on_bed else ("product", "build"))
        )
        # A linked defect that the author could not read stays a gap, unless this request adds it.
        lacking = {each.id for each in task.groups if each.linked}
        lacking -= {each.group for each in start.request.sources}
        setup = Setup(self.reader.parameters(start.offer, start.request.parameters), given.lock)
        inputs = self._bare(start, setup, earlier, given.target).changed(
            handed_over=earlier.revision.result,
            sources=[each for each in given.sources if each.source.ref not in earlier.withheld],
            gaps=[gap for gap in given.gaps if gap.group in lacking],
            readers=_others(start, given),
            extensions=given.extensions,
            **{
                name: getattr(given, name)
                for name in ("block", "projection", "coverage", "content", "family", "waiver_of")
            },
        )
        inputs = self._with_sources(start, inputs)
        if not task.reuses_clean_items:
            return inputs
        inherited = self.reuse.of_verification(self.runs.new(start.caller.user, inputs))
        return inputs.changed(inherited=self.shapes.put(inherited))

    def _continuing(self, start: Start, before: Run) -> RunInputs:
        """Continuing closes the earlier run, so a user it was shared with needs a handoff first."""
        user = start.caller.user
        is_offered = before.state is RunState.HANDED_OFF and user.id in self.grants.shared_with(
            before
        )
        if not (user.admin or user.id == before.inputs.owner or is_offered):
            raise MESSAGES.error("not_yours_to_continue", "/predecessor", run=before.id)
        if before.row and before.row.successor:
            raise before.closed_error("/predecessor")
        if before.is_executing:
            raise MESSAGES.error("execution_not_continued", "/predecessor", run=before.id)
        if before.inputs.task != start.offer.name:
            raise MESSAGES.error("task_differs", "/task", task=before.inputs.task)
        self.resolver.refuse_changes(
            start, before.inputs, "block", "product", "build", "sources", "parameters"
        )
        progress, reused = self.runs.progress(before), set(before.inherited.reused)
        # Items read after the last checkpoint have no saved judgment, so they are served again.
        saved = [each for each, _ in self.runs.revisions(before) if each.accepted][-1:]
        end = 0 if not saved else saved[0].resume[0] if saved[0].resume else len(before.items)
        read = [item for at, item in enumerate(before.items.ids[:end]) if at not in progress.unread]
        is_final = saved and saved[0].mode is Mode.FINAL
        inherited = before.inherited.changed(
            read=[i for i in dict.fromkeys([*before.inherited.read, *read]) if i not in reused],
            authors=contributors(before, progress),
            checkpoint=before.revision.result if is_final else before.revision.checkpoint,
        )
        return before.inputs.changed(
            run=new_id("run"),
            owner=user.id,
            session=start.session,
            readers=_others(start, before.inputs),
            predecessor=before.id,
            continues=True,
            inherited=self.shapes.put(inherited),
            rounds=before.revision.rounds_left,
        )

    def _bare(
        self, start: Start, setup: Setup, before: RunSummary | None, target: BoundSource | None
    ) -> RunInputs:
        """A new run with no source yet."""
        pack, task, owner, run = (
            start.offer.pack,
            start.offer.task,
            start.caller.user.id,
            new_id("run"),
        )
        asked = self.resolver.build(start) if task.on_bed and start.request.build else None
        setup = self.driver_for(start.offer.name, task).prepare(
            setup, asked, before.inputs if before else None
        )
        bearing, lock = settings_beyond({}, setup.parameters), setup.lock
        return RunInputs(
            run=run,
            task=start.offer.name,
            pack=PackPin(name=pack.name, version=pack.version, digest=pack.digest),
            definition=self.shapes.put(task),
            next_task=task.next_task,
            title=target.source.title if target else task.title.to(start.caller.language),
            owner=owner,
            session=start.session,
            waiver_of=owner,
            lineage=before.inputs.lineage if before else run,
            predecessor=before.id if before else None,
            target=target,
            lock=lock,
            parameters=setup.parameters,
            family=digest_of(
                [owner, target and target.digest, lock and lock.root, pack.digest, bearing]
                + [each.digest for each in pins_of(start.offer.extensions)]
                + [each.digest for each in setup.requirements]
            ),
            rounds=task.rounds,
            bed=setup.bed,
        )

    def _with_sources(
        self, start: Start, inputs: RunInputs, projection: Projection | None = None
    ) -> RunInputs:
        """Add the request's sources, and the defects and footprints that the target names."""
        caller, offer, task = start.caller, start.offer, start.offer.task
        present = tuple(each.source for each in filter(None, (inputs.target, *inputs.sources)))
        context = RunContext(task=task.name, parameters=inputs.parameters, sources=present)
        added = self.binder.requested(caller, offer, context, start.request.sources, inputs.lock)
        context = context.model_copy(
            update={"sources": (*present, *(each.source for each in added))}
        )
        fetched, missing = self.binder.linked(
            caller, offer, context, projection.linked_ids if projection else ()
        )
        observed = self.footprints.of_commands(
            caller.user, task, inputs.lock, projection.commands if projection else ()
        )
        given, seen = {each.ref for each in present}, {each.digest for each in observed}
        renewed = {each.source.document_id for each in fetched}
        added = [s for s in added if s.digest not in seen and s.source.document_id not in renewed]
        added += [*fetched, *(each for each in observed if each.source.ref not in given)]
        sources = [*present, *(each.source for each in added)]
        gaps = self.binder.gaps(task, sources, inputs.lock, [*inputs.gaps, *missing])
        unread = self.binder.unread_pages([*filter(None, [inputs.target]), *inputs.sources, *added])
        gaps += tuple(gap for gap in unread if gap not in gaps)
        # A run on a result keeps the author's extensions, and adds those that read its new sources.
        readers = pins_of(offer.extensions_reading([each.source.name for each in added]))
        pinned = {each.digest for each in inputs.extensions}
        extensions = (*inputs.extensions, *(each for each in readers if each.digest not in pinned))
        return inputs.changed(sources=(*inputs.sources, *added), gaps=gaps, extensions=extensions)


def _others(start: Start, earlier: RunInputs) -> tuple[str, ...]:
    """The earlier run's owner and readers, who may also read the run that builds on it."""
    return tuple(sorted({earlier.owner, *earlier.readers} - {start.caller.user.id}))
