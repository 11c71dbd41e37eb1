"""The admin's pages. A section shows what the service lists, and hands its forms to the service."""

from starlette.responses import Response

from circle_hub_contracts import HubError

from ...wording import MESSAGES
from ..visit import Visit, go_to
from . import activity, backups, beds, builds, packs, people, systems
from .sections import Section

SECTIONS = {
    "people": people.SECTION,
    "packs": packs.SECTION,
    "systems": systems.SECTION,
    "beds": beds.SECTION,
    "knowledge": builds.SECTION,
    "backups": backups.SECTION,
    "activity": activity.SECTION,
}


def first_section(_: Visit) -> Response:
    return go_to(f"/admin/{next(iter(SECTIONS))}")


def section(visit: Visit, error: HubError | None = None, result: object = None) -> Response:
    name, shown = visit.part("section"), _section(visit).shown(visit)
    return visit.page(
        f"admin_{name}", error, sections=list(SECTIONS), section=name, result=result, **shown
    )


def act(visit: Visit) -> Response:
    found, name = _section(visit), visit.part("action")
    if name not in found.actions:
        raise MESSAGES.error("page_unknown")
    try:
        result = found.actions[name](visit)
    except HubError as error:
        return section(visit, error)
    if name in found.answering:
        return section(visit, result={name: result})
    return go_to(f"/admin/{visit.part('section')}", done=found.notices.get(name, "saved"))


def _section(visit: Visit) -> Section:
    if visit.part("section") not in SECTIONS:
        raise MESSAGES.error("page_unknown")
    return SECTIONS[visit.part("section")]
