"""A quicker start and end for `check`, which editors and commit hooks run on every change."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def hurrying() -> Iterator[None]:
    """Run a whole process's command. It must start no program but workers."""
    from circle_hub_plugins.host import NO_PYDANTIC_PLUGINS, launch_spare

    if not os.environ.get("CIRCLE_HUB_URL"):
        launch_spare()
    os.environ.update(NO_PYDANTIC_PLUGINS)
    status: list[int] = []
    # Registered before the command's own handlers, so that it runs after them.
    atexit.register(_end_at_once, status)
    try:
        yield
    except SystemExit as end:
        status += [end.code] if isinstance(end.code, int) else []
        raise


def _end_at_once(status: list[int]) -> None:
    """Skip freeing every module and object, which takes as long as checking a small file."""
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()
        if status:
            os._exit(status[0])
