"""Files on this machine's disk."""

import fcntl
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..wording import MESSAGES


class Folder:
    """Files that appear whole or not at all, and are on disk once written."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def has(self, key: str) -> bool:
        return os.access(self._path(key), os.F_OK)

    def keys(self) -> list[str]:
        return sorted(path.name for path in self._root.glob("??/[0-9a-f]*"))

    def read(self, key: str) -> bytes | None:
        try:
            # A diff reads hundreds of small objects, and pathlib would take half of its time.
            with open(self._path(key), "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise MESSAGES.error("disk_unreadable", cause=error.strerror) from error

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        path = Path(self._path(key))
        with disk_errors():
            if not path.parent.is_dir():
                path.parent.mkdir(parents=True, exist_ok=True)
                _sync(self._root)
            write_durably(path, data) if durable else _replace(path, data, lambda _: None)

    def _path(self, key: str) -> str:
        return f"{self._root}/{key[:2]}/{key}"


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MESSAGES.error("disk_failed", cause=error.strerror or str(error)) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread holds the lock with this file's name."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def write_durably(path: Path, data: bytes) -> None:
    """Replace a file atomically. Only its owner may read it."""
    _replace(path, data, os.fsync)
    _sync(path.parent)


def _replace(path: Path, data: bytes, sync: Callable[[int], None]) -> None:
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            sync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
