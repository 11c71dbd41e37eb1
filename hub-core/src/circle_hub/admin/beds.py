"""Admin actions on beds, their leases, and who may execute on them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta

from circle_hub_contracts import Identity, JsonObject

from ..access import Audit, Caller, require_admin
from ..connectors import Connectors, require_valid_name
from ..devices import Bed, DeviceError, Lab, Station, authorizations, leases
from ..execution import BedList
from ..knowledge import Knowledge
from ..records import Accounts, Store, timestamp
from ..wording import MESSAGES
from .resources import given_settings

_DURATION = re.compile(r"([1-9]\d{0,4})\s*([mhd])", re.ASCII | re.IGNORECASE)
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


@dataclass(frozen=True)
class BedAdmin:
    store: Store
    accounts: Accounts
    knowledge: Knowledge
    connectors: Connectors
    lab: Lab
    audit: Audit
    bed_list: BedList

    def add_bed(
        self,
        caller: Caller,
        name: str,
        executor: str,
        product: str | None,
        build: str | None,
        classes: Sequence[str],
        settings: Mapping[str, str],
    ) -> JsonObject:
        require_admin(caller)
        require_valid_name(name)
        if self.lab.beds.get(name) or self.connectors.resources.get(name):
            raise MESSAGES.error("bed_name_taken", name=name)
        pack, chosen = self.lab.beds.executor(executor.strip().lower())
        lock = self.knowledge.lock(product, build)
        bed = Bed(
            name=name,
            pack=pack.name,
            executor=chosen.name,
            product=lock.product,
            build=lock.build,
            classes=_listed(classes),
            settings=given_settings(settings),
        )
        return self._save(caller, "bed.add", bed)

    def change_bed(
        self,
        caller: Caller,
        name: str,
        build: str | None = None,
        classes: Sequence[str] = (),
        settings: Mapping[str, str] | None = None,
    ) -> JsonObject:
        """An empty value of a setting goes back to its default."""
        require_admin(caller)
        bed = self.lab.bed(name)
        changes = {
            "build": self.knowledge.lock(bed.product, build).build if build else bed.build,
            "classes": _listed(classes) or bed.classes,
            "settings": given_settings({**bed.settings, **(settings or {})}),
        }
        return self._save(caller, "bed.set", bed.model_copy(update=changes))

    def try_bed(self, caller: Caller, name: str, pin: bool = False) -> JsonObject:
        """Send only the probes. With `pin`, the device that answers becomes the bed's."""
        require_admin(caller)
        lab, found, problem = self.lab, Identity(), None
        station = self._station(lab.bed(name))
        with self.audit.admin_action(caller, "bed.test", bed=name, lines=list(station.probes)):
            for probe in station.probes:
                station.guard.clear(probe, is_probe=True)
        try:
            with closing(lab.connect(station)) as link:
                outputs = [
                    link.exchange(link.encode(probe)).output.text for probe in station.probes
                ]
            found = lab.identify(station, outputs)
            if pin and found.names:
                self.change_bed(caller, name, settings={"identity": found.names[0]})
                station = self._station(lab.bed(name))
            lab.hold_to_identity(station, found)
        except DeviceError as error:
            problem = {"reason": error.reason.value, "message": error.detail.to(caller.language)}
        return {"name": name, **found.model_dump(mode="json"), "problem": problem and {**problem}}

    def free_bed(self, caller: Caller, name: str) -> JsonObject:
        """Lift a block, and end the lease: an execution under way sends nothing more."""
        require_admin(caller)
        bed = self.lab.bed(name)
        was = leases.current(self.store, bed.name).model_dump(mode="json", exclude_defaults=True)
        with self.audit.admin_action(caller, "bed.free", bed=name, was=was) as connection:
            leases.clear(connection, name)
        return self.bed_list.described(caller, bed)

    def remove_bed(self, caller: Caller, name: str) -> JsonObject:
        require_admin(caller)
        bed = self.lab.bed(name)
        if (lease := leases.current(self.store, bed.name)).is_executing(
            lease.run, self.store.clock()
        ):
            raise MESSAGES.error("lease_held", bed=name, until=lease.until)
        earlier = authorizations.latest(self.store, name).values()
        with self.audit.admin_action(caller, "bed.remove", bed=name) as connection:
            for _, given in earlier:  # A later bed of that name starts with none.
                revoked = given.model_copy(update={"classes": (), "by": caller.user.name})
                authorizations.record(self.store, connection, revoked, caller.provenance(None))
            self.lab.beds.put(connection, name, None)
            leases.clear(connection, name)
        return {"name": name, "removed": True}

    def authorize(
        self,
        caller: Caller,
        user_name: str,
        bed_name: str,
        classes: Sequence[str],
        duration: str | None = None,
        reason: str = "",
    ) -> JsonObject:
        """It replaces the user's earlier one for that bed. With no class, it only revokes that."""
        require_admin(caller)
        user, bed, wanted = self.accounts.named(user_name), self.lab.bed(bed_name), _listed(classes)
        if wanted:
            _hold_to_classes(self._station(bed), wanted, bed.classes)
        given = authorizations.Authorization(
            user=user.id,
            bed=bed.name,
            origin=self.lab.beds.wiring(bed).origin if wanted else "",
            classes=wanted,
            until=self._after(duration) if duration else None,
            by=caller.user.name,
            reason=reason.strip()[:1_000],
        )
        shown = given.model_dump(mode="json", exclude={"origin"}) | {"user": user.name}
        with self.audit.admin_action(caller, "bed.authorize", authorization=shown) as connection:
            authorizations.record(self.store, connection, given, caller.provenance(None))
        return shown

    def _save(self, caller: Caller, action: str, bed: Bed) -> JsonObject:
        station = self._station(bed)
        _hold_to_classes(station, bed.classes, [each.id for each in station.guard.classes])
        with self.audit.admin_action(caller, action, bed=bed.model_dump()) as connection:
            self.lab.beds.put(connection, bed.name, bed)
        return self.bed_list.described(caller, bed)

    def _station(self, bed: Bed) -> Station:
        return self.lab.station(bed, self.knowledge.lock(bed.product, bed.build))

    def _after(self, duration: str) -> str:
        if not (found := _DURATION.fullmatch(duration.strip())):
            raise MESSAGES.error("duration_wrong", given=ascii(duration[:80]))
        return timestamp(
            self.store.clock() + timedelta(**{_UNITS[found[2].lower()]: int(found[1])})
        )


def _hold_to_classes(station: Station, wanted: Sequence[str], possible: Sequence[str]) -> None:
    """The probes are sent before any step, so nothing can run without their class."""
    if not wanted or not set(wanted) <= set(possible):
        given = ascii(", ".join(wanted)[:200])
        raise MESSAGES.error("classes_unknown", given=given, known=",".join(possible))
    for probe in station.probes:
        if (of := station.guard.class_of(probe)) is None or of.id not in wanted:
            raise MESSAGES.error("probe_class_missing", line=probe, of=of.id if of else "-")


def _listed(classes: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,，;；、]+", " ".join(classes).lower())))
