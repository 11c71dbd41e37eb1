"""Admin actions on beds, their leases, and who may execute on them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from datetime import timedelta

from circle_hub_contracts import Identity, JsonObject, RecoverableError, Term

from ..connectors import hold_to_name
from ..devices import Bed, DeviceError, Lease, Station, authorizations, leases, settings_of_executor
from ..records import tables, timestamp
from ..runs import IS_UNFINISHED, Caller, Engine, opened, rows, settled
from ..wording import MESSAGES
from .actions import admin_action, hold_to_admin
from .resources import given_settings

_DURATION = re.compile(r"([1-9]\d{0,4})\s*([mhd])", re.ASCII | re.IGNORECASE)
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


class BedStatus(Term):
    FREE = "free", "空闲", "free"
    HELD = "held", "被占用", "held"
    BLOCKED = "blocked", "已封锁", "blocked"


def list_beds(engine: Engine, caller: Caller) -> list[JsonObject]:
    hold_to_admin(caller)
    return [_described(engine, caller, bed) for bed in engine.lab.beds.all()]


def offered(engine: Engine, caller: Caller) -> list[JsonObject]:
    """The beds as an agent sees them: with no address, and with its own authorization alone."""
    found: list[JsonObject] = []
    for bed in engine.lab.beds.all():
        with suppress(RecoverableError):
            wiring, classes = engine.lab.beds.wiring(bed), engine.lab.device(bed.product).classes
            own = _standing(engine, bed).get(caller.user.id)
            found.append(
                {
                    "bed": bed.name,
                    "product": bed.product,
                    "build": bed.build,
                    "status": _status(engine, _lease(engine, bed)).value,
                    "classes": {
                        c.id: c.title.to(caller.language) for c in classes if c.id in bed.classes
                    },
                    "authorized": [*own.classes] if own else [],
                    "guide": wiring.executor.guide,
                }
            )
    return found


def choices(engine: Engine, caller: Caller) -> JsonObject:
    """What a new bed can be made of."""
    hold_to_admin(caller)
    language, products = caller.language, (p for p in engine.packs.active() if p.manifest.product)
    return {
        "executors": {
            executor.name: {
                "title": executor.title.to(language),
                "settings": [
                    each.model_dump(mode="json") | {"title": each.title.to(language)}
                    for each in settings_of_executor(executor)
                ],
            }
            for _, executor in engine.lab.beds.executors()
        },
        "products": {
            pack.name: {each.id: each.title.to(language) for each in device.classes}
            for pack in products
            if pack.manifest.product and (device := pack.manifest.product.device)
        },
    }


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
    was = _lease(engine, bed).model_dump(mode="json", exclude_defaults=True)
    with admin_action(engine, caller, "bed.free", bed=name, was=was) as connection:
        leases.clear(connection, name)
    return _described(engine, caller, bed)


def remove_bed(engine: Engine, caller: Caller, name: str) -> JsonObject:
    hold_to_admin(caller)
    bed = engine.lab.bed(name)
    if (lease := _lease(engine, bed)).is_executing(lease.run, engine.store.clock()):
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


def conclude_abandoned(engine: Engine, *_: object) -> None:
    """An execution whose Hub died is concluded when it is looked at, or else by this job."""
    tasks = [
        f"{p.name}.{t.name}"
        for p in engine.packs.active()
        for t in p.manifest.tasks
        if t.repetition
    ]
    for row in rows(engine, IS_UNFINISHED, tables.runs.c.task.in_(tasks)):
        settled(opened(engine, row))


def _save(engine: Engine, caller: Caller, action: str, bed: Bed) -> JsonObject:
    station = _station(engine, bed)
    _hold_to_classes(station, bed.classes, [each.id for each in station.guard.classes])
    with admin_action(engine, caller, action, bed=bed.model_dump()) as connection:
        engine.lab.beds.put(connection, bed.name, bed)
    return _described(engine, caller, bed)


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


def _lease(engine: Engine, bed: Bed) -> Lease:
    with engine.store.read() as connection:
        return leases.read(connection, bed.name)


def _status(engine: Engine, lease: Lease) -> BedStatus:
    if lease.blocked_by(now := engine.store.clock()):
        return BedStatus.BLOCKED
    return BedStatus.HELD if lease.is_held(now) else BedStatus.FREE


def _standing(engine: Engine, bed: Bed) -> dict[str, authorizations.Authorization]:
    try:
        origin, now = engine.lab.beds.wiring(bed).origin, engine.store.clock()
    except RecoverableError:
        return {}
    found = authorizations.latest(engine.store, bed.name).items()
    return {user: given for user, (_, given) in found if given.stands(origin, now)}


def _described(engine: Engine, caller: Caller, bed: Bed) -> JsonObject:
    lease, now = _lease(engine, bed), engine.store.clock()
    names = engine.accounts.names()
    held = lease.model_dump(include={"lineage", "run", "until"}) | {
        "user": names.get(lease.user or "")
    }
    problem = lease.blocked_by(now) or lease.problem
    return bed.model_dump(mode="json") | {
        "secret": bed.secret,
        "status": _status(engine, lease).value,
        "lease": held if lease.is_held(now) else None,
        "problem": problem.to(caller.language) if problem else None,
        "authorizations": [
            given.model_dump(mode="json", exclude={"origin", "bed"}) | {"user": names[user]}
            for user, given in _standing(engine, bed).items()
        ],
    }
