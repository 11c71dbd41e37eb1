"""Recognising a target by its location."""

import os
import re
import socket
import subprocess
from hashlib import sha256
from pathlib import Path


def path_digest(path: Path) -> str:
    """A digest that identifies a target's location from round to round.

    In a Git repository it covers the remote and the path within the repository, so every clone and
    CI job gets the same digest.
    """
    place = path.expanduser().resolve()
    where = f"{socket.gethostname()}:{place}"
    top = next((each for each in (place, *place.parents) if (each / ".git").exists()), None)
    if top and (origin := _origin(top)):
        where = f"{origin}:{place.relative_to(top)}"
    return sha256(os.fsencode(where)).hexdigest()


def _origin(top: Path) -> str | None:
    """The remote's host and path, which are the same over SSH and HTTPS and hold no password."""
    try:
        command = ["git", "config", "--file", str(top / ".git" / "config"), "remote.origin.url"]
        url = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    bare = re.sub(r"^.*@|\.git/?$", "", re.sub(r"^\w+://", "", url))
    return re.sub(r":(\d+/)?", "/", bare, count=1).casefold()
