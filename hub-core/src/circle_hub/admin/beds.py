"""Admin actions on beds, their leases, and who may execute on them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import timedelta
from typing import Any

from circle_hub_contracts import Identity, JsonObject, Text

from ..access import Audit, Caller, require_admin
from ..connectors import Connectors, require_valid_name
from ..devices import Bed, BedSetup, DeviceError, Lab, authorizations, leases
from ..execution import BedList
from ..knowledge import Knowledge
from ..records import Accounts, Store, timestamp
from ..wiring import wired
from ..wording import MESSAGES
from .resources import given_settings

_DURATION = re.compile(r"([1-9]\d{0,4})\s*([mhd])", re.ASCII | re.IGNORECASE)
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


@wired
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
        return self._save(caller, "bed.add", None, bed)

    def change_bed(
        self,
        caller: Caller,
        name: str,
        build: str | None = None,
        classes: Sequence[str] | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> JsonObject:
        """Change a bed. An empty value resets a setting to its default.

        A new address means a different device, so the bed's authorizations are revoked.
        """
        require_admin(caller)
        bed = self.lab.bed(name)
        changes = {
            "build": self.knowledge.lock(bed.product, build).build if build else bed.build,
            "classes": bed.classes if classes is None else _listed(classes),
            "settings": given_settings({**bed.settings, **(settings or {})}),
        }
        return self._save(caller, "bed.set", bed, bed.model_copy(update=changes))

    def try_bed(self, caller: Caller, name: str, pin: bool = False) -> JsonObject:
        """Send only the probes. With `pin`, record the answering device as the bed's identity."""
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
            lab.require_identity(station, found)
        except DeviceError as error:
            problem = {"reason": error.reason.value, "message": error.detail.to(caller.language)}
        return {"name": name, **found.model_dump(mode="json"), "problem": problem and {**problem}}

    def free_bed(self, caller: Caller, name: str) -> JsonObject:
        """Lift a block, and end the lease: an execution under way sends nothing more."""
        require_admin(caller)
        bed = self.lab.bed(name)
        was = leases.current(self.store, bed.name).model_dump(mode="json", exclude_defaults=True)
        with self.audit.admin_action(caller, "bed.free", bed=name, was=was) as connection:
            self.lab.forget_refusal(connection, name)
            leases.clear(connection, name)
        return self.bed_list.described(caller, bed)

    def remove_bed(self, caller: Caller, name: str) -> JsonObject:
        require_admin(caller)
        bed = self.lab.bed(name)
        if (lease := leases.current(self.store, bed.name)).is_executing(
            lease.run, self.store.clock()
        ):
            raise MESSAGES.error("lease_held", bed=name, until=lease.until)
        with self.audit.admin_action(caller, "bed.remove", bed=name) as connection:
            self.lab.revoke_all(connection, name, caller.user)  # A later bed may have its name.
            self.lab.forget_refusal(connection, name)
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
        """Authorize a user on a bed, replacing their earlier authorization for it."""
        require_admin(caller)
        user, bed, wanted = self.accounts.named(user_name), self.lab.bed(bed_name), _listed(classes)
        station = self._station(bed)
        _require_usable_classes(station, wanted, bed.classes)
        given = authorizations.Authorization(
            user=user.id,
            bed=bed.name,
            origin=station.origin,
            classes=wanted,
            until=self._after(duration) if duration else None,
            by=caller.user.name,
            reason=reason.strip()[:1_000],
        )
        return self._record(caller, "bed.authorize", given)

    def revoke(self, caller: Caller, user_name: str, bed_name: str, reason: str = "") -> JsonObject:
        require_admin(caller)
        given = authorizations.Authorization(
            user=self.accounts.named(user_name).id,
            bed=self.lab.bed(bed_name).name,
            origin="",
            classes=(),
            by=caller.user.name,
            reason=reason.strip()[:1_000],
        )
        return self._record(caller, "bed.revoke", given)

    def _record(
        self, caller: Caller, action: str, given: authorizations.Authorization
    ) -> JsonObject:
        user = self.accounts.with_id(given.user).name
        shown = given.model_dump(mode="json", exclude={"origin"}) | {"user": user}
        with self.audit.admin_action(caller, action, authorization=shown) as connection:
            authorizations.record(self.store, connection, given, caller.provenance(None))
        return shown

    def _save(self, caller: Caller, action: str, before: Bed | None, bed: Bed) -> JsonObject:
        station = self._station(bed)
        _require_usable_classes(station, bed.classes, [each.id for each in station.guard.classes])
        has_moved = before is not None and self.lab.beds.origin(before) != station.origin
        users = self.lab.authorized(bed.name) if has_moved else []
        about: JsonObject = {"revoked": {bed.name: [*users]}} if users else {}
        with self.audit.admin_action(caller, action, bed=bed.model_dump(), **about) as connection:
            if has_moved:
                self.lab.revoke_all(connection, bed.name, caller.user)
            self.lab.beds.swap(connection, before, bed)
        return self.bed_list.described(caller, bed) | about

    def _station(self, bed: Bed) -> BedSetup:
        return self.lab.station(bed, self.knowledge.lock(bed.product, bed.build))

    def _after(self, duration: str) -> str:
        if not (found := _DURATION.fullmatch(duration.strip())):
            raise MESSAGES.error("duration_wrong", given=ascii(duration[:80]))
        return timestamp(
            self.store.clock() + timedelta(**{_UNITS[found[2].lower()]: int(found[1])})
        )


def revocations(saved: JsonObject) -> list[Text]:
    """Messages that say which authorizations a change of a bed or variable revoked."""
    revoked: Any = saved.get("revoked", {})
    return [
        MESSAGES.text("bed_moved_and_revoked", bed=bed, users=", ".join(users))
        for bed, users in revoked.items()
    ]


def _require_usable_classes(
    station: BedSetup, wanted: Sequence[str], possible: Sequence[str]
) -> None:
    """Check the command classes. They must include that of the probes, which are sent first."""
    if not wanted:
        raise MESSAGES.error("classes_missing", known=",".join(possible))
    if not set(wanted) <= set(possible):
        given = ascii(", ".join(wanted)[:200])
        raise MESSAGES.error("classes_unknown", given=given, known=",".join(possible))
    for probe in station.probes:
        if (of := station.guard.class_of(probe)) is None or of.id not in wanted:
            raise MESSAGES.error("probe_class_missing", line=probe, of=of.id if of else "-")


def _listed(classes: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,，;；、]+", " ".join(classes).lower())))
