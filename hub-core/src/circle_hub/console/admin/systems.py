"""Resources and their health, variables, and secrets, whose values only ever go in."""

from ...service import resources
from ..fields import settings_of, typed_settings
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    return {
        "resources": resources.list_resources(engine, caller),
        "statuses": {status.value: status for status in resources.ResourceStatus},
        "systems": {each["pack"]: each for each in resources.system_packs(engine, caller)},
        "variables": resources.list_variables(engine, caller),
        "secrets": resources.list_secrets(engine, caller),
        "typed": typed_settings(visit),
    }


def enter_secret(visit: Visit) -> object:
    """For the resources whose settings name it now, as the form has shown."""
    values = {visit.sent("name"): visit.sent("value")}
    return resources.set_secrets(visit.engine, visit.caller, values)


SECTION = Section(
    _shown,
    {
        "add": lambda v: resources.add_resource(
            v.engine, v.caller, v.sent("name").strip(), v.sent("pack"), settings_of(v)
        ),
        "change": lambda v: resources.change_resource(
            v.engine, v.caller, v.sent("name"), settings_of(v)
        ),
        "test": lambda v: resources.try_resource(v.engine, v.caller, v.sent("name")),
        "resume": lambda v: resources.resume_resource(v.engine, v.caller, v.sent("name")),
        "remove": lambda v: resources.remove_resource(v.engine, v.caller, v.sent("name")),
        "set": lambda v: resources.set_variable(
            v.engine, v.caller, v.sent("name").strip(), v.sent("value")
        ),
        "unset": lambda v: resources.set_variable(v.engine, v.caller, v.sent("name"), None),
        "secret": enter_secret,
    },
    answering=("test",),
)
