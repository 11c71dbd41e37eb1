"""The database, objects and accounts. This layer knows nothing of what a record means."""

from . import pointers, tables
from .accounts import OPERATOR, Accounts, Token, User
from .canonical import Clock, canonical, digest_of, new_id, sha256, system_clock, timestamp
from .database import Database, has_prefix, insert_new, upsert
from .objects import Folder, Objects, write_durably
from .recent import Recent
from .record import Kind, Provenance, Record
from .schema import migrate, revision_of
from .store import Store

__all__ = [
    "OPERATOR",
    "Accounts",
    "Clock",
    "Database",
    "Folder",
    "Kind",
    "Objects",
    "Provenance",
    "Recent",
    "Record",
    "Store",
    "Token",
    "User",
    "canonical",
    "digest_of",
    "has_prefix",
    "insert_new",
    "migrate",
    "new_id",
    "pointers",
    "revision_of",
    "sha256",
    "system_clock",
    "tables",
    "timestamp",
    "upsert",
    "write_durably",
]
