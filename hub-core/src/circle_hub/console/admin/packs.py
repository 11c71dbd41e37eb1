"""The packs' versions, their defaults, and rulings."""

import tempfile
from pathlib import Path, PureWindowsPath

from circle_hub_contracts import RequirementKind

from ...wording import MESSAGES
from ..fields import json_pairs
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    versions = hub.pack_admin.list_packs(caller)
    configurable = (str(v["name"]) for v in versions if v["active"] and v["kind"] != "system")
    return {
        "versions": versions,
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
    """Only a wheel: any other source would run its build code unconfined, at a browser's word."""
    name, data = next(iter(visit.files("wheel")), ("", b""))
    name = PureWindowsPath(name).name
    if not (name.endswith(".whl") and name.isascii() and name.isprintable() and len(name) < 200):
        raise MESSAGES.error("wheel_not_chosen")
    with tempfile.TemporaryDirectory(prefix="circle-hub-wheel-") as folder:
        wheel = Path(folder, name)
        wheel.write_bytes(data)
        owner = visit.sent("owner") or None
        return visit.hub.pack_admin.install(visit.caller, str(wheel), owner=owner)


def _rule(visit: Visit) -> object:
    task, _, requirement = visit.sent("judgment").partition(" ")
    value, reason = visit.sent("value").strip(), visit.sent("reason")
    return visit.hub.rulings.add(visit.caller, task, requirement, value, reason)


SECTION = Section(
    _shown,
    {
        "install": _install,
        "activate": lambda v: v.hub.pack_admin.activate(
            v.caller, v.sent("name"), v.sent("version")
        ),
        "remove": lambda v: v.hub.pack_admin.remove(v.caller, v.sent("name"), v.sent("version")),
        "configure": lambda v: v.hub.pack_admin.configure(
            v.caller, v.sent("name"), json_pairs(v.sent("settings"))
        ),
        "rule": _rule,
    },
)
