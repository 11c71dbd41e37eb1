"""Putting a pack and its own dependencies into a folder, with uv."""

import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from circle_hub_plugins.host import SDK

from ..records import sha256
from ..wording import MESSAGES

HUB = "circle-hub"
_SECONDS = 900
_OF_THE_INSTALLER = (
    "INSTALLER",
    "REQUESTED",
    "RECORD",
    "direct_url.json",
    "uv_cache.json",
    "uv_build.json",
)


@dataclass(frozen=True)
class Fetcher:
    folder: Path
    find_links: Sequence[Path] = ()
    may_build: bool = True
    """Building runs the source's own code, unconfined."""

    def pack(self, source: str) -> metadata.Distribution:
        """The source's one distribution, with no dependency yet."""
        path = Path(source).expanduser()
        is_named = not path.exists() and ":" not in source
        if is_named and (
            "/" in source or source.endswith(".whl") or not (named := _requirements([source]))
        ):
            raise MESSAGES.error("pack_source_absent", source=source)
        if is_named and not self.find_links and _name(named[0]) in own_wheels():
            raise MESSAGES.error("pack_not_on_index", name=source)
        self._install(
            [str(path.resolve()) if path.exists() else source], "--no-deps", offline=is_named
        )
        return next(iter(self._present().values()))

    def dependencies(self) -> tuple[str, ...]:
        """Add what the folder's distributions need. Gives what the Hub's environment must meet."""
        while siblings := [each for each in self._lacking() if self._is_linked_pack(each)]:
            self._install([str(each) for each in siblings], "--no-deps", offline=True)
        if any(_name(each) == HUB for each in self._lacking()):
            raise MESSAGES.error("pack_needs_core")
        shared = shared_with_workers() | own_wheels()
        shared |= {name for name in map(_name, self._lacking()) if name.startswith(HUB)}
        if own := [str(each) for each in self._lacking() if _name(each) not in shared]:
            excluded = self.folder.parent / "excluded.txt"
            excluded.write_text("\n".join(shared))
            self._install(own, "--excludes", str(excluded), offline=True)
        lacking = self._lacking()
        for each in lacking:
            if _name(each).startswith(HUB) and not any(metadata.distributions(name=each.name)):
                raise MESSAGES.error("pack_not_on_index", name=each)
        return tuple(dict.fromkeys(map(str, lacking)))

    def _present(self) -> dict[str, metadata.Distribution]:
        found = metadata.distributions(path=[str(self.folder)])
        return {canonicalize_name(each.name): each for each in found}

    def _lacking(self) -> list[Requirement]:
        present = self._present()
        wanted = _requirements(text for each in present.values() for text in each.requires or ())
        return [each for each in wanted if _name(each) not in present]

    def _is_linked_pack(self, wanted: Requirement) -> bool:
        name = _name(wanted)
        wheels = (any(links.glob(f"{name.replace('-', '_')}-*.whl")) for links in self.find_links)
        return name.startswith(f"{HUB}-pack-") and any(wheels)

    def _install(self, what: Sequence[str], *options: str, offline: bool) -> None:
        from uv import find_uv_bin

        command = [find_uv_bin(), "pip", "install", "--quiet", "--color=never", "--no-sources"]
        command += ["--python", sys.executable, "--target", str(self.folder), "--link-mode=copy"]
        command += [f"--find-links={links.resolve()}" for links in self.find_links]
        command += ["--no-index"] * (offline and bool(self.find_links))
        command += ["--compile-bytecode"] + ["--no-build"] * (not self.may_build)
        try:
            done = subprocess.run(
                [*command, *options, "--", *what],
                cwd=self.folder.parent,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise MESSAGES.error("pack_not_fetched", cause=f"uv: {error.timeout} s") from None
        if done.returncode:
            raise MESSAGES.error(
                "pack_not_fetched", cause=_gist(done.stderr.decode(errors="replace"))
            )
        metadata.MetadataPathFinder().invalidate_caches()


def content_digest(distribution: metadata.Distribution) -> str:
    """Of the files that the wheel brought, by the hashes in its RECORD."""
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
    """None is on a public index, where the same name could be a stranger's."""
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


def _gist(output: str) -> str:
    """uv's own words, without a build backend's traceback."""
    head, cut, rest = output.partition("Traceback (most recent call last)")
    last = [line for line in rest.splitlines() if "Error" in line][-1:] if cut else []
    return " ".join(" ".join([head, *last]).split())[:800]
