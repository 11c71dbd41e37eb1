"""A signature over the count and Merkle root of the records. A chain would miss a cut-off tail."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, select, text

from circle_hub_contracts import Shape

from ..records import (
    SEAL_FILE,
    Kind,
    Provenance,
    Store,
    canonical,
    digest_of,
    disk_errors,
    locked,
    tables,
    write_durably,
)
from ..wording import MESSAGES
from .keys import SEALS, Trusted, is_signed_by, signing_key, trusted
from .merkle import MerkleTree

_LOCK = 0x4855_4202
records = tables.records


class SealedRange(Shape):
    """A stored object: the records since the previous seal, so that a missing one can be named."""

    before: str | None
    records: tuple[tuple[int, str, str], ...]
    """Each one's number, id and digest."""


class Seal(Shape):
    """An `action` record, of which the latest is also kept outside the database."""

    count: int
    last: int
    root: str
    peaks: tuple[str, ...]
    stretch: str
    at: str
    signature: str = ""

    @property
    def signed(self) -> bytes:
        return b"circle-hub seal 1\n" + canonical(
            self.model_dump(mode="json", exclude={"signature"})
        )

    def is_genuine(self, by: Trusted) -> bool:
        if by.vouched and digest_of(self.model_dump(mode="json")) in by.vouched:
            return True
        try:
            signature = bytes.fromhex(self.signature)
        except ValueError:
            return False
        return any(is_signed_by(key, signature, self.signed) for key in by.keys)


def outside(store: Store) -> list[Seal]:
    """This data directory's copy of the latest seal, and the bucket's."""
    path = store.settings.data / SEAL_FILE
    copies = {
        str(path): path.read_bytes() if path.exists() else None,
        SEAL_FILE: store.bucket.read_file(SEAL_FILE) if store.bucket else None,
    }
    found = []
    for where, data in copies.items():
        try:
            found += [] if data is None else [Seal.model_validate_json(data)]
        except ValueError:
            raise MESSAGES.error("seal_forged", when=where) from None
    return found


def latest_seal(store: Store) -> Seal | None:
    """The latest seal. Its signature is checked, or the next seal would legitimize a forgery."""
    inside = [Seal.model_validate(each.body) for each in store.find(Kind.ACTION, SEALS, last=1)]
    latest = max((*outside(store), *inside), key=lambda each: each.count, default=None)
    if latest and not latest.is_genuine(trusted(store)):
        raise MESSAGES.error("seal_forged", when=latest.at)
    return latest


def seal(store: Store) -> Seal:
    """Seal the records. It extends the furthest seal, so it can't hide removed records."""
    with disk_errors(), _one_at_a_time(store):
        made = _sealed(store, latest_seal(store))
        copy = made.model_dump_json().encode()
        if store.bucket:
            store.bucket.write_file(SEAL_FILE, copy)
        write_durably(store.settings.data / SEAL_FILE, copy)
    return made


@contextmanager
def _one_at_a_time(store: Store) -> Iterator[None]:
    """Lock sealing, so that a slower process can't replace the latest seal with an older one."""
    if store.database.is_sqlite:
        with locked(store.settings.data / "seal.lock"):
            yield
    else:
        with store.write() as connection:
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _LOCK})
            yield


def _sealed(store: Store, before: Seal | None) -> Seal:
    with store.write() as connection:
        if not store.database.is_sqlite:
            # Sequence numbers are assigned before commit, so wait for the writes under way.
            connection.execute(text("LOCK TABLE records IN SHARE MODE"))
        last = connection.scalar(select(func.max(records.c.seq))) or 0
    new = records.c.seq.between(before.last + 1 if before else 0, last)
    with store.read() as connection:
        found = select(records.c.seq, records.c.id, records.c.digest, records.c.subject).where(new)
        rows = connection.execute(found.order_by(records.c.seq)).all()
    if before and all(row.subject == SEALS for row in rows):
        return before
    return _next(store, before, [(row.seq, row.id, row.digest) for row in rows])


def _next(store: Store, before: Seal | None, rows: list[tuple[int, str, str]]) -> Seal:
    tree = MerkleTree(before.count, before.peaks) if before else MerkleTree()
    for _, _, digest in rows:
        tree.add(bytes.fromhex(digest))
    stretch = SealedRange(before=before.stretch if before else None, records=tuple(rows))
    made = Seal(
        count=tree.count,
        last=rows[-1][0] if rows else 0,
        root=tree.root,
        peaks=tree.peaks,
        stretch=store.objects.put(stretch.model_dump_json().encode(), packed=True),
        at=store.now(),
    )
    signature = signing_key(store).sign(made.signed).hex()
    made = made.model_copy(update={"signature": signature})
    with store.write() as connection:
        store.append(connection, Kind.ACTION, made, Provenance(subject=SEALS), "seal@1")
    return made
