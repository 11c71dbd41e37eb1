"""The defects and requirements that a target names, and the documents that name a defect."""

import re
from collections.abc import Sequence
from contextlib import suppress

from circle_hub_contracts import Code, Gap, Listed, RecoverableError, RunContext, System

from ..wording import MESSAGES
from .caller import Caller
from .engine import Engine
from .evidence import bind
from .offers import Offer
from .sources import whole_original
from .stored import Bound

_MOST_LINKED = 20
_MOST_CANDIDATES = 20


def bind_linked(
    engine: Engine, caller: Caller, offer: Offer, context: RunContext, linked: Sequence[str]
) -> tuple[list[Bound], list[Gap]]:
    """What can't be had stops nothing: it is a gap, and the cause is in the admin's log."""
    group = next((each for each in offer.task.groups if each.linked), None)
    systems = system_resources(engine) if group and linked else {}
    if group is None or not any(system.linked_kinds for system in systems.values()):
        return [], []
    present = {source.ref for source in context.sources}
    bound, missing = [], list(linked[_MOST_LINKED:])
    failing: set[str] = set()
    for named in linked[:_MOST_LINKED]:
        for external_id in candidate_ids(systems, named):
            resource = external_id.partition(":")[0]
            if resource in failing:
                continue
            try:
                found = whole_original(engine, caller, external_id, "/target")
                if found.source.ref not in present:
                    bound.append(bind(engine, offer, context, found, group.role, group.id))
                    present.add(found.source.ref)
                break
            except RecoverableError as error:
                # Only "no such id" may lead on to the next kind, whose numbers are its own.
                if not (error.reason or "").startswith(Code.READ_REFUSED):
                    failing.add(resource)
        else:
            missing.append(named)
    reason = MESSAGES.text("gap_linked", ids=", ".join(missing)[:500])
    return bound, [Gap(group=group.id, reason=reason)] if missing else []


def refuse_linked_as_target(engine: Engine, offer: Offer, target: str) -> None:
    """Where a defect is evidence, it is no target. The error offers the documents that name it."""
    name, kind, number = (*target.strip().split(":", 2), "", "")[:3]
    if not number or not any(g.linked for task in offer.pack.manifest.tasks for g in task.groups):
        return
    systems = system_resources(engine)
    if name not in systems or kind not in systems[name].linked_kinds:
        return
    carries = re.compile(rf"(?<!\d){re.escape(number.strip())}(?!\d)").search
    found = [
        f"{resource}:{each.id} ({each.title[:100]})"
        for resource, system in systems.items()
        for each in listed_documents(engine, resource, system)
        if carries(each.title)
    ]
    key = "defect_as_target" if found else "defect_has_no_document"
    shown = "; ".join(found[:_MOST_CANDIDATES])
    raise MESSAGES.error(key, "/target", id=target.strip()[:100], count=len(found), documents=shown)


def listed_documents(engine: Engine, resource: str, system: System) -> tuple[Listed, ...]:
    with suppress(RecoverableError):
        if system.index:
            return engine.connectors.fetch(f"{resource}:{system.index}").listed
    return ()


def candidate_ids(systems: dict[str, System], named: str) -> list[str]:
    """An id may be whole, or lack its resource, or its kind too."""
    first, _, rest = named.partition(":")
    if rest and first in systems:
        return [named] if rest.partition(":")[0] in systems[first].linked_kinds else []
    return [
        f"{resource}:{kind}:{rest or first}"
        for resource, system in systems.items()
        for kind in system.linked_kinds
        if not rest or kind == first
    ]


def system_resources(engine: Engine) -> dict[str, System]:
    resources = engine.connectors.resources
    found = ((each.name, resources.system_of(each)) for each in resources.all())
    return {name: system for name, system in found if system}
