"""Usage, the call log, and what admins have done."""

from ...service import activity
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    calls = activity.latest_calls(visit.engine, visit.caller, visit.asked("q"))
    return {
        "calls": calls,
        "usage": activity.usage(calls),
        "window": activity.WINDOW,
        "page": visit.number("page", 1, 1),
        "actions": activity.latest_actions(visit.engine, visit.caller),
    }


SECTION = Section(_shown)
