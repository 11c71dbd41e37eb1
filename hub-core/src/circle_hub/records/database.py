"""Connections to SQLite or PostgreSQL, with the same guarantees on both."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    URL,
    Column,
    ColumnElement,
    Connection,
    Executable,
    Table,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.exc import (
    ArgumentError,
    DatabaseError,
    IntegrityError,
    InterfaceError,
    InvalidatePoolError,
)
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.pool import ConnectionPoolEntry

from ..settings import Settings
from ..wording import MESSAGES

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

_OLDEST_SQLITE = (3, 35)
"""The first version that supports RETURNING."""
_UTF8 = {"client_encoding": "utf8"}
_WAIT_SECONDS = 60
_CONNECTIONS = 32
"""The pool's size. All stay open, since PostgreSQL starts a process for each new one."""
_TRUSTED_SECONDS = 1
"""A connection that has been idle for longer is tested before it is used."""
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
"""Timeouts to detect a vanished server, for which TCP by itself would wait for hours."""


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            require_sqlite(_OLDEST_SQLITE)
        patience = {name: value for name, value in _PATIENCE.items() if name not in url.query}
        # Transactions are begun by hand: a read then costs one round trip, not three.
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_size=_CONNECTIONS,
            max_overflow=-1 if self.is_sqlite else 0,
            pool_use_lifo=True,
            hide_parameters=True,
            connect_args={"timeout": _WAIT_SECONDS} if self.is_sqlite else patience | _UTF8,
        )
        if self.is_sqlite:
            event.listen(self._engine, "connect", _make_durable)
        else:
            # Runs before SQLAlchemy's own first query, which would fail on another encoding.
            event.listen(self._engine, "connect", _require_utf8, insert=True)
            event.listen(self._engine, "checkin", _note_use)
            event.listen(self._engine, "checkout", _test_if_idle)
        # SQLite's own wait for the write lock polls; threads queue here instead.
        self._one_writer = threading.Lock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with database_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Don't nest them."""
        with self._one_writer, self.read() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            yield connection  # On an error the pool rolls the connection back.
            connection.exec_driver_sql("COMMIT")

    def write_once(self) -> AbstractContextManager[Connection]:
        """A connection for one write statement. On PostgreSQL it saves two round trips."""
        return self.write() if self.is_sqlite else self.read()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A consistent read-only transaction that blocks no writer."""
        with self.read() as connection:
            isolation = "" if self.is_sqlite else " ISOLATION LEVEL REPEATABLE READ READ ONLY"
            connection.exec_driver_sql(f"BEGIN{isolation}")
            yield connection

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def database_errors() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise
    except (DatabaseError, InterfaceError, PoolTimeoutError) as error:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise MESSAGES.error("database_failed", cause=cause) from error


def insert_new(connection: Connection, table: Table, **row: object) -> bool:
    """Insert a row unless one has its key, and say whether it was inserted."""
    return connection.execute(_inserting(connection.dialect.name, table), row).rowcount == 1


def upsert(connection: Connection, table: Table, row: Mapping[str, object]) -> None:
    connection.execute(_upserting(connection.dialect.name, table, tuple(row)), row)


def has_prefix(digest: Column[str], prefix: str) -> ColumnElement[bool]:
    """Match hex digests by prefix, as a range that both databases can serve from an index."""
    return digest.between(prefix.ljust(64, "0"), prefix.ljust(64, "f"))


# Building a statement costs more than running it, so each is built once.


@cache
def _inserting(dialect: str, table: Table) -> Executable:
    return (
        _insert(dialect, table).on_conflict_do_nothing().execution_options(preserve_rowcount=True)
    )


@cache
def _upserting(dialect: str, table: Table, columns: tuple[str, ...]) -> Executable:
    statement = _insert(dialect, table)
    changes = {name: statement.excluded[name] for name in columns}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes)


def _insert(dialect: str, table: Table) -> "sqlite.Insert | postgresql.Insert":
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)  # type: ignore[no-any-return]


def sqlite_file(settings: Settings) -> Path | None:
    url = _url(settings)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data / "hub.sqlite3"))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        raise MESSAGES.error("database_url_invalid") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database:
        return url
    raise MESSAGES.error("database_url_invalid")


def require_sqlite(oldest: tuple[int, int]) -> None:
    if sqlite3.sqlite_version_info < oldest:
        found, needed = (".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, oldest))
        raise MESSAGES.error("sqlite_too_old", found=found, needed=needed)


def _require_utf8(connection: Any, _: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise MESSAGES.error("database_not_utf8", encoding=encoding)


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")


def _note_use(_: object, entry: ConnectionPoolEntry) -> None:
    entry.info["used"] = time.monotonic()


def _test_if_idle(connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
    """Test only idle connections, to save a round trip. The pool replaces one that fails."""
    now = time.monotonic()
    if now - entry.info.get("used", now) > _TRUSTED_SECONDS:
        try:
            connection.execute("SELECT 1")
        except Exception as error:
            raise InvalidatePoolError from error
