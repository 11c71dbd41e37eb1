"""The database and its objects."""

from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import Connection, bindparam, insert, select

from circle_hub_contracts import Shape

from ..settings import Settings
from ..wording import MESSAGES
from .bucket import Bucket
from .canonical import Clock, canonical, new_id, sha256, system_clock, timestamp
from .database import Database, sqlite_file
from .folder import Folder, locked
from .marks import require_same_hub
from .objects import Objects
from .record import Kind, Provenance, Record
from .schema import migrate
from .tables import records

_APPEND = insert(records).returning(records.c.seq)
_BY_DIGEST = (
    select(records)
    .where(records.c.digest.between(bindparam("least"), bindparam("most")))
    .order_by(records.c.seq)
    .limit(1)
)
_ABOUT = (
    select(records)
    .where(records.c.kind == bindparam("kind"), records.c.subject == bindparam("subject"))
    .order_by(records.c.seq.desc())
)
_OF_KIND = select(records).where(records.c.kind == bindparam("kind")).order_by(records.c.seq.desc())


def make_data_directory(settings: Settings) -> None:
    for folder in ("", "keys", "objects", "logs"):
        (settings.data / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    if file := sqlite_file(settings):
        # SQLite would create the file world-readable, and an existing folder may not be private.
        with suppress(FileExistsError):
            file.touch(mode=0o600, exist_ok=False)


class Store:
    """Put an object first, then append the record that names it in a `write()` block."""

    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        self.settings = settings
        self.clock = clock
        self.bucket = Bucket(settings) if settings.objects_url else None
        self.objects = Objects(self.bucket or Folder(settings.data / "objects"))
        self.database = Database(settings)
        self.read = self.database.read
        self.write = self.database.write
        try:
            make_data_directory(settings)
            with locked(settings.data / "open.lock"):
                migrate(self.database)
        except OSError as error:
            raise MESSAGES.error(
                "data_unusable", path=settings.data, cause=error.strerror
            ) from None
        self._mark = require_same_hub(settings, self.database, self.objects, self.bucket)

    def probe(self) -> None:
        """Raise unless both the database and the object store answer."""
        self.record("0" * 64)
        if self._mark and not self.objects.has(self._mark):
            raise MESSAGES.error("objects_elsewhere")

    def now(self) -> str:
        return timestamp(self.clock())

    def append(
        self,
        connection: Connection,
        kind: Kind,
        body: Shape | Mapping[str, object],
        provenance: Provenance,
        schema: str | None = None,
    ) -> Record:
        """Add a record. `schema` tells apart bodies of one kind; by default `<kind>@1`."""
        plain = body.model_dump(mode="json") if isinstance(body, Shape) else body
        schema = schema or f"{kind}@1"
        created_at, record_id = self.now(), new_id("rcd")
        content = canonical(
            {
                "kind": kind.value,
                "schema": schema,
                "provenance": provenance.model_dump(exclude_none=True),
                "created_at": created_at,
                "body": plain,
            }
        )
        digest = sha256(content)
        row = {"id": record_id, "kind": kind.value, "digest": digest, "canonical": content}
        seq = connection.execute(_APPEND, row | {"subject": provenance.subject}).scalar_one()
        return Record(seq, record_id, kind, schema, digest, provenance, created_at, plain)

    def record(self, digest_prefix: str) -> Record | None:
        bounds = {"least": digest_prefix.ljust(64, "0"), "most": digest_prefix.ljust(64, "f")}
        with self.read() as connection:
            row = connection.execute(_BY_DIGEST, bounds).first()
        return Record.from_row(row) if row else None

    def require(self, digest: str) -> Record:
        """A record that another record names."""
        record = self.record(digest)
        if record is None:
            raise MESSAGES.error("object_damaged", digest=digest)
        return record

    def find(self, kind: Kind, subject: str | None = None, last: int | None = None) -> list[Record]:
        """Records of a kind, oldest first; with `last`, only that many of the newest."""
        found = _OF_KIND if subject is None else _ABOUT
        found = found if last is None else found.limit(last)
        with self.read() as connection:
            rows = connection.execute(found, {"kind": kind.value, "subject": subject}).all()
        return [Record.from_row(row) for row in reversed(rows)]

    def close(self) -> None:
        self.database.close()
