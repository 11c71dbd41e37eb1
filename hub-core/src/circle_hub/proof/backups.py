"""One file with a consistent state of the database and every object, for either database."""

import base64
import io
import json
import lzma
import os
import re
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Connection, LargeBinary, MetaData, Table, inspect, select, text
from sqlalchemy.exc import StatementError

from circle_hub_contracts import HubError, Problem

from ..records import (
    SEAL_FILE,
    Bucket,
    Database,
    Folder,
    ObjectBackend,
    Objects,
    Store,
    disk_errors,
    make_data_directory,
    migrate,
    pointers,
    revision_of,
    write_durably,
)
from ..settings import Settings
from ..wording import MESSAGES
from .keys import (
    SHARED_KEYS,
    SIGNING_KEY,
    as_pem,
    from_pem,
    read_or_make_key,
    trust,
    trusted,
    vouch,
)
from .seals import Seal, seal
from .verifying import verify_snapshot

LAST_BACKUP = "last-backup"
_MANIFEST, _FORMAT = "backup.json", 1
_MADE_AGAIN = ("passages", "indexed_documents", "alembic_version")
"""The search index differs between the databases, and fills again as it is used."""
_OBJECT = re.compile(r"objects/([0-9a-f]{64}(?:\.zst)?)")
_AT_A_TIME = 2_000
_IN_FLIGHT = 8
_FAULTS_SHOWN = 20
_DAMAGED = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_MISSHAPEN = (KeyError, ValueError, TypeError, AttributeError, OverflowError, StatementError)


@dataclass(frozen=True, slots=True)
class Written:
    records: int
    objects: int
    damage: tuple[Problem, ...]
    """What a restore of it will report."""


def back_up(store: Store, path: Path, *, even_damaged: bool = False) -> Written:
    """Write a backup. It is verified as a restore would verify it, then moved into place."""
    is_the_hubs = path.resolve().is_relative_to(store.settings.data) and path.is_file()
    if is_the_hubs and not zipfile.is_zipfile(path):
        raise MESSAGES.error("backup_over_data", path=path)
    if _is_another_file(path):
        raise MESSAGES.error("backup_over_file", path=path)
    sealed = seal(store)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            partial = Path(folder, "backup")
            written = _write_and_verify(store, sealed, partial)
            if written.damage and not even_damaged:
                refusal = MESSAGES.problem("backup_refused", count=len(written.damage))
                raise HubError(refusal, *written.damage[:_FAULTS_SHOWN])
            partial.chmod(0o600)
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise MESSAGES.error("output_unwritable", path=path, cause=error.strerror) from None
    if not written.damage:
        with store.write() as connection:
            pointers.put(connection, LAST_BACKUP, store.now())
    return written


def _is_another_file(path: Path) -> bool:
    """Whether something is there that is neither empty nor a backup. A workbook is a zip too."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST not in archive.namelist()
    except _DAMAGED:
        return True


def _write_and_verify(store: Store, sealed: Seal, path: Path) -> Written:
    by = trusted(store)
    with store.database.snapshot() as connection:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            counts = _write_tables(connection, archive)
            # Objects are listed afterwards: each is stored before the record that names it.
            counts["objects"] = _write_objects(store.objects.place, archive)
            manifest = {
                "format": _FORMAT,
                "revision": revision_of(connection),
                "at": store.now(),
                "public_keys": [as_pem(key) for key in by.keys],
                "vouched_seals": sorted(by.vouched),
                "counts": counts,
                "seal": sealed.model_dump(mode="json"),
            }
            archive.writestr(_MANIFEST, json.dumps(manifest))
        with zipfile.ZipFile(path) as archive:
            found = verify_snapshot(connection, Objects(_Archived(archive)), [sealed], by)
    return Written(counts["records"], counts["objects"], found.problems)


def _write_tables(connection: Connection, archive: zipfile.ZipFile) -> dict[str, int]:
    counts = {}
    for table in _tables(connection):
        with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as file:
            counts[table.name] = 0
            for row in _rows(connection, table):
                file.write(json.dumps(row._asdict(), default=_as_text).encode() + b"\n")
                counts[table.name] += 1
    return counts


def _write_objects(place: ObjectBackend, archive: zipfile.ZipFile) -> int:
    keys = place.keys()
    with ThreadPoolExecutor(_IN_FLIGHT) as threads:
        for some in _batches(keys):
            for key, data in zip(some, threads.map(place.read, some), strict=True):
                archive.writestr(f"objects/{key}", data or b"")
    return len(keys)


class _Archived:
    """A backup's objects, as a place to read from."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._keys = {m[1] for m in map(_OBJECT.fullmatch, archive.namelist()) if m}
        self._one_reader = threading.Lock()

    def has(self, key: str) -> bool:
        return key in self._keys

    def keys(self) -> list[str]:
        return sorted(self._keys)

    def read(self, key: str) -> bytes | None:
        with self._one_reader:
            return self._archive.read(f"objects/{key}") if self.has(key) else None

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        raise io.UnsupportedOperation


def _batches(keys: list[str]) -> Iterator[list[str]]:
    """Batch the keys: parallel transfers hide a bucket's latency, and batches limit memory."""
    return (keys[at : at + _IN_FLIGHT] for at in range(0, len(keys), _IN_FLIGHT))


def _rows(connection: Connection, table: Table) -> Iterator[Any]:
    if "seq" not in table.c:
        yield from connection.execute(select(table))
        return
    after = 0
    some = select(table).order_by(table.c.seq).limit(_AT_A_TIME)
    while rows := connection.execute(some.where(table.c.seq > after)).all():
        yield from rows
        after = rows[-1].seq


def restore(settings: Settings, path: Path) -> None:
    """The rows go in at the backup's own format; opening the Hub then migrates them."""
    bucket = Bucket(settings) if settings.objects_url else None
    database = Database(settings)
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != _FORMAT:
                raise MESSAGES.error("data_newer", found=manifest["format"], known=_FORMAT)
            make_data_directory(settings)
            _require_empty(database, settings)
            if bucket and bucket.read_file(SEAL_FILE) is not None:
                raise MESSAGES.error("objects_of_another")
            _read_objects(archive, bucket or Folder(settings.data / "objects"))
            _read(archive, manifest, database, settings.data)
    except (*_DAMAGED, *_MISSHAPEN) as error:
        cause = ascii(str(error).partition("\n")[0][:200])[1:-1]
        raise MESSAGES.error("archive_unreadable", path=path, cause=cause) from None
    finally:
        database.close()


def _require_empty(database: Database, settings: Settings) -> None:
    """A restore that failed left tables, but no row."""
    with database.read() as connection:
        if any(connection.execute(select(each).limit(1)).first() for each in _tables(connection)):
            raise MESSAGES.error("restore_not_empty", data=settings.data)


def _read_objects(archive: zipfile.ZipFile, place: ObjectBackend) -> None:
    with ThreadPoolExecutor(_IN_FLIGHT) as threads:
        for some in _batches(_Archived(archive).keys()):
            list(threads.map(place.write, some, [archive.read(f"objects/{key}") for key in some]))


def _read(archive: zipfile.ZipFile, manifest: Any, database: Database, data: Path) -> None:
    migrate(database, manifest["revision"])
    with database.write() as connection:
        for table in _tables(connection):
            with archive.open(f"tables/{table.name}.jsonl") as file:
                rows = _decoded(table, file)
                while some := list(islice(rows, _AT_A_TIME)):
                    connection.execute(table.insert(), some)
        if not database.is_sqlite:
            connection.execute(text("SELECT setval('records_seq_seq', max(seq)) FROM records"))
        for name in (SHARED_KEYS, SIGNING_KEY):  # Keys are not part of a backup.
            pointers.put(connection, name, None)
        read_or_make_key(data)
        with disk_errors():
            vouch(data, manifest.get("vouched_seals", ()))
            for pem in manifest["public_keys"]:
                trust(data, from_pem(pem.encode()))
            write_durably(data / SEAL_FILE, json.dumps(manifest["seal"]).encode())


def _tables(connection: Connection) -> list[Table]:
    names = (n for n in inspect(connection).get_table_names() if not n.startswith(_MADE_AGAIN))
    return [Table(name, MetaData(), autoload_with=connection) for name in sorted(names)]


def _as_text(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _kinds_of(column: Column[Any]) -> tuple[type, ...]:
    """The JSON types that a column allows. SQLite itself would store any value in any column."""
    own = column.type.python_type
    kind = {bytes: str, bool: int}.get(own, own)
    return (kind, type(None)) if column.nullable else (kind,)


def _decoded(table: Table, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    binary = [column.name for column in table.c if isinstance(column.type, LargeBinary)]
    kinds = {column.name: _kinds_of(column) for column in table.c}
    for row in map(json.loads, lines):
        if row.keys() != kinds.keys() or not all(isinstance(row[n], kinds[n]) for n in kinds):
            raise ValueError(f"a row of {table.name} does not fit its columns")
        yield row | {name: base64.b64decode(row[name]) for name in binary}
