"""The beds as admins and agents see them: their state, lease and authorizations."""

from contextlib import suppress

from circle_hub_contracts import JsonObject, RecoverableError, Term

from ..devices import Bed, Lease, authorizations, leases, settings_of_executor
from ..runs import Caller, Engine
from .actions import hold_to_admin


class BedStatus(Term):
    FREE = "free", "空闲", "free"
    HELD = "held", "被占用", "held"
    BLOCKED = "blocked", "已封锁", "blocked"


def list_beds(engine: Engine, caller: Caller) -> list[JsonObject]:
    hold_to_admin(caller)
    return [described(engine, caller, bed) for bed in engine.lab.beds.all()]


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
                    "status": _status(engine, leases.current(engine.store, bed.name)).value,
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


def described(engine: Engine, caller: Caller, bed: Bed) -> JsonObject:
    lease, now = leases.current(engine.store, bed.name), engine.store.clock()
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
