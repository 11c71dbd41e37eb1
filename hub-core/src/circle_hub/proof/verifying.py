"""`verify`: every digest, every object and every seal."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, select

from circle_hub_contracts import HubError, Problem

from ..records import Store, sha256, tables
from ..wording import MESSAGES
from .keys import is_signed_by, trusted_keys
from .merkle import Tree
from .seals import Seal, Stretch, outside

_AT_A_TIME = 2_000
_OBJECTS_OF = {
    "source_artifact@1": ("digest",),
    "run@1": (
        "definition",
        "projection",
        "inherited",
        "target.digest",
        "target.key",
        "sources.digest",
        "sources.key",
    ),
    "submission@1": ("result",),
    "validation_result@1": ("refusal", "assessment"),
    "pack_version@1": ("archive", "description"),
    "tree_node@1": ("layer", "buckets"),
    "tree_root@1": ("root", "originals"),
    "original@1": ("digest", "replies.digest"),
    "seal@1": ("stretch",),
}
"""By a record's schema, the fields of its body that name objects."""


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
    sound: dict[str, bool] = {}
    seals: list[Seal] = []

    # 1. Each record has its digest, and each object that it names has its own.
    for row in _rows(store):
        present[row.seq] = (row.id, row.digest)
        content = json.loads(row.canonical) if sha256(_bytes(row.canonical)) == row.digest else None
        if content is None or not _is_indexed_as(row, content):
            faults.append((row.seq, MESSAGES.problem("record_changed", id=row.id)))
            continue
        for digest in _objects_of(store, content):
            if not sound.setdefault(digest, digest in sound or _is_sound(store, digest)):
                faults.append((row.seq, MESSAGES.problem("object_lost", id=row.id, digest=digest)))
        if content["schema"] == "seal@1":
            seals.append(Seal.model_validate(content["body"]))

    # 2. Each seal is this Hub's, and the records that it covers are still there.
    keys, checked = trusted_keys(store.settings.data), set[str]()
    every_seal = list(dict.fromkeys([*seals, *filter(None, [latest])]))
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
    return Verified(len(present), len(sound), len(every_seal), sealed, problems)


def _rows(store: Store) -> Iterator[Row[Any]]:
    records, after = tables.records, 0
    while True:
        with store.read() as connection:
            some = select(records).where(records.c.seq > after).order_by(records.c.seq)
            rows = connection.execute(some.limit(_AT_A_TIME)).all()
        if not rows:
            return
        yield from rows
        after = rows[-1].seq


def _bytes(stored: bytes | str) -> bytes:
    """SQLite lets a hand edit put text into a column of bytes."""
    return stored.encode() if isinstance(stored, str) else stored


def _is_indexed_as(row: Row[Any], content: Any) -> bool:
    subject = content["provenance"].get("subject")
    return bool(
        row.kind == content["kind"] and row.subject == (subject and subject.replace("\0", "\ufffd"))
    )


def _objects_of(store: Store, content: Any) -> Iterator[str]:
    for path in _OBJECTS_OF.get(content["schema"], ()):
        values = [content["body"]]
        for name in path.split("."):
            found = (value.get(name) for value in values)
            values = [
                v for each in found if each for v in (each if isinstance(each, list) else [each])
            ]
        yield from values
    if content["schema"] == "tree_root@1" and _is_sound(store, content["body"]["originals"]):
        layers = json.loads(store.objects.get(content["body"]["originals"])).get("layers", {})
        files = (file for slots in layers.values() for file in slots.values())
        yield from (file[name] for file in files for name in ("digest", "parsed") if name in file)


def _is_sound(store: Store, digest: str) -> bool:
    try:
        store.objects.get(digest)
    except HubError:
        return False
    return True


def _signature(seal: Seal) -> bytes:
    try:
        return bytes.fromhex(seal.signature)
    except ValueError:
        return b""


def _removed(
    store: Store, seal: Seal, present: dict[int, tuple[str, str]], checked: set[str]
) -> Iterator[tuple[int, Problem]]:
    digest: str | None = seal.stretch
    while digest and digest not in checked and _is_sound(store, digest):
        checked.add(digest)
        stretch = Stretch.model_validate_json(store.objects.get(digest))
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
