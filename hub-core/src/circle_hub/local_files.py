"""Files of the machine on which the Hub runs."""

from pathlib import Path

from circle_hub_contracts import Limits

from .wording import MESSAGES


def read_local(path: Path, limits: Limits, at: str | None = None) -> bytes:
    """A file of this machine. One that is over the limit is not read to its end."""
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


def printable(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return name.encode(errors="replace").decode()
