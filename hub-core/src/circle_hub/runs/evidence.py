"""Binding sources to a run: their roles, and the gaps that are left."""

from collections.abc import Sequence

from circle_hub_contracts import (
    CATALOG_CHECK,
    Gap,
    Role,
    RunContext,
    Shape,
    Source,
    Task,
    pointer,
)

from ..knowledge import Lock
from ..references import Held
from ..wording import MESSAGES
from .caller import Caller
from .engine import Engine
from .faults import Faults
from .offers import Offer
from .sources import Original, whole_original
from .stored import Bound


class Wanted(Shape):
    """One entry of `start_run`'s `sources`."""

    ref: str
    role: Role | None = None
    group: str | None = None


def as_target(task: Task, source: Source) -> Source:
    group = next((each.id for each in task.groups if each.role is Role.SUBJECT), None)
    return source.model_copy(update={"role": Role.SUBJECT, "group": group})


def bind_all(
    engine: Engine, caller: Caller, offer: Offer, context: RunContext, wanted: Sequence[Wanted]
) -> list[Bound]:
    """Every source that is not yet in the run. One error lists all that can't be bound."""
    bound: dict[str, Bound] = {}
    faults = Faults()
    present = {source.ref for source in context.sources}
    for number, each in enumerate(wanted):
        at = pointer("sources", number, "ref")
        with faults.noted(at):
            role = _role(offer.task, each, pointer("sources", number, "group"))
            found = whole_original(engine, caller, each.ref, at)
            if found.source.ref not in present and found.digest not in bound:
                bound[found.digest] = bind(engine, offer, context, found, role, each.group)
    if faults:
        raise faults.error()
    return list(bound.values())


def bind(
    engine: Engine,
    offer: Offer,
    context: RunContext,
    found: Original,
    role: Role,
    group: str | None,
) -> Bound:
    held = engine.documents.parse(found.digest, found.source.name, offer.pack)
    title = held.open().document.title or held.name
    source = found.source.model_copy(update={"title": title[:200], "role": role, "group": group})
    if role is Role.EXPECTED and (forced := _forced(engine, offer, context, source, held)):
        source = source.model_copy(update={"role": forced})
    return Bound(source=source, digest=found.digest, key=held.key)


def group_of(task: Task, producer: str | None) -> str | None:
    """Where a document of the locked build belongs."""
    own = (each.id for each in task.groups if producer and each.producer == producer)
    return next(own, next((each.id for each in task.groups if each.from_knowledge), None))


def gaps(
    engine: Engine, task: Task, sources: Sequence[Source], lock: Lock | None, known: Sequence[Gap]
) -> tuple[Gap, ...]:
    """`known` are gaps that have a reason of their own."""
    # A source that was forced into another role does not fill its group.
    filled = {(source.group, source.role) for source in sources}
    documents = engine.knowledge.documents(lock.root) if lock and task.groups else ()
    filled |= {(group_of(task, producer), Role.EXPECTED) for producer, _ in documents}
    found = list(known)
    for group in task.groups:
        if (group.id, group.role) not in filled and all(gap.group != group.id for gap in known):
            reason = MESSAGES.text("gap_no_source", group=group.title)
            if group.from_knowledge and lock:
                reason = MESSAGES.text("gap_no_documents", build=lock.build)
            found.append(Gap(group=group.id, reason=reason))
    if lock is None and any(each.check == CATALOG_CHECK for each in task.requirements):
        found.append(Gap(group="catalog", reason=MESSAGES.text("gap_no_build")))
    return tuple(found)


def _role(task: Task, wanted: Wanted, at: str) -> Role:
    """The group decides; a source with neither group nor role is a hint."""
    if wanted.group is None:
        return wanted.role or Role.HINT
    for group in task.groups:
        if group.id == wanted.group:
            # Only the Hub can say what an execution showed, and it binds that itself.
            return Role.HINT if group.observed else group.role
    known = ", ".join(group.id for group in task.groups if group.role is not Role.SUBJECT)
    raise MESSAGES.error("group_unknown", at, group=wanted.group[:80], known=known or "-")


def _forced(
    engine: Engine, offer: Offer, context: RunContext, source: Source, held: Held
) -> Role | None:
    arguments = {
        "run": lambda: context,
        "source": lambda: source,
        "document": lambda: held.open().document,
    }
    return engine.packs.call(offer.pack, "hub_force_role", Role, arguments)
