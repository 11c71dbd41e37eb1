"""Resources and their health, variables, and secrets, whose values are never shown."""

from functools import partial
from typing import Any

from ...admin import Notice, ResourceStatus, revocations
from ..visit import Visit
from .forms import State, as_fields, settings_of
from .notices import done
from .secrets import enter_secret, secret_state
from .sections import AdminPage


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    return {
        "resources": hub.resource_admin.list_resources(caller),
        "statuses": {status.value: status for status in ResourceStatus},
        "systems": {each["pack"]: each for each in hub.resource_admin.system_packs(caller)},
        "variables": hub.resource_admin.list_variables(caller),
        "secrets": hub.secret_admin.secret_uses(caller),
        "on_resource": partial(hub.dependents.of_resource, caller),
        "on_variable": partial(hub.dependents.of_variable, caller),
    }


def _saved(visit: Visit, resource: Any) -> Notice:
    return done(visit, "saved", (each["message"] for each in resource["problems"]))


def _add(visit: Visit) -> Notice:
    name, pack = visit.sent("name").strip(), visit.sent("pack")
    admin = visit.hub.resource_admin
    return _saved(visit, admin.add_resource(visit.caller, name, pack, settings_of(visit)))


def _change(visit: Visit) -> Notice:
    admin = visit.hub.resource_admin
    return _saved(
        visit, admin.change_resource(visit.caller, visit.sent("name"), settings_of(visit))
    )


def _test(visit: Visit) -> Notice:
    tried = visit.hub.resource_admin.try_resource(visit.caller, visit.sent("name"))
    line = visit.say("ui_tested", name=tried["name"], status=ResourceStatus(str(tried["status"])))
    return Notice(lines=(line,), tone="bad" if tried["problems"] else "good")


def _remove(visit: Visit) -> Notice:
    visit.hub.resource_admin.remove_resource(visit.caller, visit.sent("name"))
    return done(visit, "removed", name=visit.sent("name"))


def _set(visit: Visit) -> Notice:
    admin, name = visit.hub.resource_admin, visit.sent("name").strip()
    before = {each["name"]: each["value"] for each in admin.list_variables(visit.caller)}.get(name)
    saved = admin.set_variable(visit.caller, name, visit.sent("value"))
    key = "saved" if before in (None, saved["value"]) else "replaced"
    return done(visit, key, revocations(saved), name=name, before=before)


def _unset(visit: Visit) -> Notice:
    removed = visit.hub.resource_admin.set_variable(visit.caller, visit.sent("name"), None)
    return done(visit, "removed", revocations(removed), name=visit.sent("name"))


def _settings(visit: Visit, name: str) -> State:
    return as_fields(visit.hub.connectors.resources.named(name).settings)


SECTION = AdminPage(
    _shown,
    {
        "add": _add,
        "change": _change,
        "test": _test,
        "resume": lambda v: _saved(
            v, v.hub.resource_admin.resume_resource(v.caller, v.sent("name"))
        ),
        "remove": _remove,
        "set": _set,
        "unset": _unset,
        "secret": enter_secret,
    },
    states={"change": _settings, "secret": secret_state},
)
