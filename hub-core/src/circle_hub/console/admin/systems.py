"""Resources and their health, variables, and secrets, whose values only ever go in."""

from ...admin import ResourceStatus
from ..fields import settings_of, typed_settings
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    return {
        "resources": hub.resource_admin.list_resources(caller),
        "statuses": {status.value: status for status in ResourceStatus},
        "systems": {each["pack"]: each for each in hub.resource_admin.system_packs(caller)},
        "variables": hub.resource_admin.list_variables(caller),
        "secrets": hub.resource_admin.list_secrets(caller),
        "typed": typed_settings(visit),
    }


def enter_secret(visit: Visit) -> object:
    """For the resources whose settings name it now, as the form has shown."""
    values = {visit.sent("name"): visit.sent("value")}
    return visit.hub.resource_admin.set_secrets(visit.caller, values)


SECTION = Section(
    _shown,
    {
        "add": lambda v: v.hub.resource_admin.add_resource(
            v.caller, v.sent("name").strip(), v.sent("pack"), settings_of(v)
        ),
        "change": lambda v: v.hub.resource_admin.change_resource(
            v.caller, v.sent("name"), settings_of(v)
        ),
        "test": lambda v: v.hub.resource_admin.try_resource(v.caller, v.sent("name")),
        "resume": lambda v: v.hub.resource_admin.resume_resource(v.caller, v.sent("name")),
        "remove": lambda v: v.hub.resource_admin.remove_resource(v.caller, v.sent("name")),
        "set": lambda v: v.hub.resource_admin.set_variable(
            v.caller, v.sent("name").strip(), v.sent("value")
        ),
        "unset": lambda v: v.hub.resource_admin.set_variable(v.caller, v.sent("name"), None),
        "secret": enter_secret,
    },
    answering=("test",),
)
