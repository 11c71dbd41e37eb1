"""Where a pack's code is on disk, and whether it has changed."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

Stamp = tuple[tuple[str, int, int], ...]


@dataclass(frozen=True)
class Files:
    """The location of a pack's or the SDK's code on disk."""

    modules: Mapping[str, Path]
    """Its top-level modules, each with its file or folder."""
    entry_point: str | None = None
    requires: tuple[str, ...] = ()
    """What it needs from the Hub's own environment."""
    folder: Path | None = None
    """For an installed version: its own site folder, with its own dependencies."""

    def stamp(self) -> Stamp:
        """A value that changes whenever a file changes. Computing it reads no file's content."""
        stats = ((path, _stat(path)) for _, path in self._each())
        return tuple((path, stat.st_size, stat.st_ctime_ns) for path, stat in stats if stat)

    def digest(self) -> str:
        """A digest of the files that does not depend on where they are installed."""
        total = hashlib.sha256(f"{self.entry_point}\n".encode())
        total.update(self.folder.name.encode() if self.folder else b"")
        for name, path in self._each():
            total.update(os.fsencode(name) + b"\0")
            total.update(hashlib.sha256(Path(path).read_bytes()).digest())
        return total.hexdigest()

    def have(self, digest: str) -> bool:
        try:
            return self.digest() == digest
        except OSError:
            return False

    def paths(self) -> list[str]:
        return [path for _, path in self._each()]

    def _each(self) -> Iterator[tuple[str, str]]:
        for _, place in sorted(self.modules.items()):
            if place.is_dir():
                yield from _walk(place.name, str(place))
            elif place.is_file():
                yield place.name, str(place)


def _walk(name: str, folder: str) -> Iterator[tuple[str, str]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name == "__pycache__" or entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(f"{name}/{entry.name}", entry.path)
        elif entry.is_file():
            yield f"{name}/{entry.name}", entry.path


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116 - this runs for every file, on every call of a run
    except OSError:
        return None
