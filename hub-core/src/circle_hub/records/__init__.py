"""The database, objects and accounts. This layer knows nothing of what a record means."""

from . import pointers, tables
from .accounts import OPERATOR, Accounts, Token, User
from .bucket import Bucket
from .canonical import Clock, canonical, digest_of, new_id, sha256, system_clock, timestamp
from .database import Database, database_errors, has_prefix, insert_new, upsert
from .folder import Folder, disk_errors, locked, write_durably
from .marks import SEAL_FILE
from .objects import ObjectBackend, Objects
from .recent import Recent
from .record import Kind, Provenance, Record, in_batches, is_intact
from .schema import holds_a_hub, migrate, revision_of, scratch_database
from .shapes import ShapeStore
from .store import Store, make_data_directory

__all__ = [
    "OPERATOR",
    "SEAL_FILE",
    "Accounts",
    "Bucket",
    "Clock",
    "Database",
    "Folder",
    "Kind",
    "ObjectBackend",
    "Objects",
    "Provenance",
    "Recent",
    "Record",
    "ShapeStore",
    "Store",
    "Token",
    "User",
    "canonical",
    "database_errors",
    "digest_of",
    "disk_errors",
    "has_prefix",
    "holds_a_hub",
    "in_batches",
    "insert_new",
    "is_intact",
    "locked",
    "make_data_directory",
    "migrate",
    "new_id",
    "pointers",
    "revision_of",
    "scratch_database",
    "sha256",
    "system_clock",
    "tables",
    "timestamp",
    "upsert",
    "write_durably",
]
