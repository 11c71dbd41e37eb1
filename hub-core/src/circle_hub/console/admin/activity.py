"""Usage, the call log, and what admins have done."""

from ...admin import WINDOW, usage
from ..visit import Visit
from .sections import AdminPage

_ACTIONS = 50


def _shown(visit: Visit) -> dict[str, object]:
    activity, words, page = visit.hub.activity, visit.asked("q"), visit.number("actions", 1, 1)
    calls = activity.latest_calls(visit.caller, words)
    actions = activity.actions(visit.caller, words, (page - 1) * _ACTIONS, _ACTIONS + 1)
    return {
        "calls": calls,
        "usage": usage(calls),
        "window": WINDOW,
        "page": visit.number("page", 1, 1),
        "actions": actions[:_ACTIONS],
        "actions_page": page,
        "has_older": len(actions) > _ACTIONS,
    }


SECTION = AdminPage(_shown)
