"""The packs' versions, their defaults, and rulings."""

import tempfile
from functools import partial
from pathlib import Path, PureWindowsPath

from circle_hub_contracts import RequirementKind

from ...wording import MESSAGES
from ..fields import text_pairs
from ..visit import Visit
from .notices import done
from .sections import AdminPage


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    versions = hub.pack_admin.list_packs(caller)
    configurable = (str(v["name"]) for v in versions if v["active"] and v["kind"] != "system")
    return {
        "versions": versions,
        "on_pack": partial(hub.dependents.of_pack, caller),
        "refused": hub.pack_admin.refused_installs(caller),
        "users": hub.people.list_users(caller),
        "defaults": [hub.pack_admin.configure(caller, name, {}) for name in configurable],
        "judgments": [
            f"{offer.name} {each.id}"
            for offer in hub.offers.of(caller.user)
            for each in offer.task.requirements
            if each.kind is RequirementKind.JUDGMENT
        ],
    }


def _install(visit: Visit) -> object:
    """Install a wheel. Other sources would let a browser run build code outside the sandbox."""
    name, data = next(iter(visit.files("wheel")), ("", b""))
    name = "".join(filter(str.isprintable, PureWindowsPath(name).name))
    if not name.lower().endswith(".whl"):
        raise MESSAGES.error("wheel_not_chosen")
    with tempfile.TemporaryDirectory(prefix="circle-hub-wheel-") as folder:
        wheel = Path(folder, f"{name[:-4][:60] or '_'}.whl")
        wheel.write_bytes(data)
        owner = visit.sent("owner") or None
        installed = visit.hub.pack_admin.install(visit.caller, str(wheel), owner=owner)
    return done(visit, "active", **installed)


def _activate(visit: Visit) -> object:
    name, version = visit.sent("name"), visit.sent("version")
    return done(visit, "active", **visit.hub.pack_admin.activate(visit.caller, name, version))


def _remove(visit: Visit) -> object:
    name, version = visit.sent("name"), visit.sent("version")
    visit.hub.pack_admin.remove(visit.caller, name, version)
    return done(visit, "removed", name=f"{name} {version}")


def _configure(visit: Visit) -> object:
    if not (texts := text_pairs(visit.sent("settings"))):
        raise MESSAGES.error("settings_not_given")
    return visit.hub.pack_admin.configure_typed(visit.caller, visit.sent("name"), texts)


def _rule(visit: Visit) -> object:
    task, _, requirement = visit.sent("judgment").partition(" ")
    value, reason = visit.sent("value").strip(), visit.sent("reason")
    return visit.hub.rulings.add(visit.caller, task, requirement, value, reason)


SECTION = AdminPage(
    _shown,
    {
        "install": _install,
        "activate": _activate,
        "remove": _remove,
        "configure": _configure,
        "rule": _rule,
    },
)
