"""The packs' versions, their defaults, and rulings."""

import tempfile
from pathlib import Path, PureWindowsPath

from circle_hub_contracts import RequirementKind

from ...service import offers, pack_admin, people, rulings
from ...wording import MESSAGES
from ..fields import json_pairs
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    versions = pack_admin.list_packs(engine, caller)
    configurable = (str(v["name"]) for v in versions if v["active"] and v["kind"] != "system")
    return {
        "versions": versions,
        "refused": pack_admin.refused_installs(engine, caller),
        "users": people.list_users(engine, caller),
        "defaults": [pack_admin.configure(engine, caller, name, {}) for name in configurable],
        "judgments": [
            f"{offer.name} {each.id}"
            for offer in offers(engine, caller.user)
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
        return pack_admin.install(visit.engine, visit.caller, str(wheel), owner=owner)


def _rule(visit: Visit) -> object:
    task, _, requirement = visit.sent("judgment").partition(" ")
    value, reason = visit.sent("value").strip(), visit.sent("reason")
    return rulings.add_ruling(visit.engine, visit.caller, task, requirement, value, reason)


SECTION = Section(
    _shown,
    {
        "install": _install,
        "activate": lambda v: pack_admin.activate(
            v.engine, v.caller, v.sent("name"), v.sent("version")
        ),
        "remove": lambda v: pack_admin.remove(
            v.engine, v.caller, v.sent("name"), v.sent("version")
        ),
        "configure": lambda v: pack_admin.configure(
            v.engine, v.caller, v.sent("name"), json_pairs(v.sent("settings"))
        ),
        "rule": _rule,
    },
)
