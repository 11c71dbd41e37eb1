"""The admin's pages. Each section shows lists from `admin`, and passes its forms to `admin`."""

import json
from functools import partial
from secrets import token_hex

from starlette.responses import Response

from circle_hub_contracts import HubError

from ...admin import Notice
from ...wording import MESSAGES
from ..visit import Visit, go_to
from . import activity, backups, beds, builds, packs, people, systems
from .forms import FormValues, seen_by
from .sections import AdminPage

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
    name, found = visit.part("section"), _section(visit)

    def draft(action: str, **naming: str) -> FormValues:
        """`naming` has the hidden fields that tell this form from the others of its action."""
        is_sent = error and visit.part("action") == action
        is_this = is_sent and all(visit.sent(key) == value for key, value in naming.items())
        return FormValues(visit if is_this else None)

    def seen(action: str, thing: str) -> str:
        return json.dumps(found.states[action](visit, thing)) if action in found.states else ""

    key = visit.asked("notice")
    return visit.page(
        f"admin_{name}",
        error,
        sections=list(SECTIONS),
        section=name,
        result=result,
        outcome=visit.hub.sessions.take_notice(visit.caller.user, key) if key else None,
        draft=draft,
        seen=seen,
        form_key=partial(token_hex, 16),
        **found.shown(visit),
    )


def act(visit: Visit) -> Response:
    found, name = _section(visit), visit.part("action")
    if name not in found.actions:
        raise MESSAGES.error("page_unknown")
    sessions, user = visit.hub.sessions, visit.caller.user
    try:
        sessions.spend_form(user, visit.sent("once"))
        seen, thing = seen_by(visit), visit.sent("name")
        if name in found.states and seen is not None and seen != found.states[name](visit, thing):
            raise MESSAGES.error("changed_meanwhile", name=thing)
        result = found.actions[name](visit)
    except HubError as error:
        return section(visit, error)
    if name in found.answering:
        return section(visit, result=result)
    notice = result if isinstance(result, Notice) else Notice(lines=(visit.say("ui_done_saved"),))
    return go_to(f"/admin/{visit.part('section')}", notice=sessions.keep_notice(user, notice))


def _section(visit: Visit) -> AdminPage:
    if visit.part("section") not in SECTIONS:
        raise MESSAGES.error("page_unknown")
    return SECTIONS[visit.part("section")]
