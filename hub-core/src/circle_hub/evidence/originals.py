"""The files that users upload or fetch, and who may refer to them."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from circle_hub_contracts import (
    SHORT_DIGEST,
    Origin,
    RecoverableError,
    Reference,
    Scheme,
    Shape,
    Source,
    short_ref,
)
from circle_hub_plugins.parsers import ZIP, media_type_of

from ..access import Caller, Offers, unavailable
from ..documents import Documents
from ..records import Kind, Record, Store, User, has_prefix, sha256, tables, upsert
from ..references import DocumentHandle
from ..wiring import wired
from ..wording import MESSAGES

if TYPE_CHECKING:
    from ..connectors import Connectors
    from ..knowledge import Knowledge

_sources = tables.sources


class Artifact(Shape):
    """A `source_artifact` record: a user uploaded or fetched these bytes."""

    digest: str
    name: str
    media_type: str
    bytes: int
    origin: Origin
    document_id: str


class BoundSource(Shape):
    """A source as it is stored in a run's record."""

    source: Source
    digest: str
    key: str
    """The parsed document's digest."""


@dataclass(frozen=True, slots=True)
class Original:
    """Bytes that the caller may read."""

    digest: str
    source: Source
    data: bytes | None = None
    """The bytes themselves, if they are not stored."""


def file_name(name: str) -> str:
    """The last part of a path, with either kind of slash."""
    return PurePosixPath(name.replace("\\", "/").strip()).name or "file"


def unstored(name: str, data: bytes) -> Original:
    """A file as it would be once it is uploaded."""
    digest = sha256(data)
    ref, short = short_ref(Scheme.SOURCE, digest), digest[:SHORT_DIGEST]
    return Original(digest, Source(ref=ref, document_id=short, name=file_name(name)), data)


def add_source(connection: Connection, record: Record) -> None:
    artifact = Artifact.model_validate(record.body)
    row = artifact.model_dump(include={"digest", "name", "origin", "document_id"}, mode="json")
    upsert(connection, _sources, row | {"user_id": record.provenance.user})


@wired
class Originals:
    store: Store
    documents: Documents
    knowledge: Knowledge
    connectors: Connectors
    offers: Offers

    def upload(self, caller: Caller, name: str, data: bytes) -> Artifact:
        self.store.settings.limit.hold("file", len(data))
        # A folder's zip is not compressed, and each check of it stores another.
        digest = self.store.objects.put(data, packed=media_type_of(name) == ZIP)
        return self._grant(caller, digest, name, len(data), None)

    def keep(self, caller: Caller, name: str, data: bytes) -> str:
        """Upload a file, and give its reference."""
        return short_ref(Scheme.SOURCE, self.upload(caller, name, data).digest)

    def data_of(self, original: Original) -> bytes:
        return self.store.objects.get(original.digest) if original.data is None else original.data

    def whole(self, caller: Caller, ref: str, at: str) -> Original:
        """The whole document that a `src:` reference or an external id names."""
        if not Reference.is_meant(ref):
            return self._fetch(caller, ref, at)
        reference = Reference.parse(ref)
        if reference.scheme is not Scheme.SOURCE or reference.selectors:
            raise MESSAGES.error("whole_document_needed", at)
        return self.by_digest(caller, reference.digest, at)

    def by_digest(self, caller: Caller, prefix: str, at: str) -> Original:
        """Find the caller's own or shared file by digest. Knowing a digest gives no access."""
        with self.store.read() as connection:
            rows = connection.execute(
                select(_sources).where(has_prefix(_sources.c.digest, prefix))
            ).all()
        own = [row for row in rows if row.user_id == caller.user.id]
        if not own and (known := self._from_knowledge(caller, prefix)):
            return known
        for row in own or (rows if caller.user.admin else ()):
            ref = short_ref(Scheme.SOURCE, row.digest)
            source = Source(ref=ref, document_id=row.document_id, name=row.name, origin=row.origin)
            return Original(row.digest, source)
        raise unavailable("another user's source" if rows else "no such source", at)

    def names(self, user: User) -> dict[str, str]:
        """By digest, the name under which the user has each source."""
        with self.store.read() as connection:
            own = select(_sources).where(_sources.c.user_id == user.id)
            return {row.digest: row.name for row in connection.execute(own)}

    def readable(self, user: User, digests: Collection[str]) -> set[str]:
        """The digests, among those given, whose bytes the user may read."""
        if user.admin or not digests:
            return set(digests)
        with self.store.read() as connection:
            own = select(_sources.c.digest).where(_sources.c.user_id == user.id)
            return set(connection.scalars(own.where(_sources.c.digest.in_(digests))))

    def documents_of(self, user: User) -> list[DocumentHandle]:
        """The documents that a user added or had shared with them, where they can be parsed."""
        documents = []
        for digest, name in sorted(self.names(user).items()):
            with suppress(RecoverableError):
                documents.append(self.documents.parse(digest, name))
        return documents

    def _grant(
        self, caller: Caller, digest: str, name: str, size: int, external_id: str | None
    ) -> Artifact:
        name = file_name(name)
        artifact = Artifact(
            digest=digest,
            name=name,
            media_type=media_type_of(name),
            bytes=size,
            origin=Origin.RESOURCE if external_id else Origin.UPLOAD,
            document_id=external_id or digest[:SHORT_DIGEST],
        )
        with self.store.write() as connection:
            by = caller.provenance(digest)
            add_source(
                connection, self.store.append(connection, Kind.SOURCE_ARTIFACT, artifact, by)
            )
        return artifact

    def _fetch(self, caller: Caller, external_id: str, at: str) -> Original:
        self.offers.require_knowledge(caller.user, at)
        if self.connectors.resources.get(external_id.strip().partition(":")[0]) is None:
            raise unavailable("no resource serves this external id", at)
        try:
            fetched = self.connectors.fetch(external_id)
        except RecoverableError as error:
            raise unavailable(str(error), at) from None
        digest = self.connectors.keep(fetched, caller.provenance(None))
        self._grant(caller, digest, fetched.name, len(fetched.data), fetched.id)
        return self.by_digest(caller, digest, at)

    def _from_knowledge(self, caller: Caller, prefix: str) -> Original | None:
        handle = (
            self.knowledge.source(prefix) if self.offers.may_read_knowledge(caller.user) else None
        )
        if handle is None:
            return None
        document_id = handle.digest[:SHORT_DIGEST]
        source = Source(
            ref=handle.ref, document_id=document_id, name=handle.name, origin=Origin.KNOWLEDGE
        )
        return Original(handle.digest, source)
