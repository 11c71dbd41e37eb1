"""Files of the machine on which a command runs."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from circle_hub_contracts import HubError, Limits

from ..wording import MESSAGES
from .folders import pack_folder


def read_local(path: Path, limits: Limits, at: str | None = None) -> bytes:
    """Read a local file. Reading stops as soon as the file is over the size limit."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(limits.file + 1)
    except (OSError, ValueError, RuntimeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise MESSAGES.error(
            "file_unreadable", at, path=printable(str(path)), cause=cause
        ) from None
    limits.hold("file", len(data), at)
    return data


def read_file_or_folder(
    path: Path, limits: Limits, suffixes: Callable[[], Collection[str]], at: str | None = None
) -> tuple[str, bytes]:
    """The name and bytes to upload. A folder is packed; `suffixes` are those that packs read."""
    if not os.path.isdir(os.path.expanduser(path)):  # noqa: PTH111, PTH112  These never raise.
        return printable(path.name), read_local(path, limits, at)
    try:
        return pack_folder(path, limits, suffixes())
    except HubError as error:
        raise error.placed(at) if at else error from None


def printable(name: str) -> str:
    """Make a file name printable. It may contain bytes that are not valid text."""
    return name.encode(errors="replace").decode()
