"""Bytecode for the workers, which may write no file and would compile each module on each start."""

import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source

from .files import Files

_SECONDS = 30


def compile_ahead(code: Iterable[Files]) -> None:
    """Compile what has no current bytecode, in another process. None of it is run."""
    sources = [path for files in code for path in files.paths() if _needs_compiling(path)]
    if not sources or sys.dont_write_bytecode:
        return
    # Checked by hash, since a time stamp misses an edit within the same second.
    options = ("-qq", "--invalidation-mode", "checked-hash", "-i", "-")
    with suppress(OSError, subprocess.TimeoutExpired):  # Without bytecode a start is only slower.
        subprocess.run(
            [sys.executable, "-I", "-S", "-m", "compileall", *options],
            input=b"\n".join(map(os.fsencode, sources)),
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )


def _needs_compiling(path: str) -> bool:
    if not path.endswith(".py") or "\n" in path:
        return False
    try:
        return os.stat(cache_from_source(path)).st_mtime < os.stat(path).st_mtime  # noqa: PTH116
    except OSError:
        return os.access(os.path.dirname(path), os.W_OK)  # noqa: PTH120
