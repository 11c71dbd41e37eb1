"""`verify`: every digest, object and seal, and the indexes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from circle_hub_contracts import HubError, Problem

from ..records import Objects, Store, in_batches, is_intact, pointers, tables
from ..wording import MESSAGES
from .indexes import index_faults
from .keys import Trusted, trusted
from .merkle import MerkleTree
from .naming import OF_POINTERS, OF_RECORDS, named_in
from .record_checks import RecordChecks
from .seals import Seal, SealedRange, latest_seal, outside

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
    needs_rebuild: bool = False
    """Only the indexes are wrong."""


def verify(store: Store) -> Verified:
    # Read first, so that all it covers is committed before the records are read.
    latest = outside(store)
    by = trusted(store)
    # Use one snapshot, or a late commit could show a seal without a record that it covers.
    with store.database.snapshot() as connection:
        found = verify_snapshot(connection, store.objects, latest, by)
        # Indexes can't be checked against damaged records, and `rebuild` would be wrong advice.
        if found.problems:
            return found
        faults = tuple(dict.fromkeys(index_faults(connection)))
    return replace(found, problems=faults, needs_rebuild=bool(faults))


def verify_snapshot(
    connection: Connection, stored: Objects, latest: Sequence[Seal], by: Trusted
) -> Verified:
    """Verify the records, objects and seals: everything that can't be rebuilt."""
    faults: list[tuple[int, Problem]] = []
    present: dict[int, tuple[str, str]] = {}
    objects = RecordChecks(stored)
    seals: list[Seal] = []

    # 1. Each record has its digest, and each object that it or a pointer names has its own.
    for rows in in_batches(connection):
        named = []
        for row in rows:
            present[row.seq] = (row.id, row.digest)
            if not is_intact(row):
                faults.append((row.seq, MESSAGES.problem("record_changed", id=row.id)))
                continue
            content = json.loads(row.canonical)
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
    checked = objects.unsound()
    every_seal = list(dict.fromkeys([*seals, *latest]))
    for seal in every_seal:
        if seal.is_genuine(by):
            faults += _removed(stored, seal, present, checked)
        else:
            faults.append((seal.last, MESSAGES.problem("seal_forged", when=seal.at)))

    # 3. No record was slipped in among them.
    if not faults:
        faults += _miscounted(every_seal, present)
    problems = tuple(dict.fromkeys(problem for _, problem in sorted(faults, key=lambda f: f[0])))
    sealed = max((seal.count for seal in every_seal), default=0)
    return Verified(len(present), len(objects.sound), len(every_seal), sealed, problems)


def check_seals(store: Store) -> None:
    """Raise unless every record is intact, and those under the latest seal are exactly its own.

    One pass over the records table. It parses no body, reads no object and writes nothing.
    """
    seal, tree, records = latest_seal(store), MerkleTree(), tables.records
    last = seal.last if seal else 0
    with store.database.snapshot() as connection:
        for rows in in_batches(connection):
            for row in rows:
                if not is_intact(row):
                    raise MESSAGES.error("record_changed", id=row.id)
                if seal and row.seq <= last:
                    tree.add(bytes.fromhex(row.digest))
        if seal is None or (tree.count, tree.root) == (seal.count, seal.root):
            return
        listed = connection.execute(select(records.c.seq, records.c.id, records.c.digest))
        present = {row.seq: (row.id, row.digest) for row in listed}
    faults = [*_removed(store.objects, seal, present, set())] or [*_miscounted([seal], present)]
    raise HubError(min(faults, key=lambda fault: fault[0])[1])


def _lost_by_pointers(connection: Connection, objects: RecordChecks) -> Iterator[Problem]:
    """Damaged objects that pointers refer to, and that were not already reported for a record."""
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


def _removed(
    objects: Objects, seal: Seal, present: dict[int, tuple[str, str]], checked: set[str]
) -> Iterator[tuple[int, Problem]]:
    digest: str | None = seal.stretch
    while digest and digest not in checked:
        checked.add(digest)
        if (data := objects.find(digest)) is None:
            yield seal.last, MESSAGES.problem("seal_list_lost", when=seal.at, digest=digest)
            return
        stretch = SealedRange.model_validate_json(data)
        for seq, record_id, sealed in stretch.records:
            if seq not in present:
                yield seq, MESSAGES.problem("record_removed", id=record_id)
            elif present[seq] != (record_id, sealed):
                yield seq, MESSAGES.problem("record_changed", id=record_id)
        digest = stretch.before


def _miscounted(
    seals: list[Seal], present: dict[int, tuple[str, str]]
) -> Iterator[tuple[int, Problem]]:
    tree, waiting = MerkleTree(), sorted(present, reverse=True)
    for seal in sorted(seals, key=lambda each: each.last):
        while waiting and waiting[-1] <= seal.last:
            tree.add(bytes.fromhex(present[waiting.pop()][1]))
        if (tree.count, tree.root) != (seal.count, seal.root):
            yield (
                seal.last,
                MESSAGES.problem("seal_unmet", when=seal.at, count=seal.count, found=tree.count),
            )
            return
