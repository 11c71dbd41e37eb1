"""What each pack said of itself, kept on disk so that a start needs no worker."""

import contextlib
import hashlib
import tempfile
import time
from pathlib import Path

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
    same `circumstances`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str, circumstances: str) -> Description | Text | None:
        try:
            entry = _Entry.model_validate_json(self._path(key).read_bytes())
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
        # Without the cache the next start is slower, and nothing worse.
        with contextlib.suppress(OSError):
            self._folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(entry.model_dump_json().encode())
            Path(draft.name).replace(self._path(key))

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
