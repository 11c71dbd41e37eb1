"""Beds, their leases, and who may execute on them."""

from ...execution import BedStatus
from ..fields import settings_of, typed_settings
from ..visit import Visit
from .sections import Section
from .systems import enter_secret


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    choices = hub.bed_list.choices(caller)
    return {
        "beds": hub.bed_list.list_beds(caller),
        "statuses": {status.value: status for status in BedStatus},
        "builds": hub.knowledge_admin.list_builds(caller, None),
        "users": [each["name"] for each in hub.people.list_users(caller) if not each["disabled"]],
        "typed": typed_settings(visit),
        **choices,
    }


def _classes(visit: Visit) -> list[str]:
    return [each for each in visit.form.getlist("class") if isinstance(each, str)]


def _add(visit: Visit) -> object:
    name, executor = visit.sent("name").strip(), visit.sent("executor")
    product, build = visit.sent("product"), visit.sent("build")
    return visit.hub.bed_admin.add_bed(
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
    return visit.hub.bed_admin.authorize(
        visit.caller, user, bed, _classes(visit), duration, visit.sent("reason")
    )


SECTION = Section(
    _shown,
    {
        "add": _add,
        "change": lambda v: v.hub.bed_admin.change_bed(
            v.caller, v.sent("name"), v.sent("build"), _classes(v), settings_of(v)
        ),
        "test": lambda v: v.hub.bed_admin.try_bed(v.caller, v.sent("name"), bool(v.sent("pin"))),
        "free": lambda v: v.hub.bed_admin.free_bed(v.caller, v.sent("name")),
        "remove": lambda v: v.hub.bed_admin.remove_bed(v.caller, v.sent("name")),
        "authorize": _authorize,
        "secret": enter_secret,
    },
    answering=("test",),
)
