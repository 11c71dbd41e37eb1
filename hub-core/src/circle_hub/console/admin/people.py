"""Users, their packs and their tokens."""

from ...service import people
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    return {
        "users": people.list_users(visit.engine, visit.caller),
        "tokens": people.list_tokens(visit.engine, visit.caller)[::-1],
        "assignable": people.assignable(visit.engine),
    }


SECTION = Section(
    _shown,
    {
        "add": lambda v: people.add_user(
            v.engine, v.caller, v.sent("name").strip(), bool(v.sent("admin"))
        ),
        "assign": lambda v: people.assign(v.engine, v.caller, v.sent("name"), [v.sent("pack")]),
        "unassign": lambda v: people.assign(
            v.engine, v.caller, v.sent("name"), [v.sent("pack")], assigned=False
        ),
        "disable": lambda v: people.set_disabled(v.engine, v.caller, v.sent("name"), True),
        "enable": lambda v: people.set_disabled(v.engine, v.caller, v.sent("name"), False),
        "token": lambda v: people.create_token(v.engine, v.caller, v.sent("name")),
        "revoke": lambda v: people.revoke_token(v.engine, v.caller, v.sent("token")),
    },
    answering=("token",),
)
