"""A signature over the count and Merkle root of the records. A chain would miss a cut-off tail."""

from pathlib import Path

from sqlalchemy import func, select, text

from circle_hub_contracts import Shape

from ..records import Kind, Provenance, Store, canonical, tables, write_durably
from ..wording import MESSAGES
from .keys import signing_key
from .merkle import Tree

SUBJECT = "seal"
records = tables.records


class Stretch(Shape):
    """An object: the records since the seal before, so that a missing one can be named."""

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


def outside_path(store: Store) -> Path:
    return store.settings.data / "seal.json"


def outside(store: Store) -> Seal | None:
    try:
        return Seal.model_validate_json(outside_path(store).read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        raise MESSAGES.error("seal_forged", when=outside_path(store)) from None


def seal(store: Store) -> Seal:
    """It goes on from the furthest seal, so it never covers up records that were removed."""
    inside = [Seal.model_validate(each.body) for each in store.find(Kind.ACTION, SUBJECT, last=1)]
    before = max(filter(None, (outside(store), *inside)), key=lambda each: each.count, default=None)
    with store.write() as connection:
        if not store.database.is_sqlite:
            # Numbers are drawn before commits, so wait until no lower one is still under way.
            connection.execute(text("LOCK TABLE records IN SHARE MODE"))
        last = connection.scalar(select(func.max(records.c.seq))) or 0
    new = records.c.seq.between(before.last + 1 if before else 0, last)
    with store.read() as connection:
        found = select(records.c.seq, records.c.id, records.c.digest, records.c.subject).where(new)
        rows = connection.execute(found.order_by(records.c.seq)).all()
    if before and all(row.subject == SUBJECT for row in rows):
        made = before
    else:
        made = _next(store, before, [(row.seq, row.id, row.digest) for row in rows])
    write_durably(outside_path(store), made.model_dump_json().encode())
    return made


def _next(store: Store, before: Seal | None, rows: list[tuple[int, str, str]]) -> Seal:
    tree = Tree(before.count, before.peaks) if before else Tree()
    for _, _, digest in rows:
        tree.add(bytes.fromhex(digest))
    stretch = Stretch(before=before.stretch if before else None, records=tuple(rows))
    made = Seal(
        count=tree.count,
        last=rows[-1][0] if rows else 0,
        root=tree.root,
        peaks=tree.peaks,
        stretch=store.objects.put(stretch.model_dump_json().encode(), packed=True),
        at=store.now(),
    )
    signature = signing_key(store.settings.data).sign(made.signed).hex()
    made = made.model_copy(update={"signature": signature})
    with store.write() as connection:
        store.append(connection, Kind.ACTION, made, Provenance(subject=SUBJECT), "seal@1")
    return made
