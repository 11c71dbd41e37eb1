"""Reading a local directory for a pack, with no way out of it."""

import os
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import to_json

from circle_hub_contracts import Listed, Read, Reply

from ..settings import Settings
from ..wording import MESSAGES


@dataclass(frozen=True)
class Directory:
    root: Path
    settings: Settings

    def send(self, read: Read) -> Reply:
        wanted = read.values.get("path", "")
        shown = ascii(wanted[:300])[1:-1] if not wanted.isprintable() else wanted[:300]
        if not self.root.is_dir():
            raise MESSAGES.error("directory_missing", path=self.root)
        try:
            path = self._inside(self.root / wanted)
            if path is None:
                raise MESSAGES.error("outside_directory", path=shown, root=self.root)
            body = self._listed(path) if read.method == "PROPFIND" else self._bytes(path)
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise MESSAGES.error("file_refused", path=shown, cause=cause) from None
        return Reply(url=path.as_uri(), body=body)

    def _inside(self, path: Path) -> Path | None:
        """Links are followed first. Hidden files, such as git's, and the Hub's data stay out."""
        root, real = self.root.resolve(), path.resolve()
        if not real.is_relative_to(root) or real.is_relative_to(self.settings.data):
            return None
        is_hidden = any(part.startswith(".") for part in real.relative_to(root).parts)
        return None if is_hidden else real

    def _bytes(self, path: Path) -> bytes:
        # Non-blocking, or a named pipe would hang the call.
        handle = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            data = os.read(handle, min(os.fstat(handle).st_size, self.settings.limit.file + 1))
        finally:
            os.close(handle)
        self.settings.limit.hold("file", len(data))
        return data

    def _listed(self, folder: Path) -> bytes:
        listed = []
        for path in sorted(folder.iterdir()):
            is_plain = path.is_file() or (path.is_dir() and not path.is_symlink())
            if is_plain and path.name.isprintable() and self._inside(path):
                stat, slash = path.stat(), "/" if path.is_dir() else ""
                version = f"{stat.st_mtime_ns} {stat.st_size}"
                listed.append(Listed(id=path.name + slash, title=path.name, version=version))
        return to_json(listed)
