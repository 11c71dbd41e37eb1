"""Resources and their health, variables, and secrets, whose values only ever go in."""

from ...service import resources
from ..visit import Visit
from .sections import Section

_SETTING = "setting."


def _shown(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    return {
        "resources": resources.list_resources(engine, caller),
        "statuses": {status.value: status for status in resources.ResourceStatus},
        "systems": {each["pack"]: each for each in resources.system_packs(engine, caller)},
        "variables": resources.list_variables(engine, caller),
        "secrets": resources.list_secrets(engine, caller),
        # A refused form comes back filled in, but never with what may be a password in clear.
        "typed": {name: value for name, value in _settings(visit).items() if name != "password"},
    }


def _settings(visit: Visit) -> dict[str, str]:
    names = (name for name in visit.form if name.startswith(_SETTING))
    return {name.removeprefix(_SETTING): visit.sent(name) for name in names}


def _enter_secret(visit: Visit) -> object:
    """For the resources whose settings name it now, as the form has shown."""
    values = {visit.sent("name"): visit.sent("value")}
    return resources.set_secrets(visit.engine, visit.caller, values)


SECTION = Section(
    _shown,
    {
        "add": lambda v: resources.add_resource(
            v.engine, v.caller, v.sent("name").strip(), v.sent("pack"), _settings(v)
        ),
        "change": lambda v: resources.change_resource(
            v.engine, v.caller, v.sent("name"), _settings(v)
        ),
        "test": lambda v: resources.try_resource(v.engine, v.caller, v.sent("name")),
        "resume": lambda v: resources.resume_resource(v.engine, v.caller, v.sent("name")),
        "remove": lambda v: resources.remove_resource(v.engine, v.caller, v.sent("name")),
        "set": lambda v: resources.set_variable(
            v.engine, v.caller, v.sent("name").strip(), v.sent("value")
        ),
        "unset": lambda v: resources.set_variable(v.engine, v.caller, v.sent("name"), None),
        "secret": _enter_secret,
    },
    answering=("test",),
)
