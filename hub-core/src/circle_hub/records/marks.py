"""Refusing a process whose database and object store belong to different Hubs.

It would acknowledge writes that no other process could read. The *mark* is an object of random
bytes that a pointer names, so it is included in every copy and every backup.
"""

import secrets

from ..settings import Settings
from ..wording import MESSAGES
from . import pointers
from .bucket import Bucket
from .database import Database
from .folder import Folder
from .objects import Objects

MARK = "objects-mark"
SEAL_FILE = "seal.json"


def require_same_hub(
    settings: Settings, database: Database, objects: Objects, bucket: Bucket | None
) -> str | None:
    """Check the mark and return it. A SQLite database beside its own objects needs none."""
    # Read this before the pointer: a process starting concurrently writes its mark, then seals.
    is_in_use = bucket is not None and bucket.read_file(SEAL_FILE) is not None
    with database.read() as connection:
        mark: str | None = pointers.get(connection, MARK)
    if mark is None and (bucket or not database.is_sqlite):
        if is_in_use:
            raise MESSAGES.error("objects_of_another")
        if bucket and not all(map(bucket.has, Folder(settings.data / "objects").keys()[-1:])):
            raise MESSAGES.error("objects_elsewhere")
        ours = objects.put(secrets.token_bytes(32))
        with database.write() as connection:
            pointers.swap(connection, MARK, None, ours)
            mark = pointers.get(connection, MARK)
    if mark and not objects.has(mark):
        raise MESSAGES.error("objects_elsewhere")
    return mark
