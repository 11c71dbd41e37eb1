"""The arguments of `start_run`, and the build or earlier result that they name."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import Field

from circle_hub_contracts import (
    RULES_PARAMETER,
    Block,
    HubError,
    JsonObject,
    Projection,
    RecoverableError,
    Reference,
    RunState,
    Scheme,
    Shape,
    Source,
)

from ... import knowledge
from ...access import Caller, Offer, Offers
from ...checks import rule_problems, with_rules_of
from ...evidence import Original, Originals, SourceRequest, file_name
from ...records import ShapeStore, Store, User
from ...wiring import wired
from ...wording import MESSAGES
from ..loading import Runs
from ..run import Run, RunSummary
from ..storage.query import RunFilter
from ..stored import RunInputs

if TYPE_CHECKING:
    from ...knowledge import Indexed, Knowledge, LockedBuild

_MOST_ID_PARTS = 4


class RunRequest(Shape):
    task: str
    target: str | None = None
    product: str | None = None
    build: str | None = None
    sources: tuple[SourceRequest, ...] = ()
    requirements: tuple[str, ...] | None = Field(default=None, exclude=True)
    """References that join `sources`, in the group that the task has for requirements."""
    parameters: JsonObject | None = None
    predecessor: str | None = None
    block: str | None = None
    client_key: str | None = None
    path: str | None = Field(default=None, exclude=True)
    """A digest of the target's file path. The next check of that path finds this run by it."""


@dataclass(frozen=True, slots=True)
class Start:
    """A request to start a run, with its caller and its task."""

    caller: Caller
    offer: Offer
    request: RunRequest
    unstored: Original | None = None
    """The file that the request's target names, if it is not uploaded yet."""

    @property
    def session(self) -> str | None:
        return self.caller.session or self.caller.transport_session

    def target_error(self, key: str) -> HubError:
        takes = ", ".join(self.offer.task.takes)
        return MESSAGES.error(key, "/target", task=self.offer.name, takes=takes)

    def with_requirements(self) -> Start:
        """Add `requirements` to the sources. A file given in both counts as requirements."""
        request, group = self.request, self.offer.task.requirements_group
        if not request.requirements:
            return self
        if group is None:
            raise MESSAGES.error("requirements_not_taken", "/requirements", task=self.offer.name)
        sources = (
            *(each for each in request.sources if each.ref not in request.requirements),
            *(SourceRequest(ref=ref, group=group) for ref in request.requirements),
        )
        return replace(self, request=request.model_copy(update={"sources": sources}))

    def block_of(self, projection: Projection) -> Block | None:
        wanted = self.request.block
        found = next((block for block in projection.blocks if block.id == wanted), None)
        if wanted and found is None:
            known = ", ".join(block.id for block in projection.blocks[:50])
            raise MESSAGES.error("block_unknown" if known else "no_blocks", "/block", known=known)
        return found


@wired
class RequestResolver:
    """Looks up what a request names, with its caller's rights."""

    store: Store
    shapes: ShapeStore
    knowledge: Knowledge
    offers: Offers
    originals: Originals
    runs: Runs

    def build(self, start: Start) -> LockedBuild | None:
        product, build, user = start.request.product, start.request.build, start.caller.user
        reads_index = start.offer.task.reads_index
        if not (reads_index or product or build):
            return None
        self.offers.require_knowledge(user, "/product")
        try:
            lock = (
                self.knowledge.lock_product(product)
                if reads_index and not build
                else self.knowledge.lock(product, build)
            )
        except RecoverableError as error:
            raise error.placed("/build" if build else "/product") from None
        return (
            lock.model_copy(update={"index": self._index_for(user, lock)}) if reads_index else lock
        )

    def document(self, start: Start, ref: str) -> Original:
        try:
            return start.unstored or self.originals.whole(start.caller, ref, "/target")
        except RecoverableError:
            if not start.offer.task.takes_item_id:
                raise
            # An item's id is its document's, a colon, and a key that may hold colons too.
            parts = ref.strip().split(":", _MOST_ID_PARTS)
            documents = [":".join(parts[:count]) for count in range(len(parts) - 1, 1, -1)]
            for document in (f"{Scheme.SOURCE}:{parts[0]}", *documents):
                with suppress(RecoverableError):
                    return self.originals.whole(start.caller, document, "/target")
            raise

    def result(self, start: Start, ref: str) -> Run:
        """The completed run whose result the task takes. A run's id stands for its result."""
        user = start.caller.user
        if ref.strip().startswith("run_"):
            run = self.runs.get(user, ref, "/target")
            digest = run.revision.result
        elif ref.strip().startswith(f"{Scheme.RECORD}:"):
            digest, run = self.runs.with_result(user, Reference.parse(ref).digest, "/target")
        else:
            raise start.target_error("result_required")
        if run.inputs.task not in start.offer.task.takes:
            raise start.target_error("result_required")
        if run.state is not RunState.COMPLETED or digest is None or digest != run.revision.result:
            raise MESSAGES.error("result_not_ready", "/target", run=run.id, state=run.state)
        return run

    def inheriting(self, start: Start, before: RunSummary) -> Start:
        """Fill in the sources, build and parameters that the request omits from the last round."""
        request, task, user = start.request, start.offer.task, start.caller.user
        lineage = RunFilter(
            lineage=before.inputs.lineage, tasks=[start.offer.name], own_or_shared=True
        )
        last = [*self.runs.find(user, lineage, limit=1), before][0].inputs
        if last.handed_over and (handed := self.runs.accepted(before, before.inputs.handed_over)):
            last = self.runs.recorded_inputs(handed.run)
        sources, listed = self._sources_of(start, last)
        taken = _requirements_and_build(start, last, listed)
        if "sources" not in request.model_fields_set:
            taken["sources"] = _requested(sources)
        if request.parameters is None:
            given, known = (
                last.coverage.settings if last.coverage else last.parameters,
                task.parameters_schema.get("properties"),
            )
            given = {k: v for k, v in given.items() if isinstance(known, dict) and k in known}
            if request.path and start.offer.pack.manifest.rule_fields:
                # They came from a circle-hub.toml, which would have given them again if it existed.
                given.pop(RULES_PARAMETER, None)
            taken["parameters"] = given
        return replace(start, request=request.model_copy(update=taken))

    def checking_like(self, start: Start, last: RunInputs, *, has_catalog: bool) -> Start | None:
        """Add the requirements and the catalog that `last` had and a fresh start lacks.

        None if it lacks neither.
        """
        sources, listed = self._sources_of(start, last)
        taken = _requirements_and_build(start, None if has_catalog else last, listed)
        if last.lock and last.lock.is_uploaded and not has_catalog:
            given = {each.ref for each in start.request.sources}
            suffixes = self.knowledge.uploaded.suffixes()
            files = [s for s in sources if s.name.lower().endswith(suffixes) and s.ref not in given]
            taken |= {"sources": (*start.request.sources, *_requested(files))} if files else {}
        request = start.request.model_copy(update=taken)
        return replace(start, request=request) if any(taken.values()) else None

    def _sources_of(self, start: Start, last: RunInputs) -> tuple[list[Source], tuple[str, ...]]:
        """The sources of a round that the caller may read, and apart, its lists of requirements."""
        task = start.offer.task
        groups = {None, *(each.id for each in task.groups if each.bears_on_items)}
        readable = self.originals.readable(start.caller.user, [s.digest for s in last.sources])
        kept = [s.source for s in last.sources if s.digest in readable and s.source.group in groups]
        listing = task.requirements_group
        listed = tuple(s.ref for s in kept if listing and s.group == listing)
        return [each for each in kept if each.ref not in listed], listed

    def refuse_changes(self, start: Start, given: RunInputs, *names: str) -> None:
        """Refuse a request that changes an inherited input. Repeating the same value is allowed."""
        request = start.request
        asked = self.build(start) if request.build else None
        bound = {each.source.ref for each in given.sources}
        differs = {
            "block": request.block and request.block != (given.block and given.block.id),
            "product": request.product and given.lock is None,
            "build": asked and asked.root != (given.lock and given.lock.root),
            "sources": any(each.ref not in bound for each in request.sources),
            "parameters": given.parameters != self._with_parameters(start, given.parameters),
        }
        if changed := [name for name in names if differs[name]]:
            raise HubError(
                *(MESSAGES.problem("inherited", f"/{name}", name=name) for name in changed)
            )

    @staticmethod
    def _with_parameters(start: Start, pinned: JsonObject) -> JsonObject:
        asked, manifest = start.request.parameters or {}, start.offer.pack.manifest
        if rule_problems(asked, pinned, manifest, ""):
            return pinned | asked
        return with_rules_of(pinned, asked, manifest)

    def _index_for(self, user: User, lock: LockedBuild) -> str:
        """The part of the product's index whose sources the user may read, as an object."""
        documents = knowledge.Index(self.store, lock.product).all()
        if not user.admin:
            names = self.originals.names(user)
            own = [d for d in documents if d.owner in (None, user.id)]
            others = (d for d in documents if d.owner not in (None, user.id) and d.digest in names)
            documents = [*(_renamed(d, names[d.digest or ""]) for d in others), *own]
        return self.shapes.put(
            knowledge.Snapshot(documents=tuple({d.id: d for d in documents}.values()))
        )


def _renamed(document: Indexed, name: str) -> Indexed:
    """Use the user's own name for the document. The uploader's name and folders are private."""
    has_own_title = document.title != file_name(document.name)
    return document.model_copy(
        update={"name": name, "title": document.title if has_own_title else name}
    )


def _requirements_and_build(
    start: Start, last: RunInputs | None, listed: tuple[str, ...]
) -> dict[str, object]:
    """Those that the request omits. Without them, what code found with them would look fixed."""
    request, task = start.request, start.offer.task
    taken: dict[str, object] = {}
    if request.requirements is None and all(
        each.group != task.requirements_group for each in request.sources if each.group
    ):
        taken["requirements"] = listed
    # An uploaded catalog is made again, from the sources of the new round.
    lock = last.lock if last and last.lock and not last.lock.is_uploaded else None
    if lock and not (request.product or request.build or task.on_bed or task.reads_index):
        taken |= {"product": lock.product, "build": lock.build}
    return taken


def _requested(sources: Iterable[Source]) -> tuple[SourceRequest, ...]:
    return tuple(SourceRequest(ref=each.ref, role=each.role, group=each.group) for each in sources)
