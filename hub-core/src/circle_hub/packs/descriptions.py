"""A disk cache of each pack's description, so that starting the Hub needs no worker."""

import contextlib
import hashlib
import sys
import tempfile
import time
from pathlib import Path

from platformdirs import user_cache_path

from circle_hub_contracts import Shape, Text
from circle_hub_plugins.worker import Description

_RETRY_BROKEN_SECONDS = 600


class _Entry(Shape):
    description: Description | None = None
    problem: Text | None = None
    circumstances: str = ""
    written: float = 0


class DescriptionCache:
    """A failure is kept too, or an import that hangs would delay every command.

    Its cause may lie outside the pack's files, so it counts only for a while, and only under the
    same `circumstances`. A success is kept in the user's cache too, so that a new data directory
    (each demo and each `pack check` has one) does not start a worker for every pack.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shared = user_cache_path("circle-hub") / "manifests"

    def get(self, key: str, circumstances: str) -> Description | Text | None:
        own = self._get(self._folder, key, circumstances)
        return own or self._get(self._shared, key, circumstances)

    def _get(self, folder: Path, key: str, circumstances: str) -> Description | Text | None:
        try:
            entry = _Entry.model_validate_json((folder / _name(key)).read_bytes())
        except (OSError, ValueError):
            return None
        is_recent = 0 <= time.time() - entry.written < _RETRY_BROKEN_SECONDS
        if entry.problem and is_recent and entry.circumstances == circumstances:
            return entry.problem
        return entry.description

    def put(self, key: str, circumstances: str, outcome: Description | Text) -> None:
        if isinstance(outcome, Text):
            entry = _Entry(problem=outcome, circumstances=circumstances, written=time.time())
        else:
            entry = _Entry(description=outcome)
        for folder in (self._folder, self._shared) if entry.description else (self._folder,):
            # The cache is optional: without it the next start is only slower.
            with contextlib.suppress(OSError):
                folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                    draft.write(entry.model_dump_json().encode())
                Path(draft.name).replace(folder / _name(key))


def _name(key: str) -> str:
    """An import that works in one Python environment may fail in another."""
    return hashlib.sha256(f"{sys.prefix} {key}".encode()).hexdigest() + ".json"
