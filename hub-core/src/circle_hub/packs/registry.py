"""The packs beside the Hub and those that an admin installed, as one list."""

import threading
from contextlib import suppress
from dataclasses import replace

from circle_hub_contracts import API_VERSION, HubError, Text
from circle_hub_plugins.host import unmet_requirement

from ..records import Kind, Provenance, pointers
from ..wording import MESSAGES
from .criteria import criteria_digest, ordered, undeclared
from .installed import Installed, InstalledPacks
from .inventory import Inventory, Listing
from .pool import Pools
from .versions import BrokenPack, PackVersion

PACKS_SEEN = "pack-seen/"
"""Pointers: by name, the version that was last seen beside a Hub."""


class PackRegistry:
    """The merged list of packs. One small read shows whether any process has changed it."""

    def __init__(self, inventory: Inventory, installed_packs: InstalledPacks, pools: Pools) -> None:
        self.inventory = inventory
        self.installed_packs = installed_packs
        self.pools = pools
        self._lock = threading.Lock()
        self._known: tuple[Listing, str | None, Listing] | None = None

    def listing(self, *, recheck: bool = False) -> Listing:
        beside, generation = (
            self.inventory.listing(recheck=recheck),
            self.installed_packs.generation(),
        )
        with self._lock:
            if not self._known or self._known[0] is not beside or self._known[1] != generation:
                before = _digests(self._known[2]) if self._known else set()
                self._known = (beside, generation, self._merged(beside))
                for digest in before - _digests(self._known[2]):
                    self.pools.retire(digest)
            return self._known[2]

    def versions_of(self, name: str) -> list[PackVersion]:
        """A pack's working versions, the active one first."""
        listing = self.listing(recheck=True)
        return [each for each in (*listing.active.values(), *listing.inactive) if each.name == name]

    def _merged(self, beside: Listing) -> Listing:
        active, inactive = {}, []
        with self.installed_packs.store.read() as connection:
            seen = pointers.under(connection, PACKS_SEEN)
        broken = [
            replace(each, extends=tuple(seen.get(each.name, {}).get("extends", "").split()))
            for each in beside.broken
        ]
        for name, pack in beside.active.items():
            if problem := self._admit(pack, seen.get(name)):
                broken.append(BrokenPack(name, pack.version, problem, pack.manifest.extends))
            else:
                active[name] = pack
        for name, pack_entry in self.installed_packs.all().items():
            for installed in pack_entry.versions.values():
                opened = self._opened(installed, pack_entry.owner)
                if isinstance(opened, Text):
                    extends = (
                        self._extended(installed) if installed.version == pack_entry.active else ()
                    )
                    broken.append(
                        BrokenPack(name, installed.version, opened, extends, pack_entry.owner)
                    )
                elif installed.version != pack_entry.active:
                    inactive.append(opened)
                elif (other := active.get(name)) and other.distribution != opened.distribution:
                    first, second = opened.distribution, other.distribution
                    problem = MESSAGES.text(
                        "pack_name_in_use", name=name, first=first, second=second
                    )
                    broken.append(BrokenPack(name, other.version, problem))
                    active[name] = opened
                else:
                    inactive += [other] if other else []
                    active[name] = opened
        return Listing(dict(sorted(active.items())), broken, tuple(inactive))

    def _admit(self, pack: PackVersion, seen: dict[str, str] | None) -> Text | None:
        """pip bypasses our installer, so such a pack is validated when it is first found."""
        if seen and seen["digest"] == pack.digest and seen["version"] == pack.version:
            return None
        if seen and (
            problem := undeclared(pack.manifest, pack.version, seen["version"], seen["criteria"])
        ):
            return problem
        if seen and ordered(pack.version) < ordered(seen["version"]):
            return None
        now = {
            "version": pack.version,
            "digest": pack.digest,
            "criteria": criteria_digest(pack.manifest),
            "extends": " ".join(pack.manifest.extends),
        }
        store = self.installed_packs.store
        with store.write() as connection:
            if pointers.swap(connection, PACKS_SEEN + pack.name, seen, now):
                body = now | {"name": pack.name, "distribution": pack.distribution}
                store.append(
                    connection, Kind.PACK_VERSION, body, Provenance(subject=pack.name), "beside@1"
                )
        return None

    def _extended(self, installed: Installed) -> tuple[str, ...]:
        with suppress(HubError, OSError):
            return self.installed_packs.description(installed).manifest.extends
        return ()

    def _opened(self, installed: Installed, owner: str | None) -> PackVersion | Text:
        try:
            files, said = (
                self.installed_packs.files(installed),
                self.installed_packs.description(installed),
            )
        except (HubError, OSError) as error:
            return MESSAGES.text("pack_unreadable", cause=error)
        # The Hub may have been upgraded, or downgraded, since.
        if said.manifest.api > API_VERSION:
            return MESSAGES.text("pack_api_newer", wanted=said.manifest.api, api=API_VERSION)
        return unmet_requirement(files) or PackVersion(
            installed.name,
            installed.version,
            installed.digest,
            said.manifest,
            said.hooks,
            files,
            (),
            installed.distribution,
            owner,
        )


def _digests(listing: Listing) -> set[str]:
    return {pack.digest for pack in (*listing.active.values(), *listing.inactive)}
