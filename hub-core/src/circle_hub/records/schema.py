"""Bringing a database up to this release, forward only."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, inspect, text

from ..settings import Settings
from ..wording import MESSAGES
from .database import Database, database_errors, require_sqlite, sqlite_file

_MIGRATIONS = Path(__file__).parent / "migrations"
_LOCK = 0x4855_4201
_FIRST_WITH_UPSERT = (3, 24)
_ONE_UPGRADE = threading.Lock()
"""Alembic keeps the connection that it works on in a global."""


def migrate(database: Database, to: str | None = None) -> None:
    """Migrate to the latest schema, or only as far as `to`."""
    # Alembic takes a third of a second to import, so the usual case reads the file names alone.
    known = sorted(path.name.partition("_")[0] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
    with database.read() as connection:
        current = revision_of(connection)
    for named in filter(None, (current, to)):
        if named not in known:
            raise MESSAGES.error("data_newer", found=named, known=known[-1])
    if current == (to or known[-1]):
        return

    with database.write() as connection:
        if not database.is_sqlite:  # SQLite's write transaction is already exclusive.
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _LOCK})
        _upgrade(connection, to or "head")


@contextmanager
def scratch_database() -> Iterator[Connection]:
    """An empty database with the Hub's tables, in a temporary file that even a kill removes."""
    require_sqlite(_FIRST_WITH_UPSERT)
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(""), poolclass=NullPool)
    with database_errors(), engine.connect() as connection:
        _upgrade(connection, "head")
        yield connection


def _upgrade(connection: Connection, to: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _ONE_UPGRADE:
        command.upgrade(config, to)


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def holds_a_hub(settings: Settings) -> bool:
    """Whether the settings point to an existing Hub. This creates nothing."""
    if file := sqlite_file(settings):
        return file.is_file()
    with closing(Database(settings)) as database, database.read() as connection:
        return revision_of(connection) is not None
