"""`verify`: every digest, every object and every seal."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from circle_hub_contracts import Problem

from ..records import Store, pointers, sha256, tables
from ..wording import MESSAGES
from .keys import is_signed_by, trusted_keys
from .merkle import Tree
from .naming import OF_POINTERS, OF_RECORDS, named_in
from .seals import Seal, Stretch, outside
from .soundness import Soundness

_AT_A_TIME = 2_000
_AFTER_ALL_RECORDS = 2**63


@dataclass(frozen=True, slots=True)
class Verified:
    records: int
    objects: int
    seals: int
    sealed: int
    """How many of the records the furthest seal covers."""
    problems: tuple[Problem, ...]
    """In the order of the records."""


def verify(store: Store) -> Verified:
    latest = outside(store)  # First: whatever it covers was committed before the records are read.
    faults: list[tuple[int, Problem]] = []
    present: dict[int, tuple[str, str]] = {}
    objects = Soundness(store.objects)
    seals: list[Seal] = []

    # 1. Each record has its digest, and each object that it or a pointer names has its own.
    # At one moment: or a record that commits late is passed over, and a seal that covers it isn't.
    with store.database.snapshot() as connection:
        for rows in _rows(connection):
            named = []
            for row in rows:
                present[row.seq] = (row.id, row.digest)
                if (content := _content(row)) is None:
                    faults.append((row.seq, MESSAGES.problem("record_changed", id=row.id)))
                    continue
                fields = OF_RECORDS.get(content["schema"], {})
                named += [(row, each) for each in named_in(content["body"], fields)]
                if content["schema"] == "seal@1":
                    seals.append(Seal.model_validate(content["body"]))
            objects.read(each for _, each in named)
            faults += (
                (row.seq, MESSAGES.problem("object_lost", id=row.id, digest=digest))
                for row, each in named
                for digest in objects.lost(*each)
            )
        faults += ((_AFTER_ALL_RECORDS, each) for each in _lost_by_pointers(connection, objects))

    # 2. Each seal is this Hub's, and the records that it covers are still there.
    keys, checked = trusted_keys(store.settings.data), objects.unsound()
    every_seal = list(dict.fromkeys([*seals, *latest]))
    for seal in every_seal:
        if not any(is_signed_by(key, _signature(seal), seal.signed) for key in keys):
            faults.append((seal.last, MESSAGES.problem("seal_forged", when=seal.at)))
        else:
            faults += _removed(store, seal, present, checked)

    # 3. No record was slipped in among them.
    if not faults:
        faults += _miscounted(every_seal, present)
    problems = tuple(dict.fromkeys(problem for _, problem in sorted(faults, key=lambda f: f[0])))
    sealed = max((seal.count for seal in every_seal), default=0)
    return Verified(len(present), len(objects.sound), len(every_seal), sealed, problems)


def _rows(connection: Connection) -> Iterator[Sequence[Row[Any]]]:
    records, after = tables.records, 0
    some = select(records).order_by(records.c.seq).limit(_AT_A_TIME)
    while rows := connection.execute(some.where(records.c.seq > after)).all():
        yield rows
        after = rows[-1].seq


def _content(row: Row[Any]) -> Any:
    """`None` if the row was changed."""
    content = json.loads(row.canonical) if sha256(_bytes(row.canonical)) == row.digest else None
    return content if content is not None and _is_indexed_as(row, content) else None


def _bytes(stored: bytes | str) -> bytes:
    """SQLite lets a hand edit put text into a column of bytes."""
    return stored.encode() if isinstance(stored, str) else stored


def _is_indexed_as(row: Row[Any], content: Any) -> bool:
    subject = content["provenance"].get("subject")
    return bool(
        row.kind == content["kind"] and row.subject == (subject and subject.replace("\0", "\ufffd"))
    )


def _lost_by_pointers(connection: Connection, objects: Soundness) -> Iterator[Problem]:
    """Those that no record was found to lack."""
    told = objects.unsound()
    named = [
        (prefix + name, each)
        for prefix, fields in OF_POINTERS.items()
        for name, value in pointers.under(connection, prefix).items()
        for each in named_in(value, fields)
    ]
    objects.read(each for _, each in named)
    for name, each in named:
        for digest in objects.lost(*each):
            if digest not in told:
                yield MESSAGES.problem("pointer_object_lost", name=name, digest=digest)


def _signature(seal: Seal) -> bytes:
    try:
        return bytes.fromhex(seal.signature)
    except ValueError:
        return b""


def _removed(
    store: Store, seal: Seal, present: dict[int, tuple[str, str]], checked: set[str]
) -> Iterator[tuple[int, Problem]]:
    digest: str | None = seal.stretch
    while digest and digest not in checked:
        checked.add(digest)
        if (data := store.objects.find(digest)) is None:
            yield seal.last, MESSAGES.problem("seal_list_lost", when=seal.at, digest=digest)
            return
        stretch = Stretch.model_validate_json(data)
        for seq, record_id, sealed in stretch.records:
            if seq not in present:
                yield seq, MESSAGES.problem("record_removed", id=record_id)
            elif present[seq] != (record_id, sealed):
                yield seq, MESSAGES.problem("record_changed", id=record_id)
        digest = stretch.before


def _miscounted(
    seals: list[Seal], present: dict[int, tuple[str, str]]
) -> Iterator[tuple[int, Problem]]:
    tree, waiting = Tree(), sorted(present, reverse=True)
    for seal in sorted(seals, key=lambda each: each.last):
        while waiting and waiting[-1] <= seal.last:
            tree.add(bytes.fromhex(present[waiting.pop()][1]))
        if (tree.count, tree.root) != (seal.count, seal.root):
            yield (
                seal.last,
                MESSAGES.problem("seal_unmet", when=seal.at, count=seal.count, found=tree.count),
            )
            return
