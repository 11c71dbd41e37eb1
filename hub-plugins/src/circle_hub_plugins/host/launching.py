"""Launching a worker's process. It imports only Python's own modules, so it can be called first."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_SDK_MODULES = ("circle_hub_contracts", "circle_hub_plugins")
NO_PYDANTIC_PLUGINS = {"PYDANTIC_DISABLE_PLUGINS": "__all__"}
"""Without it, pydantic searches every installed distribution, and imports what it finds."""
_BOOT_SCRIPT = Path(__file__).parent.with_name("worker") / "boot.py"


class Launched(NamedTuple):
    """A process that imports the SDK, and then waits for its plan."""

    process: "subprocess.Popen[bytes]"
    replies: int


_spares: list[Launched] = []


def boot_command(site_folders: Iterable[str], modules: Mapping[str, str]) -> list[str]:
    """`-S` keeps the code in `.pth` files from running; `-u` lets the Hub see a print at once."""
    places = json.dumps([[*site_folders], modules])
    return [sys.executable, "-I", "-S", "-u", "-X", "utf8", str(_BOOT_SCRIPT), places]


def launch(command: Sequence[str]) -> Launched:
    # Some builds of Python find their own library only by this variable.
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    replies, theirs = os.pipe()
    try:
        process = subprocess.Popen(
            [*command, str(theirs)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs],
            env=environment | NO_PYDANTIC_PLUGINS,
            cwd="/",
            start_new_session=True,
        )
    except OSError:
        os.close(replies)
        raise
    finally:
        os.close(theirs)
    return Launched(process, replies)


def launch_spare() -> None:
    """Launch the next worker now, so that it imports the SDK while this process imports its own.

    Call it on the main thread. A spare that is never used ends with this process.
    """
    if sys.platform == "linux":  # On macOS the sandbox must be known at the launch.
        modules = {name: str(place) for name, place in sdk_places().items()}
        with suppress(OSError):
            _spares.append(launch(boot_command(filter(os.path.isabs, sys.path), modules)))


def take_spare() -> Launched | None:
    with suppress(IndexError):
        return _spares.pop()
    return None


def sdk_places() -> dict[str, Path]:
    return {name: place for name in _SDK_MODULES if (place := place_of(name))}


def place_of(name: str) -> Path | None:
    """Where a top-level module is. Finding one runs none of its code."""
    spec = find_spec(name)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations))).resolve()
    return Path(spec.origin).resolve() if spec and spec.origin and spec.has_location else None
