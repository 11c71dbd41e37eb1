"""Bytes that users bring, and who may name them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from sqlalchemy import select

from circle_hub_contracts import (
    SHORT_DIGEST,
    Origin,
    RecoverableError,
    Reference,
    Scheme,
    Source,
    short_ref,
)
from circle_hub_plugins.parsers import media_type_of

from ..records import Kind, User, has_prefix, tables
from ..references import Held
from ..wording import MESSAGES
from . import index
from .caller import Caller, unavailable
from .engine import Engine
from .offers import hold_to_knowledge_reader, may_read_knowledge
from .stored import Artifact


@dataclass(frozen=True, slots=True)
class Original:
    """Stored bytes that the caller may read."""

    digest: str
    source: Source


def file_name(name: str) -> str:
    """The last part of a name as any system writes it. Nothing is ever stored under it."""
    return PurePosixPath(name.replace("\\", "/").strip()).name or "file"


def keep_upload(engine: Engine, caller: Caller, name: str, data: bytes) -> Artifact:
    engine.limits.hold("file", len(data))
    return _grant(engine, caller, engine.store.objects.put(data), name, len(data), None)


def _grant(
    engine: Engine, caller: Caller, digest: str, name: str, size: int, external_id: str | None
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
    with engine.store.write() as connection:
        record = engine.store.append(
            connection, Kind.SOURCE_ARTIFACT, artifact, caller.stamp(digest)
        )
        index.add_source(connection, record)
    return artifact


def whole_original(engine: Engine, caller: Caller, ref: str, at: str) -> Original:
    """The document that a `src:` reference names as a whole, or that an external id names now."""
    if not Reference.is_meant(ref):
        return _external(engine, caller, ref, at)
    reference = Reference.parse(ref)
    if reference.scheme is not Scheme.SOURCE or reference.selectors:
        raise MESSAGES.error("whole_document_needed", at)
    return original(engine, caller, reference.digest, at)


def original(engine: Engine, caller: Caller, prefix: str, at: str) -> Original:
    """Knowing a digest gives no right: the bytes must be the caller's, or of a shared run."""
    sources = tables.sources
    with engine.store.read() as connection:
        rows = connection.execute(select(sources).where(has_prefix(sources.c.digest, prefix))).all()
    own = [row for row in rows if row.user_id == caller.user.id]
    if not own and (known := _from_knowledge(engine, caller, prefix)):
        return known
    for row in own or (rows if caller.user.admin else ()):
        ref = short_ref(Scheme.SOURCE, row.digest)
        source = Source(ref=ref, document_id=row.document_id, name=row.name, origin=row.origin)
        return Original(row.digest, source)
    raise unavailable("another user's source" if rows else "no such source", at)


def _external(engine: Engine, caller: Caller, external_id: str, at: str) -> Original:
    hold_to_knowledge_reader(engine, caller.user, at)
    if engine.connectors.resources.get(external_id.strip().partition(":")[0]) is None:
        raise unavailable("no resource serves this external id", at)
    try:
        fetched = engine.connectors.fetch(external_id)
    except RecoverableError as error:
        raise unavailable(str(error), at) from None
    digest = engine.connectors.keep(fetched, caller.stamp(None))
    _grant(engine, caller, digest, fetched.name, len(fetched.data), fetched.id)
    return original(engine, caller, digest, at)


def _from_knowledge(engine: Engine, caller: Caller, prefix: str) -> Original | None:
    held = engine.knowledge.source(prefix) if may_read_knowledge(engine, caller.user) else None
    if held is None:
        return None
    document_id = held.digest[:SHORT_DIGEST]
    source = Source(ref=held.ref, document_id=document_id, name=held.name, origin=Origin.KNOWLEDGE)
    return Original(held.digest, source)


def readable_digests(engine: Engine, user: User, digests: Collection[str]) -> set[str]:
    """Those among them that the user brought or was shared."""
    sources = tables.sources
    own = select(sources.c.digest).where(
        sources.c.user_id == user.id, sources.c.digest.in_(digests)
    )
    with engine.store.read() as connection:
        return set(connection.scalars(own))


def own_documents(engine: Engine, user: User) -> list[Held]:
    """The readable ones among those that a user brought or was shared."""
    sources = tables.sources
    with engine.store.read() as connection:
        own = select(sources).where(sources.c.user_id == user.id).order_by(sources.c.digest)
        rows = connection.execute(own).all()
    documents = []
    for row in rows:
        with suppress(RecoverableError):
            documents.append(engine.documents.parse(row.digest, row.name))
    return documents
