"""Admin actions on beds, their leases, and who may execute on them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import timedelta

from circle_hub_contracts import Identity, JsonObject

from ..connectors import hold_to_name
from ..devices import Bed, DeviceError, Station, authorizations, leases
from ..records import timestamp
from ..runs import Caller, Engine
from ..wording import MESSAGES
from .actions import admin_action, hold_to_admin
from .beds import described
from .resources import given_settings

_DURATION = re.compile(r"([1-9]\d{0,4})\s*([mhd])", re.ASCII | re.IGNORECASE)
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


def add_bed(
    engine: Engine,
    caller: Caller,
    name: str,
    executor: str,
    product: str | None,
    build: str | None,
    classes: Sequence[str],
    settings: Mapping[str, str],
) -> JsonObject:
    hold_to_admin(caller)
    hold_to_name(name)
    if engine.lab.beds.get(name) or engine.connectors.resources.get(name):
        raise MESSAGES.error("bed_name_taken", name=name)
    pack, chosen = engine.lab.beds.executor(executor.strip().lower())
    lock = engine.knowledge.lock(product, build)
    bed = Bed(
        name=name,
        pack=pack.name,
        executor=chosen.name,
        product=lock.product,
        build=lock.build,
        classes=_listed(classes),
        settings=given_settings(settings),
    )
    return _save(engine, caller, "bed.add", bed)


def change_bed(
    engine: Engine,
    caller: Caller,
    name: str,
    build: str | None = None,
    classes: Sequence[str] = (),
    settings: Mapping[str, str] | None = None,
) -> JsonObject:
    """An empty value of a setting goes back to its default."""
    hold_to_admin(caller)
    bed = engine.lab.bed(name)
    changes = {
        "build": engine.knowledge.lock(bed.product, build).build if build else bed.build,
        "classes": _listed(classes) or bed.classes,
        "settings": given_settings({**bed.settings, **(settings or {})}),
    }
    return _save(engine, caller, "bed.set", bed.model_copy(update=changes))


def try_bed(engine: Engine, caller: Caller, name: str, pin: bool = False) -> JsonObject:
    """Send the probes, and nothing else. With `pin`, the device that answers becomes the bed's."""
    hold_to_admin(caller)
    lab, found, problem = engine.lab, Identity(), None
    station = _station(engine, lab.bed(name))
    with admin_action(engine, caller, "bed.test", bed=name, lines=list(station.probes)):
        for probe in station.probes:
            station.guard.clear(probe, is_probe=True)
    try:
        with closing(lab.connect(station)) as link:
            outputs = [link.exchange(link.encode(probe)).output.text for probe in station.probes]
        found = lab.identify(station, outputs)
        if pin and found.names:
            change_bed(engine, caller, name, settings={"identity": found.names[0]})
            station = _station(engine, lab.bed(name))
        lab.hold_to_identity(station, found)
    except DeviceError as error:
        problem = {"reason": error.reason.value, "message": error.detail.to(caller.language)}
    return {"name": name, **found.model_dump(mode="json"), "problem": problem and {**problem}}


def free_bed(engine: Engine, caller: Caller, name: str) -> JsonObject:
    """Lift a block, and end the lease: an execution under way sends nothing more."""
    hold_to_admin(caller)
    bed = engine.lab.bed(name)
    was = leases.current(engine.store, bed.name).model_dump(mode="json", exclude_defaults=True)
    with admin_action(engine, caller, "bed.free", bed=name, was=was) as connection:
        leases.clear(connection, name)
    return described(engine, caller, bed)


def remove_bed(engine: Engine, caller: Caller, name: str) -> JsonObject:
    hold_to_admin(caller)
    bed = engine.lab.bed(name)
    if (lease := leases.current(engine.store, bed.name)).is_executing(
        lease.run, engine.store.clock()
    ):
        raise MESSAGES.error("lease_held", bed=name, until=lease.until)
    earlier = authorizations.latest(engine.store, name).values()
    with admin_action(engine, caller, "bed.remove", bed=name) as connection:
        for _, given in earlier:  # A later bed of that name starts with none.
            revoked = given.model_copy(update={"classes": (), "by": caller.user.name})
            authorizations.record(engine.store, connection, revoked, caller.stamp(None))
        engine.lab.beds.put(connection, name, None)
        leases.clear(connection, name)
    return {"name": name, "removed": True}


def authorize(
    engine: Engine,
    caller: Caller,
    user_name: str,
    bed_name: str,
    classes: Sequence[str],
    duration: str | None = None,
    reason: str = "",
) -> JsonObject:
    """It replaces the user's earlier one for that bed. With no class, it only revokes that."""
    hold_to_admin(caller)
    user, bed, wanted = engine.accounts.named(user_name), engine.lab.bed(bed_name), _listed(classes)
    if wanted:
        _hold_to_classes(_station(engine, bed), wanted, bed.classes)
    given = authorizations.Authorization(
        user=user.id,
        bed=bed.name,
        origin=engine.lab.beds.wiring(bed).origin if wanted else "",
        classes=wanted,
        until=_after(engine, duration) if duration else None,
        by=caller.user.name,
        reason=reason.strip()[:1_000],
    )
    shown = given.model_dump(mode="json", exclude={"origin"}) | {"user": user.name}
    with admin_action(engine, caller, "bed.authorize", authorization=shown) as connection:
        authorizations.record(engine.store, connection, given, caller.stamp(None))
    return shown


def _save(engine: Engine, caller: Caller, action: str, bed: Bed) -> JsonObject:
    station = _station(engine, bed)
    _hold_to_classes(station, bed.classes, [each.id for each in station.guard.classes])
    with admin_action(engine, caller, action, bed=bed.model_dump()) as connection:
        engine.lab.beds.put(connection, bed.name, bed)
    return described(engine, caller, bed)


def _hold_to_classes(station: Station, wanted: Sequence[str], possible: Sequence[str]) -> None:
    """The probes are sent before any step, so nothing can run without their class."""
    if not wanted or not set(wanted) <= set(possible):
        given = ascii(", ".join(wanted)[:200])
        raise MESSAGES.error("classes_unknown", given=given, known=",".join(possible))
    for probe in station.probes:
        if (of := station.guard.class_of(probe)) is None or of.id not in wanted:
            raise MESSAGES.error("probe_class_missing", line=probe, of=of.id if of else "-")


def _station(engine: Engine, bed: Bed) -> Station:
    return engine.lab.station(bed, engine.knowledge.lock(bed.product, bed.build))


def _listed(classes: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,，;；、]+", " ".join(classes).lower())))


def _after(engine: Engine, duration: str) -> str:
    if not (found := _DURATION.fullmatch(duration.strip())):
        raise MESSAGES.error("duration_wrong", given=ascii(duration[:80]))
    return timestamp(engine.store.clock() + timedelta(**{_UNITS[found[2].lower()]: int(found[1])}))
