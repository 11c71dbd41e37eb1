"""Putting a pack and its own dependencies into a folder. Each arrives as a wheel, which is kept."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.tags import sys_tags
from packaging.utils import canonicalize_name, parse_wheel_filename

from circle_hub_plugins.host import SDK

from ..records import sha256
from ..wording import MESSAGES
from .installed import InstalledPacks
from .sources.indexes import (
    Logins,
    best_match,
    in_folders,
    index_address,
    on_index,
    on_mirror,
    without_logins,
)
from .sources.mirror import machine_mirror
from .sources.origins import FROM_INDEX, MIRROR, Wheel
from .sources.uv import Uv
from .sources.wheels import WheelFile, name_as_built

if TYPE_CHECKING:
    from unearth import Link, PackageFinder

HUB = "circle-hub"
PACK_PREFIX = f"{HUB}-pack-"
_OF_THE_INSTALLER = (
    "INSTALLER",
    "REQUESTED",
    "RECORD",
    "direct_url.json",
    "uv_cache.json",
    "uv_build.json",
)


class Fetcher:
    """`wheels` has the pack's first, then those of its dependencies."""

    def __init__(
        self,
        staging: Path,
        installed_packs: InstalledPacks,
        logins: Logins,
        find_links: Sequence[Path],
        may_build: bool,
    ) -> None:
        self.folder = staging / "site"
        self.wheels: list[WheelFile] = []
        self._staging = staging
        self._installed_packs = installed_packs
        self._logins = logins
        self._find_links = find_links
        self._may_build = may_build
        self._mirror = machine_mirror()
        self._uv = Uv(staging, self._mirror, find_links)

    def pack(self, source: str, index: str | None) -> metadata.Distribution:
        """The source's one distribution, with no dependency yet."""
        path, named = Path(source).expanduser(), _requirements([source])
        is_a_name = named and not named[0].url and not source.endswith(".whl")
        if index and not is_a_name:
            raise MESSAGES.error("index_wants_a_name")
        if not index and path.exists():
            found = self._from_path(path.resolve(), str(path.resolve()))
        elif is_a_name:
            found = self._by_name(named[0], index)
        elif "://" in source:
            found = self._from_url((named[0].url if named else None) or source)
        else:
            raise MESSAGES.error("pack_source_absent", source=without_logins(source))
        self._unpack([found])
        return next(iter(self._present().values()))

    def dependencies(self) -> None:
        """Add what the folder's distributions need."""
        while siblings := [*filter(None, map(self._sibling, _by_name(self._lacking())))]:
            self._unpack(siblings)
        shared = shared_with_workers() | own_wheels()
        shared |= {name for name in map(_name, self._lacking()) if name.startswith(HUB)}
        if own := [str(each) for each in self._lacking() if _name(each) not in shared]:
            locked = self._uv.resolve(own, shared | set(self._present()), self._may_build)
            if stray := [each["name"] for each in locked if each["name"].startswith(HUB)]:
                raise MESSAGES.error("pack_not_on_index", name=stray[0])
            self._unpack([self._from_lock(each) for each in locked])

    def exactly(self, wheel: Wheel) -> metadata.Distribution:
        """Unpack exactly this wheel as the pack. Nothing is built."""
        self._unpack([self._pinned(wheel)])
        return next(iter(self._present().values()))

    def exact_dependencies(self, wheels: Sequence[Wheel]) -> None:
        self._unpack([self._pinned(each) for each in wheels])
        if shared := self._present().keys() & {HUB, *shared_with_workers()}:
            raise MESSAGES.error("deployment_wrong", cause=", ".join(sorted(shared)))

    def left_to_the_hub(self) -> tuple[str, ...]:
        """The requirements that the Hub's own environment must meet."""
        lacking = self._lacking()
        for each in lacking:
            if _name(each) == HUB:
                raise MESSAGES.error("pack_needs_core")
            if _name(each).startswith(HUB) and not _is_beside(each):
                raise MESSAGES.error("pack_not_on_index", name=each)
        return tuple(dict.fromkeys(map(str, lacking)))

    def _by_name(self, wanted: Requirement, index: str | None) -> WheelFile:
        """Find a wheel by its distribution's name, or by the pack's short name."""
        names = [_name(wanted)]
        names = names if names[0].startswith(HUB) else [PACK_PREFIX + names[0], *names]
        if not (index or self._find_links):
            index = self._installed_packs.index_of(names)
            if index is None:
                raise MESSAGES.error("pack_not_on_index", name=wanted.name)
        place = (
            on_index(index, self._logins, self._mirror)
            if index
            else in_folders(self._find_links, self._mirror)
        )
        with place as finder:
            for name in names:
                best, versions = best_match(finder, name, wanted.specifier)
                if best:
                    return self._download(finder, best, index and FROM_INDEX + index)
                if versions:
                    break
        known = ", ".join(versions[:20])
        where = index or ", ".join(map(str, self._find_links))
        raise MESSAGES.error("pack_not_found_there", name=wanted, place=where, known=known or "-")

    def _sibling(self, wanted: Requirement) -> WheelFile | None:
        """A pack that this one needs: from the folders, or else as an admin has installed it."""
        if not _name(wanted).startswith(PACK_PREFIX):
            return None
        if self._find_links:
            with in_folders(self._find_links, self._mirror) as finder:
                if best := best_match(finder, wanted.name, wanted.specifier)[0]:
                    return self._download(finder, best)
        kept = (
            None
            if _is_beside(wanted)
            else self._installed_packs.wheel_for(_name(wanted), wanted.specifier)
        )
        return self._pinned(kept) if kept else None

    def _from_lock(self, package: dict[str, Any]) -> WheelFile:
        from unearth import Link

        if vcs := package.get("vcs"):
            within = f"#subdirectory={vcs['subdirectory']}" if "subdirectory" in vcs else ""
            return self._from_url(f"{vcs['type']}+{vcs['url']}@{vcs['commit-id']}{within}")
        direct = package.get("archive") or package.get("directory")
        file = direct or _best_wheel(package.get("wheels", ())) or package["sdist"]
        url = file.get("url") or (self._staging / file["path"]).resolve().as_uri()
        link = Link(url, hashes=file.get("hashes"))
        source = None if direct or self._find_links else MIRROR
        with on_mirror(self._mirror) as finder:
            return self._download(finder, link, source)

    def _pinned(self, wheel: Wheel) -> WheelFile:
        if (data := self._installed_packs.store.objects.find(wheel.sha256)) is None:
            data = self._located(wheel).path.read_bytes()
        if (digest := sha256(data)) != wheel.sha256:
            values = {"file": wheel.file, "wanted": wheel.sha256, "found": digest}
            raise MESSAGES.error("wheel_has_other_bytes", **values)
        path = self._scratch() / wheel.file
        path.write_bytes(data)
        return WheelFile.at(path, wheel.source)

    def _located(self, wheel: Wheel) -> WheelFile:
        """Find the wheel's file. If folders were given, look only there."""
        is_a_wheel = wheel.source.partition("#")[0].endswith(".whl")
        if self._find_links:
            places = [each / sub for each in self._find_links for sub in (wheel.sha256, ".")]
            if paths := [each / wheel.file for each in places if (each / wheel.file).is_file()]:
                return WheelFile.at(paths[0], wheel.source)
        elif wheel.index or wheel.source == MIRROR:
            place = (
                on_index(index_address(wheel.index).url, self._logins, self._mirror)
                if wheel.index
                else on_mirror(self._mirror)
            )
            with place as finder:
                for each in finder.find_all_packages(wheel.name, allow_yanked=True):
                    if each.link.filename == wheel.file:
                        return self._download(finder, each.link)
        elif is_a_wheel and wheel.source.startswith(("http://", "https://")):
            return self._from_url(wheel.source)
        elif is_a_wheel and Path(wheel.source).is_file():
            return self._from_path(Path(wheel.source), wheel.source)
        where = ", ".join(map(str, self._find_links)) or wheel.source
        raise MESSAGES.error("wheel_not_there", file=wheel.file, place=without_logins(where))

    def _from_url(self, url: str) -> WheelFile:
        from unearth import Link

        with on_mirror(self._mirror) as finder:
            return self._download(finder, Link(url))

    def _download(
        self, finder: "PackageFinder", link: "Link", source: str | None = None
    ) -> WheelFile:
        if not (link.is_wheel or self._may_build):
            raise MESSAGES.error("personal_pack_is_a_wheel")
        scratch = self._scratch()
        is_local = link.is_file and not link.is_vcs
        source = source or (str(link.file_path) if is_local else link.url)
        if link.is_wheel:
            return WheelFile.at(finder.download(link, scratch), source)
        return self._from_path(finder.download_and_unpack(link, scratch / "source"), source)

    def _from_path(self, path: Path, source: str) -> WheelFile:
        if path.suffix != ".whl" or path.is_dir():
            if not self._may_build:
                raise MESSAGES.error("personal_pack_is_a_wheel")
            return WheelFile.at(self._uv.build(path), source)
        if (name := name_as_built(path)) != path.name:
            path = Path(shutil.copyfile(path, self._scratch() / name))
        return WheelFile.at(path, source)

    def _unpack(self, found: Sequence[WheelFile]) -> None:
        if found:
            self._uv.unpack([each.path for each in found], self.folder)
            self.wheels += found

    def _scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._staging))

    def _present(self) -> dict[str, metadata.Distribution]:
        found = metadata.distributions(path=[str(self.folder)])
        return {canonicalize_name(each.name): each for each in found}

    def _lacking(self) -> list[Requirement]:
        present = self._present()
        wanted = _requirements(text for each in present.values() for text in each.requires or ())
        return [each for each in wanted if _name(each) not in present]


def _best_wheel(wheels: Iterable[dict[str, Any]]) -> dict[str, Any] | None:
    """The one that pip would take on this machine."""
    from unearth import Link

    by_tag = {
        tag: each
        for each in wheels
        for tag in parse_wheel_filename(Link(each.get("url") or each["path"]).filename)[3]
    }
    return next((by_tag[tag] for tag in sys_tags() if tag in by_tag), None)


def _by_name(requirements: Iterable[Requirement]) -> Iterable[Requirement]:
    """Merge the requirements that have the same name, combining their version limits."""
    merged: dict[str, Requirement] = {}
    for each in requirements:
        merged.setdefault(_name(each), each).specifier &= each.specifier
    return merged.values()


def _is_beside(wanted: Requirement) -> bool:
    return any(metadata.distributions(name=wanted.name))


def content_digest(distribution: metadata.Distribution) -> str:
    """A digest of the wheel's files, computed from the hashes in its RECORD."""
    files = (
        each
        for each in distribution.files or ()
        if each.hash and each.name not in _OF_THE_INSTALLER
    )
    listed = sorted(
        f"{each} {each.hash.value}" for each in files if each.hash and each.parts[0] != "bin"
    )
    return sha256("\n".join(listed).encode())


@cache
def shared_with_workers() -> frozenset[str]:
    """The SDK and all that it needs. A worker has one copy of each, and it is the Hub's."""
    found: set[str] = set()
    waiting = [SDK]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += map(_name, _requirements(metadata.requires(name) or ()))
    return frozenset(found)


def own_wheels() -> frozenset[str]:
    """The Hub's own wheels. On a public index, these names could belong to a stranger."""
    named = {_name(Requirement(text)) for text in metadata.requires(HUB) or ()}
    return frozenset({HUB, *(name for name in named if name.startswith(HUB))})


def _requirements(texts: Iterable[str]) -> list[Requirement]:
    def parsed() -> Iterator[Requirement]:
        for text in texts:
            with suppress(InvalidRequirement):
                yield Requirement(text)

    return [each for each in parsed() if not each.marker or each.marker.evaluate({"extra": ""})]


def _name(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)
