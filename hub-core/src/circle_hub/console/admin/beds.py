"""Beds, their leases, and who may execute on them."""

from functools import partial
from typing import Any

from ...admin import Notice, revocations
from ...execution import BedStatus
from ..visit import Visit
from .forms import State, as_fields, settings_of, ticked
from .notices import done
from .secrets import enter_secret, secret_state
from .sections import AdminPage


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    return {
        "beds": hub.bed_list.list_beds(caller),
        "statuses": {status.value: status for status in BedStatus},
        "builds": hub.knowledge_admin.list_builds(caller, None),
        "users": [each["name"] for each in hub.people.list_users(caller) if not each["disabled"]],
        "secrets": hub.secret_admin.secret_uses(caller),
        "on_bed": partial(hub.dependents.of_bed, caller),
        **hub.bed_list.choices(caller),
    }


def _saved(visit: Visit, bed: Any) -> Notice:
    lacking = (each["message"] for each in bed["setup_problems"])
    return done(visit, "saved", [*revocations(bed), *lacking])


def _add(visit: Visit) -> Notice:
    name, executor = visit.sent("name").strip(), visit.sent("executor")
    product, build, classes = visit.sent("product"), visit.sent("build"), ticked(visit, "class")
    added = visit.hub.bed_admin.add_bed(
        visit.caller, name, executor, product, build, classes, settings_of(visit)
    )
    return _saved(visit, added)


def _change(visit: Visit) -> Notice:
    name, build, classes = visit.sent("name"), visit.sent("build"), ticked(visit, "class")
    changed = visit.hub.bed_admin.change_bed(visit.caller, name, build, classes, settings_of(visit))
    return _saved(visit, changed)


def _test(visit: Visit) -> Notice:
    name, pin = visit.sent("name"), bool(visit.sent("pin"))
    tried: Any = visit.hub.bed_admin.try_bed(visit.caller, name, pin)
    if tried["problem"]:
        return Notice(lines=(visit.worded(tried["problem"]["message"]),), tone="bad")
    names = ", ".join(tried["names"])
    return Notice(
        lines=(visit.say("ui_bed_answers", name=name, build=tried["build"], names=names),)
    )


def _remove(visit: Visit) -> Notice:
    visit.hub.bed_admin.remove_bed(visit.caller, visit.sent("name"))
    return done(visit, "removed", name=visit.sent("name"))


def _authorize(visit: Visit) -> object:
    user, bed, duration = visit.sent("user"), visit.sent("name"), visit.sent("for").strip()
    return visit.hub.bed_admin.authorize(
        visit.caller, user, bed, ticked(visit, "class"), duration, visit.sent("reason")
    )


def _settings(visit: Visit, name: str) -> State:
    bed = visit.hub.lab.bed(name)
    return {"build": bed.build, "class": [*bed.classes], **as_fields(bed.settings)}


def _address(visit: Visit, name: str) -> State:
    return {"address": visit.hub.lab.beds.origin(visit.hub.lab.bed(name))}


def _use(visit: Visit, name: str) -> State:
    """The bed's state for the form, so that "Free" can't end an execution that began later."""
    bed: Any = visit.hub.bed_list.described(visit.caller, visit.hub.lab.bed(name))
    return {"run": bed["lease"] and bed["lease"]["run"], "status": bed["status"]}


SECTION = AdminPage(
    _shown,
    {
        "add": _add,
        "change": _change,
        "test": _test,
        "free": lambda v: v.hub.bed_admin.free_bed(v.caller, v.sent("name")),
        "remove": _remove,
        "authorize": _authorize,
        "revoke": lambda v: v.hub.bed_admin.revoke(v.caller, v.sent("user"), v.sent("name")),
        "secret": enter_secret,
    },
    states={"change": _settings, "authorize": _address, "free": _use, "secret": secret_state},
)
