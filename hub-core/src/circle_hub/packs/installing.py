"""Installing, activating and removing versions. What is refused changes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from circle_hub_contracts import API_VERSION, HubError, Manifest, Text
from circle_hub_plugins.host import Files, candidates, unmet_requirement
from circle_hub_plugins.worker import Description

from ..records import Kind, Provenance, sha256
from ..wording import MESSAGES
from .criteria import criteria_digest, undeclared
from .fetching import Fetcher, content_digest
from .roster import Roster
from .shelved import Installed, Shelf
from .versions import ASSIGNABLE_KINDS, PackVersion

_THE_HUBS_OWN = ("knowledge", "referral")


@dataclass(frozen=True, slots=True)
class InstallRequest:
    source: str
    find_links: Sequence[Path] = ()
    owner: str | None = None
    """A user's id, for a personal pack."""


class Installer:
    def __init__(self, roster: Roster, by: Provenance) -> None:
        self._roster = roster
        self._shelved = roster.shelved
        self._store = roster.shelved.store
        self._by = by

    def install(self, wanted: InstallRequest) -> Installed:
        source = Path(wanted.source).expanduser()
        wheel = (
            sha256(source.read_bytes()) if source.suffix == ".whl" and source.is_file() else None
        )
        if wanted.owner and wheel is None:
            raise MESSAGES.error("personal_pack_is_a_wheel")
        with self._shelved.staging() as staging:
            files, distribution, version, content = _fetched(wanted, staging)
            assert files.folder is not None and files.entry_point is not None
            digest = files.digest()
            said = self._described(files)
            installed = Installed(
                name=said.manifest.name,
                version=version,
                distribution=distribution,
                content=content,
                wheel=wheel,
                folder=files.folder.name,
                digest=digest,
                archive="",
                description="",
                entry_point=files.entry_point,
                modules={name: place.name for name, place in files.modules.items()},
                requires=files.requires,
                criteria=criteria_digest(said.manifest),
            )
            before = self._shelved.all().get(installed.name)
            self._admit(installed, said, before, wanted.owner)
            if before and version in before.versions:
                self._set_active(installed.name, before, version)
                return before.versions[version]
            stored = {
                "archive": self._shelved.archive(files.folder),
                "description": self._store.objects.put(said.model_dump_json().encode()),
            }
            installed = installed.model_copy(update=stored)
            self._shelved.move_in(files.folder)
        versions = (before.versions if before else {}) | {version: installed}
        after = Shelf(versions=versions, active=version, owner=wanted.owner)
        with self._shelved.changing(installed.name, before, after) as connection:
            stamp = self._by.model_copy(update={"subject": installed.name})
            self._store.append(connection, Kind.PACK_VERSION, installed, stamp)
        return installed

    def activate(self, name: str, version: str) -> None:
        listing, shelf = self._roster.listing(recheck=True), self._shelved.all().get(name)
        current = listing.active.get(name)
        known = [each for each in (current, *listing.inactive) if each and each.name == name]
        wanted = next((each for each in known if each.version == version), None)
        if wanted is None:
            raise _no_such_version(name, known)
        if current:
            _hold_to_declaration(wanted.manifest, version, current)
        if shelf:
            self._set_active(name, shelf, version if wanted.files.folder else None)

    def remove(self, name: str, version: str | None, in_use: Collection[str]) -> list[str]:
        """`in_use` has the digests of the versions that unfinished runs have locked."""
        shelf = self._shelved.all().get(name)
        going = [
            v for v in (shelf.versions.values() if shelf else ()) if version in (None, v.version)
        ]
        if shelf is None or not going:
            listing = self._roster.listing()
            known = [p for p in (*listing.active.values(), *listing.inactive) if p.name == name]
            if beside := [p for p in known if not p.files.folder and version in (None, p.version)]:
                raise MESSAGES.error(
                    "pack_is_beside", name=name, distribution=beside[0].distribution
                )
            raise _no_such_version(name, known)
        for each in going:
            if each.digest in in_use:
                raise MESSAGES.error("pack_in_use", name=name, version=each.version)
        staying = {v: each for v, each in shelf.versions.items() if each not in going}
        if staying and shelf.active == version:
            raise MESSAGES.error("pack_is_active", name=name, others=", ".join(staying))
        after = shelf.model_copy(update={"versions": staying}) if staying else None
        self._change(name, shelf, after, "pack.remove", version)
        for each in going:
            self._shelved.discard(each)
        return [each.version for each in going]

    def _described(self, files: Files) -> Description:
        """The API that it needs is read from its metadata before anything is imported."""
        digest = files.digest()
        try:
            said = unmet_requirement(files) or self._roster.inventory.describe(digest, files)
        finally:
            self._roster.pools.retire(digest)  # Its folder is about to move.
        if isinstance(said, Text):
            raise _refused(said)
        if said.manifest.api > API_VERSION:
            raise _refused(
                MESSAGES.text("pack_api_newer", wanted=said.manifest.api, api=API_VERSION)
            )
        return said

    def _admit(
        self, new: Installed, said: Description, shelf: Shelf | None, owner: str | None
    ) -> None:
        current = self._roster.listing(recheck=True).active.get(new.name)
        holders = [each.distribution for each in (shelf.versions.values() if shelf else ())]
        holders += [current.distribution] if current else []
        holders += ["circle-hub"] if new.name in _THE_HUBS_OWN else []
        has_another_owner = bool(holders) and (shelf.owner if shelf else None) != owner
        if has_another_owner or set(holders) - {new.distribution}:
            values = {"name": new.name, "first": holders[0], "second": new.distribution}
            raise _refused(MESSAGES.text("pack_name_in_use", **values))
        if owner and said.manifest.kind not in ASSIGNABLE_KINDS:
            raise MESSAGES.error("personal_pack_is_a_wheel")
        for record in self._store.find(Kind.PACK_VERSION, new.name):
            if record.body["version"] == new.version and record.body.get("content") not in (
                None,
                new.content,
            ):
                raise MESSAGES.error("pack_version_taken", name=new.name, version=new.version)
        if current:
            _hold_to_declaration(said.manifest, new.version, current)

    def _set_active(self, name: str, shelf: Shelf, version: str | None) -> None:
        after = shelf.model_copy(update={"active": version})
        self._change(name, shelf, after, "pack.activate", version)

    def _change(
        self, name: str, old: Shelf, new: Shelf | None, action: str, version: str | None
    ) -> None:
        with self._shelved.changing(name, old, new) as connection:
            body = {"action": action, "pack": name, "version": version}
            stamp = self._by.model_copy(update={"subject": action})
            self._store.append(connection, Kind.ACTION, body, stamp, "admin@1")


def _fetched(wanted: InstallRequest, staging: Path) -> tuple[Files, str, str, str]:
    """Its files, its distribution's name and version, and the digest of its content."""
    fetcher = Fetcher(staging / "site", wanted.find_links, may_build=wanted.owner is None)
    distribution = fetcher.pack(wanted.source)
    name, version = canonicalize_name(distribution.name), distribution.version
    content, found = content_digest(distribution), candidates(fetcher.folder)
    if len(found) != 1:
        raise _refused(MESSAGES.text("pack_entry_points", name=name, count=len(found)))
    if found[0].problem:
        raise _refused(found[0].problem)
    # Metadata first: a pack for a newer Hub is refused before anything more is fetched.
    shared = tuple(
        each for each in found[0].files.requires if each.startswith("circle-hub-plugins")
    )
    if problem := unmet_requirement(Files({}, requires=shared)):
        raise _refused(problem)
    requires = fetcher.dependencies()
    folder = fetcher.folder.rename(staging / f"{name}-{content[:16]}")
    modules = {module: folder / place.name for module, place in found[0].files.modules.items()}
    return Files(modules, found[0].files.entry_point, requires, folder), name, version, content


def _hold_to_declaration(manifest: Manifest, version: str, current: PackVersion) -> None:
    if problem := undeclared(manifest, version, current.version, criteria_digest(current.manifest)):
        raise _refused(problem)


def _refused(problem: Text) -> HubError:
    return MESSAGES.error("pack_refused", problem=problem)


def _no_such_version(name: str, known: Sequence[PackVersion]) -> HubError:
    versions = ", ".join(each.version for each in known) or "-"
    return MESSAGES.error("pack_version_unknown", name=name, known=versions)
