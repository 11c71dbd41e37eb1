"""The beds as admins and agents see them: their state, lease and authorizations."""

from contextlib import suppress

from circle_hub_contracts import JsonObject, Problem, RecoverableError, Term

from ..access import Caller, require_admin
from ..devices import Bed, Lab, Lease, authorizations, leases, settings_of_executor
from ..packs import Packs
from ..records import Accounts, Store
from ..wiring import wired
from ..wording import problem_json


class BedStatus(Term):
    FREE = "free", "空闲", "free"
    HELD = "held", "被占用", "held"
    BLOCKED = "blocked", "已封锁", "blocked"


@wired
class BedList:
    store: Store
    accounts: Accounts
    packs: Packs
    lab: Lab

    def list_beds(self, caller: Caller) -> list[JsonObject]:
        require_admin(caller)
        return [self.described(caller, bed) for bed in self.lab.beds.all()]

    def offered(self, caller: Caller) -> list[JsonObject]:
        """The beds as an agent sees them: no addresses, and only the caller's authorization."""
        found: list[JsonObject] = []
        for bed in self.lab.beds.all():
            with suppress(RecoverableError):
                wiring, classes = self.lab.beds.wiring(bed), self.lab.device(bed.product).classes
                own = self._standing(bed).get(caller.user.id)
                found.append(
                    {
                        "bed": bed.name,
                        "product": bed.product,
                        "build": bed.build,
                        "status": self._status(bed, leases.current(self.store, bed.name)).value,
                        "classes": {
                            c.id: c.title.to(caller.language)
                            for c in classes
                            if c.id in bed.classes
                        },
                        "authorized": [*own.classes] if own else [],
                        "guide": wiring.executor.guide,
                    }
                )
        return found

    def choices(self, caller: Caller) -> JsonObject:
        """What a new bed can be made of."""
        require_admin(caller)
        language, products = caller.language, (p for p in self.packs.active() if p.manifest.product)
        return {
            "executors": {
                executor.name: {
                    "title": executor.title.to(language),
                    "settings": [
                        each.model_dump(mode="json") | {"title": each.title.to(language)}
                        for each in settings_of_executor(executor)
                    ],
                }
                for _, executor in self.lab.beds.executors()
            },
            "products": {
                pack.name: {each.id: each.title.to(language) for each in device.classes}
                for pack in products
                if pack.manifest.product and (device := pack.manifest.product.device)
            },
        }

    def described(self, caller: Caller, bed: Bed) -> JsonObject:
        lease, now = leases.current(self.store, bed.name), self.store.clock()
        names = self.accounts.names()
        current = lease.model_dump(include={"lineage", "run", "until"}) | {
            "user": names.get(lease.user or "")
        }
        problem = lease.blocked_by(now) or self.lab.refusal(bed) or lease.problem
        return bed.model_dump(mode="json") | {
            "secret": bed.secret,
            "status": self._status(bed, lease).value,
            "lease": current if lease.is_held(now) else None,
            "problem": problem.to(caller.language) if problem else None,
            "setup_problems": [problem_json(p, caller.language) for p in self._setup_problems(bed)],
            "authorizations": [
                given.model_dump(mode="json", exclude={"origin", "bed"}) | {"user": names[user]}
                for user, given in self._standing(bed).items()
            ],
        }

    def _setup_problems(self, bed: Bed) -> tuple[Problem, ...]:
        try:
            self.lab.require_set_up(bed)
        except RecoverableError as error:
            return error.problems
        return ()

    def _status(self, bed: Bed, lease: Lease) -> BedStatus:
        if lease.blocked_by(now := self.store.clock()) or self.lab.refusal(bed):
            return BedStatus.BLOCKED
        return BedStatus.HELD if lease.is_held(now) else BedStatus.FREE

    def _standing(self, bed: Bed) -> dict[str, authorizations.Authorization]:
        try:
            origin, now = self.lab.beds.wiring(bed).origin, self.store.clock()
        except RecoverableError:
            return {}
        found = authorizations.latest(self.store, bed.name).items()
        return {user: given for user, (_, given) in found if given.stands(origin, now)}
