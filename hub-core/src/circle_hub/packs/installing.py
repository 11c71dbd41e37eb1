"""Installing, activating and removing versions. What is refused changes nothing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name
from sqlalchemy import Connection

from circle_hub_contracts import API_VERSION, HubError, Text
from circle_hub_plugins.host import Files, candidates, unmet_requirement
from circle_hub_plugins.worker import Description

from ..records import Kind, Provenance, sha256
from ..wording import MESSAGES
from .admission import admit, refused
from .criteria import criteria_digest, ordered
from .fetching import Fetcher, content_digest
from .installed import Installed, PackEntry
from .registry import PackRegistry
from .sources.indexes import Logins, on_index
from .sources.mirror import machine_mirror
from .sources.origins import Wheel
from .sources.wheels import WheelFile
from .versions import PackVersion


@dataclass(frozen=True, slots=True)
class InstallRequest:
    source: str
    find_links: Sequence[Path] = ()
    owner: str | None = None
    """A user's id, for a personal pack."""
    index: str | None = None
    """The only place to look for `source`, which is then a name."""
    pinned: Sequence[Wheel] = ()
    """In place of `source`: exactly these wheels, the pack's first."""
    on_trial: bool = False
    """It is only being checked, so it may be a new version of another user's personal pack."""


@dataclass(frozen=True, slots=True)
class Staged:
    """A version that is fetched and admitted, and not installed yet."""

    request: InstallRequest
    installed: Installed
    pack: PackVersion
    said: Description
    wheels: Sequence[WheelFile]
    pack_entry: PackEntry | None
    """The pack's entry when the version was admitted."""


@dataclass(frozen=True, slots=True)
class PackChange:
    name: str
    before: PackEntry | None
    after: PackEntry | None
    record: Installed | str
    """What was installed, or else the name of the action."""
    version: str | None


@dataclass(frozen=True)
class Installer:
    registry: PackRegistry
    by: Provenance
    logins: Logins
    in_use: Callable[[], Collection[str]]
    """Gives the digests of the versions that unfinished runs have locked."""

    def install(self, wanted: InstallRequest) -> Installed:
        with self.staged(wanted) as staged:
            return self.finish(staged)

    @contextmanager
    def staged(self, wanted: InstallRequest) -> Iterator[Staged]:
        source = Path(wanted.source).expanduser()
        if wanted.owner and not (source.suffix == ".whl" and source.is_file()):
            raise MESSAGES.error("personal_pack_is_a_wheel")
        installed_packs = self.registry.installed_packs
        with installed_packs.staging() as staging:
            fetcher = Fetcher(
                staging, installed_packs, self.logins, wanted.find_links, not wanted.owner
            )
            files, distribution, version, content = _fetched(wanted, fetcher)
            assert files.folder is not None and files.entry_point is not None
            digest, said = files.digest(), self._described(files)
            name = said.manifest.name
            installed = Installed(
                name=name,
                version=version,
                distribution=distribution,
                content=content,
                wheel=fetcher.wheels[0].wheel.sha256,
                wheels=tuple(each.wheel for each in fetcher.wheels),
                folder=files.folder.name,
                digest=digest,
                archive="",
                description="",
                entry_point=files.entry_point,
                modules={name: place.name for name, place in files.modules.items()},
                requires=files.requires,
                criteria=criteria_digest(said.manifest),
            )
            pack_entry = installed_packs.all().get(name)
            owner = pack_entry.owner if pack_entry and wanted.on_trial else wanted.owner
            pack = PackVersion(
                name, version, digest, said.manifest, said.hooks, files, (), distribution, owner
            )
            admit(self.registry, pack, content, pack_entry)
            yield Staged(wanted, installed, pack, said, fetcher.wheels, pack_entry)

    def newer_on_index(self, distribution: str, version: str, index: str) -> str | None:
        """The latest version, if newer. Pre-releases count only if `version` is one."""
        with on_index(index, self.logins, machine_mirror()) as finder:
            found = [ordered(str(each.version)) for each in finder.find_all_packages(distribution)]
        if not found:
            raise MESSAGES.error("pack_not_found_there", name=distribution, place=index, known="-")
        now = ordered(version)
        newer = (
            each for each in found if each > now and (now.is_prerelease or not each.is_prerelease)
        )
        return max(map(str, newer), key=ordered, default=None)

    def finish(self, staged: Staged) -> Installed:
        change = self.installation(staged)
        with self.applied([change]):
            assert change.after is not None
        return change.after.versions[staged.installed.version]

    def installation(self, staged: Staged) -> PackChange:
        """Stores its files. Nothing uses them until the change is applied."""
        installed_packs, new, before = (
            self.registry.installed_packs,
            staged.installed,
            staged.pack_entry,
        )
        versions = before.versions if before else {}
        index = new.wheels[0].index or (before.index if before else None)
        after = PackEntry(
            versions=versions, active=new.version, owner=staged.request.owner, index=index
        )
        if old := versions.get(new.version):
            # Only a deployment's file gives an installed version other dependencies.
            floats = old.wheels and old.folder != new.folder and not staged.request.pinned
            if floats or old.wheels == new.wheels:
                return PackChange(new.name, before, after, "pack.activate", new.version)
            if old.digest != new.digest:
                self._require_unused([old])
        assert staged.pack.files.folder is not None
        objects = installed_packs.store.objects
        for each in staged.wheels:
            if objects.put(each.path.read_bytes(), packed=True) != each.wheel.sha256:
                raise MESSAGES.error("pack_changed_meanwhile", name=new.name)
        stored = {
            "archive": installed_packs.archive(staged.pack.files.folder),
            "description": objects.put(staged.said.model_dump_json().encode()),
        }
        new = new.model_copy(update=stored)
        installed_packs.move_in(staged.pack.files.folder)
        after = after.model_copy(update={"versions": versions | {new.version: new}})
        return PackChange(new.name, before, after, new, new.version)

    def activation(self, name: str, version: str | None, pack_entry: PackEntry) -> PackChange:
        """Activate a version. With none, the pack in the Hub's own environment becomes active."""
        after = pack_entry.model_copy(update={"active": version})
        return PackChange(name, pack_entry, after, "pack.activate", version)

    def removal(self, name: str, version: str | None, pack_entry: PackEntry) -> PackChange:
        self._require_unused(
            [v for v in pack_entry.versions.values() if version in (None, v.version)]
        )
        staying = {v: each for v, each in pack_entry.versions.items() if version not in (None, v)}
        if staying and pack_entry.active == version:
            raise MESSAGES.error("pack_is_active", name=name, others=", ".join(staying))
        after = pack_entry.model_copy(update={"versions": staying}) if staying else None
        return PackChange(name, pack_entry, after, "pack.remove", version)

    @contextmanager
    def applied(self, changes: Sequence[PackChange]) -> Iterator[Connection]:
        """All in one transaction, which the caller may add to."""
        installed_packs = self.registry.installed_packs
        with installed_packs.store.write() as connection:
            for each in changes:
                installed_packs.change(connection, each.name, each.before, each.after)
                self._record(connection, each)
            yield connection
        for each in changes:
            staying = {v.folder for v in each.after.versions.values()} if each.after else set()
            for installed in each.before.versions.values() if each.before else ():
                if installed.folder not in staying:
                    installed_packs.discard(installed)

    def activate(self, name: str, version: str) -> None:
        """Activate any version that was admitted before."""
        known, pack_entry = (
            self.registry.versions_of(name),
            self.registry.installed_packs.all().get(name),
        )
        wanted = next((each for each in known if each.version == version), None)
        if wanted is None:
            raise _no_such_version(name, known)
        if pack_entry:
            change = self.activation(name, version if wanted.files.folder else None, pack_entry)
            with self.applied([change]):
                pass

    def remove(self, name: str, version: str | None) -> list[str]:
        pack_entry = self.registry.installed_packs.all().get(name)
        going = [
            each for each in (pack_entry.versions if pack_entry else ()) if version in (None, each)
        ]
        if pack_entry is None or not going:
            known = self.registry.versions_of(name)
            if beside := [p for p in known if not p.files.folder and version in (None, p.version)]:
                raise MESSAGES.error(
                    "pack_is_beside", name=name, distribution=beside[0].distribution
                )
            raise _no_such_version(name, known)
        with self.applied([self.removal(name, version, pack_entry)]):
            return going

    def _require_unused(self, versions: Sequence[Installed]) -> None:
        in_use = self.in_use()
        for each in versions:
            if each.digest in in_use:
                raise MESSAGES.error("pack_in_use", name=each.name, version=each.version)

    def _described(self, files: Files) -> Description:
        """The API that it needs is read from its metadata before anything is imported."""
        digest = files.digest()
        try:
            said = unmet_requirement(files) or self.registry.inventory.describe(digest, files)
        finally:
            self.registry.pools.retire(digest)  # Its folder is about to move.
        if isinstance(said, Text):
            raise refused(said)
        if said.manifest.api > API_VERSION:
            raise refused(
                MESSAGES.text("pack_api_newer", wanted=said.manifest.api, api=API_VERSION)
            )
        return said

    def _record(self, connection: Connection, change: PackChange) -> None:
        store = self.registry.installed_packs.store
        if isinstance(change.record, Installed):
            stamp = self.by.model_copy(update={"subject": change.name})
            store.append(connection, Kind.PACK_VERSION, change.record, stamp)
        else:
            body = {"action": change.record, "pack": change.name, "version": change.version}
            stamp = self.by.model_copy(update={"subject": change.record})
            store.append(connection, Kind.ACTION, body, stamp, "admin@1")


def _fetched(wanted: InstallRequest, fetcher: Fetcher) -> tuple[Files, str, str, str]:
    """Its files, its distribution's name and version, and the digest of its content."""
    if wanted.pinned:
        distribution = fetcher.exactly(wanted.pinned[0])
    else:
        distribution = fetcher.pack(wanted.source, wanted.index)
    name, version = canonicalize_name(distribution.name), distribution.version
    content, found = content_digest(distribution), candidates(fetcher.folder)
    if len(found) != 1:
        raise refused(MESSAGES.text("pack_entry_points", name=name, count=len(found)))
    if found[0].problem:
        raise refused(found[0].problem)
    # Metadata first: a pack for a newer Hub is refused before anything more is fetched.
    shared = tuple(
        each for each in found[0].files.requires if each.startswith("circle-hub-plugins")
    )
    if problem := unmet_requirement(Files({}, requires=shared)):
        raise refused(problem)
    if wanted.pinned:
        fetcher.exact_dependencies(wanted.pinned[1:])
    else:
        fetcher.dependencies()
    requires = fetcher.left_to_the_hub()
    # The folder's name is part of a version's digest, so it must reflect the dependencies.
    others = sorted(each.wheel.sha256 for each in fetcher.wheels[1:])
    whole = sha256(" ".join([content, *others]).encode()) if others else content
    folder = fetcher.folder.rename(fetcher.folder.with_name(f"{name}-{whole[:16]}"))
    modules = {module: folder / place.name for module, place in found[0].files.modules.items()}
    return Files(modules, found[0].files.entry_point, requires, folder), name, version, content


def _no_such_version(name: str, known: Sequence[PackVersion]) -> HubError:
    versions = ", ".join(each.version for each in known) or "-"
    return MESSAGES.error("pack_version_unknown", name=name, known=versions)
