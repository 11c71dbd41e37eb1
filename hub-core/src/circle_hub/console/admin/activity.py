"""Usage, the call log, and what admins have done."""

from ...admin import WINDOW, usage
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    calls = visit.hub.activity.latest_calls(visit.caller, visit.asked("q"))
    return {
        "calls": calls,
        "usage": usage(calls),
        "window": WINDOW,
        "page": visit.number("page", 1, 1),
        "actions": visit.hub.activity.latest_actions(visit.caller),
    }


SECTION = Section(_shown)
