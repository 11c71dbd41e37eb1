"""Which workers `check` starts before the database is open. A wrong guess costs only time."""

import os
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from pydantic_core import to_json

from circle_hub_plugins.worker import Request

from .pool import Rehearsal
from .versions import PackVersion

_SAMPLE = b"Title\n=====\n"


def workers_for(
    pack: PackVersion, folders: Sequence[Path], cache: Path
) -> tuple[int, Rehearsal | None]:
    """How many, and what each is to rehearse."""
    if not (folders and pack.has("hub_read_member")):
        return 1, None
    run, sizes = {"task": pack.manifest.check_task}, {"a.md": len(_SAMPLE)}
    request = Request(action="members", subject="hub_read_member")
    # A second worker pays off only if most files must be read.
    count = min(2, os.cpu_count() or 1) if _is_first_reading(pack, folders, cache) else 1
    return count, (request, [to_json(run), to_json(sizes), _SAMPLE])


def _is_first_reading(pack: PackVersion, folders: Sequence[Path], cache: Path) -> bool:
    named = ascii([pack.digest, *map(os.path.abspath, folders)])
    mark = cache / "folders" / sha256(named.encode()).hexdigest()
    try:
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch(exist_ok=False)
    except OSError:
        return False
    return True
