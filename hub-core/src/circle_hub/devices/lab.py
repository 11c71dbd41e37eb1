"""A bed, with what it takes to use it: its guard, its password, and the check of its identity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from circle_hub_contracts import (
    CommandClass,
    Device,
    Executor,
    Identity,
    Reason,
    RecoverableError,
    Text,
)

from ..connectors import Connectors
from ..knowledge import Knowledge, LockedBuild
from ..packs import Packs
from ..records import Accounts, Provenance, Store, User, pointers
from ..wiring import wired
from ..wording import MESSAGES
from . import authorizations
from .beds import Bed, Beds, Wiring
from .guard import Guard, with_settings
from .link import DeviceError, Link
from .tcp import TcpLink

_REFUSED = "bed-login/"


@dataclass(frozen=True, slots=True)
class BedSetup:
    """A bed as it was set up at one moment."""

    bed: Bed
    executor: Executor
    origin: str
    identity: str
    seconds: float
    probes: tuple[str, ...]
    guard: Guard

    @property
    def device(self) -> tuple[str, str, str]:
        """The device's identity. If any part changes, the bed counts as another device."""
        return self.origin, self.identity, self.bed.build


@wired
class Lab:
    store: Store
    accounts: Accounts
    packs: Packs
    knowledge: Knowledge
    connectors: Connectors

    @property
    def beds(self) -> Beds:
        return Beds(self.store, self.packs, self.connectors.resources)

    def bed(self, name: str) -> Bed:
        return self.beds.named(name)

    def device(self, product: str) -> Device:
        pack = self.packs.named(product)
        if not (pack and pack.manifest.product and pack.manifest.product.device):
            raise MESSAGES.error("product_has_no_device", product=product)
        device = pack.manifest.product.device
        settings = self.knowledge.settings(product)
        return device.model_copy(update={"classes": with_settings(device.classes, settings)})

    def commands(self, lock: LockedBuild, line: str) -> list[str]:
        return self.knowledge.may_run(lock, line)

    def station(self, bed: Bed, lock: LockedBuild) -> BedSetup:
        wiring, device = self.beds.wiring(bed), self.device(bed.product)
        guard = Guard(
            bed.name,
            device.classes,
            bed.classes,
            partial(self.commands, lock),
            self.store.settings.limit,
            wiring.settings["separators"],
            wiring.settings.get("encoding", "utf-8"),
        )
        identity = wiring.settings["identity"]
        return BedSetup(
            bed, wiring.executor, wiring.origin, identity, wiring.seconds, device.probes, guard
        )

    def authorization(self, user_id: str, station: BedSetup, of: Sequence[CommandClass]) -> str:
        """The digest of the record that lets the user send commands of these classes."""
        user, bed = self.accounts.with_id(user_id), station.bed
        digest, given = authorizations.latest(self.store, bed.name).get(user_id, ("", None))
        stands = given and given.stands(station.origin, self.store.clock()) and not user.disabled
        needed = sorted({each.id for each in of})
        if not (given and stands and set(needed) <= set(given.classes)):
            values = {"user": user.name, "bed": bed.name, "classes": ",".join(needed)}
            raise MESSAGES.error("authorization_required", "/parameters/bed", **values)
        return digest

    def authorized(self, bed: str) -> list[str]:
        """The names of the users whose authorization is neither revoked nor expired."""
        found = (given for _, given in authorizations.latest(self.store, bed).values())
        standing = (each for each in found if each.stands(each.origin, self.store.clock()))
        return sorted(self.accounts.with_id(each.user).name for each in standing)

    def revoke_all(self, connection: Connection, bed: str, by: User) -> None:
        for _, given in authorizations.latest(self.store, bed).values():
            if given.classes:
                revoked = given.model_copy(update={"classes": (), "by": by.name})
                authorizations.record(self.store, connection, revoked, Provenance(user=by.id))

    def require_set_up(self, bed: Bed) -> None:
        """Raise if the bed's product, settings or secret are wrong. The device is not contacted."""
        self.device(bed.product)
        self._password(bed, self.beds.wiring(bed).origin)

    def refusal(self, bed: Bed) -> Text | None:
        """Why no login is tried, if the device has already refused these credentials."""
        with self.store.read() as connection:
            refused = pointers.get(connection, _REFUSED + bed.name)
        if refused and self.beds.origin(bed) and refused == self._login(bed, self.beds.wiring(bed)):
            return MESSAGES.text("bed_login_stopped")
        return None

    def forget_refusal(self, connection: Connection, bed: str) -> None:
        pointers.put(connection, _REFUSED + bed, None)

    def connect(self, station: BedSetup) -> Link:
        bed = station.bed
        try:
            wiring = self.beds.wiring(bed)
            login, password = self._login(bed, wiring), self._password(bed, station.origin)
        except RecoverableError as error:
            cause = error.problems[0]
            raise DeviceError(
                Reason.BED_UNREACHABLE, "bed_misconfigured", cause=cause.message, fix=cause.fix
            ) from None
        if self.refusal(bed):
            raise DeviceError(Reason.LOGIN_REFUSED, "bed_login_stopped")
        try:
            return self._link(wiring, password)
        except DeviceError as error:
            if error.reason is Reason.LOGIN_REFUSED:
                with self.store.write() as connection:
                    pointers.put(connection, _REFUSED + bed.name, login)
            raise

    def identify(self, station: BedSetup, outputs: Sequence[str]) -> Identity:
        pack, arguments = self.packs.named(station.bed.product), {"outputs": lambda: tuple(outputs)}
        return (pack and self.packs.call(pack, "hub_identify", Identity, arguments)) or Identity()

    def require_identity(self, station: BedSetup, found: Identity) -> None:
        bed = station.bed
        if station.identity not in found.names:
            shown = ", ".join(found.names)[:400] or "-"
            raise DeviceError(
                Reason.WRONG_DEVICE, "identity_differs", found=shown, wanted=station.identity or "-"
            )
        if not (found.build and self.knowledge.is_same_build(bed.product, found.build, bed.build)):
            shown = (found.build or "-")[:200]
            raise DeviceError(Reason.WRONG_DEVICE, "build_differs", found=shown, wanted=bed.build)

    def _link(self, wiring: Wiring, password: str) -> Link:
        if wiring.executor.transport == "tcp":
            return TcpLink(self.packs, wiring, password)
        from .ssh import SshLink  # Netmiko takes half a second to import.

        return SshLink(wiring, password)

    def _login(self, bed: Bed, wiring: Wiring) -> list[object]:
        secret = self.connectors.vault.get(bed.secret) if bed.secret else None
        return [wiring.origin, wiring.settings["username"], bed.secret, secret and secret.version]

    def _password(self, bed: Bed, origin: str) -> str:
        vault = self.connectors.vault
        if bed.secret is None:
            return ""
        if (secret := vault.get(bed.secret)) is None:
            raise MESSAGES.error("bed_secret_missing", name=bed.secret)
        return vault.reveal(secret, bed.name, origin)
