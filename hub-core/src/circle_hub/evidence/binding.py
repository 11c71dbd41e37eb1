"""Binding sources to a run: their roles, and the evidence that is still missing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from circle_hub_contracts import (
    CATALOG_CHECK,
    SHORT_DIGEST,
    Code,
    Gap,
    HubError,
    Origin,
    RecoverableError,
    Role,
    RunContext,
    Shape,
    Source,
    Task,
    pointer,
)

from ..access import Caller, Offer
from ..documents import Documents
from ..packs import Packs
from ..references import DocumentHandle
from ..wiring import wired
from ..wording import MESSAGES
from .error_list import ErrorList
from .originals import BoundSource, Original, Originals
from .trackers import Trackers, candidate_ids

if TYPE_CHECKING:
    from ..knowledge import Knowledge, LockedBuild

_MOST_LINKED = 20


class SourceRequest(Shape):
    """One entry of `start_run`'s `sources`."""

    ref: str
    role: Role | None = None
    group: str | None = None


def as_target(task: Task, source: Source) -> Source:
    group = next((each.id for each in task.groups if each.role is Role.SUBJECT), None)
    return source.model_copy(update={"role": Role.SUBJECT, "group": group})


@wired
class Binder:
    packs: Packs
    documents: Documents
    knowledge: Knowledge
    originals: Originals
    trackers: Trackers
    _found: dict[str, Original | RecoverableError] | None = None

    def for_one_start(self) -> Binder:
        """A binder that fetches each external id once, however often it is looked at."""
        return replace(self, _found={})

    def requested(
        self,
        caller: Caller,
        offer: Offer,
        context: RunContext,
        wanted: Sequence[SourceRequest],
        lock: LockedBuild | None = None,
    ) -> list[BoundSource]:
        """Every source that is not yet in the run. One error lists all that can't be bound."""
        bound: dict[str, BoundSource] = {}
        errors, present = ErrorList(), {source.ref for source in context.sources}
        for number, each in enumerate(wanted):
            at = pointer("sources", number, "ref")
            with errors.catching(at):
                role = _role(offer.task, each, pointer("sources", number, "group"))
                found = self._original(caller, each.ref, at)
                if found.source.ref not in present and found.digest not in bound:
                    is_catalog = lock is not None and found.digest in lock.sources
                    bound[found.digest] = self._bind(
                        offer, context, found, role, each.group, is_catalog
                    )
        if errors:
            raise errors.combined()
        return list(bound.values())

    def requirements(
        self, caller: Caller, offer: Offer, context: RunContext, wanted: Sequence[SourceRequest]
    ) -> tuple[BoundSource, ...]:
        """Bind the requirement sources, which the pack needs before it reads the target."""
        group = offer.task.requirements_group
        listing = [each for each in wanted if group and each.group == group]
        try:
            return tuple(self.requested(caller, offer, context, listing))
        except RecoverableError:
            # Raises with each error at its right index.
            self.requested(caller, offer, context, wanted)
            raise

    def linked(
        self, caller: Caller, offer: Offer, context: RunContext, ids: Sequence[str]
    ) -> tuple[list[BoundSource], list[Gap]]:
        """The defects and requirements that the target names. One that can't be read is a gap."""
        group = next((each for each in offer.task.groups if each.linked), None)
        systems = self.trackers.systems() if group and ids else {}
        if group is None or not any(system.linked_kinds for system in systems.values()):
            return [], []
        present = {source.ref for source in context.sources}
        bound, missing = [], list(ids[_MOST_LINKED:])
        failing: set[str] = set()
        for named in ids[:_MOST_LINKED]:
            for external_id in candidate_ids(systems, named):
                resource = external_id.partition(":")[0]
                if resource in failing:
                    continue
                try:
                    found = self._original(caller, external_id, "/target")
                    if found.source.ref not in present:
                        bound.append(self._bind(offer, context, found, group.role, group.id))
                        present.add(found.source.ref)
                    break
                except RecoverableError as error:
                    # After any error but "no such id", skip the resource: another kind may have the
                    # same number.
                    if not (error.reason or "").startswith(Code.READ_REFUSED):
                        failing.add(resource)
            else:
                missing.append(named)
        reason = MESSAGES.text("gap_linked", ids=", ".join(missing)[:500])
        return bound, [Gap(group=group.id, reason=reason)] if missing else []

    def catalog_among(
        self, caller: Caller, offer: Offer, wanted: Sequence[SourceRequest]
    ) -> LockedBuild | None:
        """Make a build from a catalog among the sources. Sources given as hints are ignored."""
        suffixes, files = self.knowledge.uploaded.suffixes() if wanted else (), []
        for each in wanted if suffixes else ():
            # Bad sources are reported later, all together, when the sources are bound.
            with suppress(RecoverableError):
                is_meant = each.role or each.group
                if not is_meant or _role(offer.task, each, "") is not Role.HINT:
                    found = self._original(caller, each.ref, "/sources")
                    if (name := found.source.name).lower().endswith(suffixes):
                        self._refuse_if_too_large(offer, found)
                    files.append((name, found.digest))
        try:
            return self.knowledge.uploaded.lock(caller.user.id, files) if files else None
        except RecoverableError as error:
            raise error.placed("/sources") from None

    def _original(self, caller: Caller, ref: str, at: str) -> Original:
        found = {} if self._found is None else self._found
        if ref not in found:
            try:
                found[ref] = self.originals.whole(caller, ref, at)
            except RecoverableError as error:
                found[ref] = error
        if isinstance(known := found[ref], RecoverableError):
            problems = (each.model_copy(update={"at": at}) for each in known.problems)
            raise HubError(*problems, reason=known.reason)
        return known

    def _refuse_if_too_large(self, offer: Offer, found: Original) -> None:
        """Refuse an oversized source now, before the much slower work of making a catalog."""
        try:
            self.documents.parse(found.digest, found.source.name, offer.pack)
        except RecoverableError as error:
            if error.code == Code.LIMIT_EXCEEDED:
                raise

    def of_build(self, task: Task, lock: LockedBuild) -> list[tuple[Source, DocumentHandle]]:
        """The catalog and documents of a build. They never change, so a run need not list them."""
        # The manuals come first, because `start_run` lists only the first sources.
        apart = {each.producer for each in task.groups}
        documents = sorted(self.knowledge.documents(lock.root), key=lambda pair: pair[0] in apart)
        manuals = sum(name not in apart for name, _ in documents)
        documents.insert(manuals, ("", self.knowledge.open(lock.root)))
        return [
            (
                Source(
                    ref=handle.ref,
                    document_id=handle.digest[:SHORT_DIGEST],
                    name=handle.name,
                    title=handle.name,
                    role=Role.EXPECTED,
                    group=_group_of(task, producer),
                    origin=Origin.UPLOAD if lock.is_uploaded else Origin.KNOWLEDGE,
                ),
                handle,
            )
            for producer, handle in documents
        ]

    def gaps(
        self, task: Task, sources: Sequence[Source], lock: LockedBuild | None, known: Sequence[Gap]
    ) -> tuple[Gap, ...]:
        """The evidence that is missing. `known` are gaps that already have a reason."""
        # A source that was forced into another role does not fill its group.
        filled = {(source.group, source.role) for source in sources}
        documents = self.knowledge.documents(lock.root) if lock and task.groups else ()
        filled |= {(_group_of(task, producer), Role.EXPECTED) for producer, _ in documents}
        found = list(known)
        for group in (each for each in task.groups if not each.lists_requirements):
            if (group.id, group.role) not in filled and all(gap.group != group.id for gap in known):
                reason = MESSAGES.text("gap_no_source", group=group.title)
                if group.from_knowledge and lock:
                    reason = MESSAGES.text("gap_no_documents", build=lock.build)
                found.append(Gap(group=group.id, reason=reason))
        if lock is None and any(each.check == CATALOG_CHECK for each in task.requirements):
            found.append(Gap(group="catalog", reason=MESSAGES.text("gap_no_build")))
        return tuple(found)

    def unread_pages(self, sources: Sequence[BoundSource]) -> list[Gap]:
        """A gap for each document of which some pages could not be read."""
        found = []
        for each in sources:
            name = each.source.name
            # Opening every source again would slow down each run that follows another.
            if not name.strip().lower().endswith((".pdf", ".zip")):
                continue
            if not self.documents.has_unread_pages(each.key):
                continue
            whole = self.documents.handle(each.digest, name, each.key).open().document
            for part, document in (whole.members or {name: whole}).items():
                if pages := document.prose and document.prose.unread_pages:
                    listed = ", ".join(map(str, pages[:20])) + (", …" if pages[20:] else "")
                    reason = MESSAGES.text("gap_unread_pages", name=part[-200:], pages=listed)
                    found.append(Gap(group=each.source.group or "sources", reason=reason))
        return found[:20]

    def _bind(
        self,
        offer: Offer,
        context: RunContext,
        found: Original,
        role: Role,
        group: str | None,
        is_catalog: bool = False,
    ) -> BoundSource:
        name = found.source.name
        extensions = offer.extensions_reading([name])
        handle = self.documents.parse_extended(found.digest, name, offer.pack, extensions)
        document = handle.open().document
        title = (document.title or handle.name)[:200]
        source = found.source.model_copy(update={"title": title, "role": role, "group": group})
        if is_catalog:
            source = source.model_copy(update={"role": Role.EXPECTED})
        elif role is Role.EXPECTED:
            arguments = {
                "run": lambda: context,
                "source": lambda: source,
                "document": lambda: document,
            }
            if forced := self.packs.call(offer.pack, "hub_force_role", Role, arguments):
                source = source.model_copy(update={"role": forced})
        return BoundSource(source=source, digest=found.digest, key=handle.key)


def _group_of(task: Task, producer: str | None) -> str | None:
    """The group of a build's document."""
    own = (each.id for each in task.groups if producer and each.producer == producer)
    return next(own, next((each.id for each in task.groups if each.from_knowledge), None))


def _role(task: Task, wanted: SourceRequest, at: str) -> Role:
    """A source's role: its group's if it has a group, else the given one, else `hint`."""
    if wanted.group is None:
        return wanted.role or Role.HINT
    for group in task.groups:
        if group.id == wanted.group:
            # Only the Hub binds real execution output, so a caller's source here is just a hint.
            return Role.HINT if group.observed else group.role
    known = ", ".join(group.id for group in task.groups if group.role is not Role.SUBJECT)
    raise MESSAGES.error("group_unknown", at, group=wanted.group[:80], known=known or "-")
