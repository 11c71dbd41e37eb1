"""Users, their packs and their tokens."""

from ...records import OPERATOR
from ..visit import Visit
from .sections import AdminPage


def _shown(visit: Visit) -> dict[str, object]:
    return {
        "users": visit.hub.people.list_users(visit.caller),
        "tokens": visit.hub.people.list_tokens(visit.caller)[::-1],
        "operator": OPERATOR,
        "assignable": visit.hub.people.assignable(),
    }


SECTION = AdminPage(
    _shown,
    {
        "add": lambda v: v.hub.people.add_user(
            v.caller, v.sent("name").strip(), bool(v.sent("admin"))
        ),
        "assign": lambda v: v.hub.people.assign(v.caller, v.sent("name"), [v.sent("pack")]),
        "unassign": lambda v: v.hub.people.assign(
            v.caller, v.sent("name"), [v.sent("pack")], assigned=False
        ),
        "disable": lambda v: v.hub.people.set_disabled(v.caller, v.sent("name"), True),
        "enable": lambda v: v.hub.people.set_disabled(v.caller, v.sent("name"), False),
        "token": lambda v: v.hub.people.create_token(v.caller, v.sent("name")),
        "revoke": lambda v: v.hub.people.revoke_token(v.caller, v.sent("token")),
    },
    answering=("token",),
)
