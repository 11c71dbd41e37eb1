"""Beds, their leases, and who may execute on them."""

from ...service import bed_admin, beds, knowledge, people
from ..fields import settings_of, typed_settings
from ..visit import Visit
from .sections import Section
from .systems import enter_secret


def _shown(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    choices = beds.choices(engine, caller)
    return {
        "beds": beds.list_beds(engine, caller),
        "statuses": {status.value: status for status in beds.BedStatus},
        "builds": knowledge.list_builds(engine, caller, None),
        "users": [
            each["name"] for each in people.list_users(engine, caller) if not each["disabled"]
        ],
        "typed": typed_settings(visit),
        **choices,
    }


def _classes(visit: Visit) -> list[str]:
    return [each for each in visit.form.getlist("class") if isinstance(each, str)]


def _add(visit: Visit) -> object:
    name, executor = visit.sent("name").strip(), visit.sent("executor")
    product, build = visit.sent("product"), visit.sent("build")
    return bed_admin.add_bed(
        visit.engine,
        visit.caller,
        name,
        executor,
        product,
        build,
        _classes(visit),
        settings_of(visit),
    )


def _authorize(visit: Visit) -> object:
    """With no class ticked, it revokes."""
    user, bed, duration = visit.sent("user"), visit.sent("name"), visit.sent("for").strip()
    return bed_admin.authorize(
        visit.engine, visit.caller, user, bed, _classes(visit), duration, visit.sent("reason")
    )


SECTION = Section(
    _shown,
    {
        "add": _add,
        "change": lambda v: bed_admin.change_bed(
            v.engine, v.caller, v.sent("name"), v.sent("build"), _classes(v), settings_of(v)
        ),
        "test": lambda v: bed_admin.try_bed(
            v.engine, v.caller, v.sent("name"), bool(v.sent("pin"))
        ),
        "free": lambda v: bed_admin.free_bed(v.engine, v.caller, v.sent("name")),
        "remove": lambda v: bed_admin.remove_bed(v.engine, v.caller, v.sent("name")),
        "authorize": _authorize,
        "secret": enter_secret,
    },
    answering=("test",),
)
