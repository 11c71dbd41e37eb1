"""Content-addressed trees: a root names layers, a layer names buckets, a bucket holds entries.

An entry's bucket follows from its key. So a build that changes a few entries stores a few
buckets, and two builds are compared by reading only the buckets that they don't share.
"""

import zlib
from typing import TypeVar

from circle_hub_contracts import MIB, Entry, LineSyntax, Produced, Shape, cached_property

from ..records import Objects, Recent

S = TypeVar("S", bound=Shape)
Bucket = dict[str, str]
"""Each key with its entry as JSON, which is parsed only when it is needed."""

_KEPT_OPEN = 64 * MIB
_LARGE = 4_000
_BUCKETS = ((64, 1), (1_000, 16), (30_000, 256))
_MOST_BUCKETS = 4_096


class Layer(Shape):
    buckets: tuple[str, ...]
    syntax: LineSyntax | None = None
    complete: bool = True
    definition: str | None = None
    """The digest of the stored object that the pack's `hub_resolve` is given."""


class Branch(Shape):
    """A layer, as its root names it."""

    layer: str
    commands: int | None = None
    """The number of commands, if the layer is a catalog."""
    document: str | None = None
    """The digest of the document whose lines its entries name."""


class Root(Shape):
    """A build's layers. It names no catalog file, so cosmetic edits to one keep the same root."""

    product: str
    branches: dict[str, Branch]
    pack: str | None = None
    """The pack's name, if it differs from the product's."""

    @cached_property
    def catalog(self) -> Branch | None:
        return next((each for each in self.branches.values() if each.commands is not None), None)


class BuildOriginal(Shape):
    """A file that a layer was produced from."""

    name: str
    digest: str
    parsed: str | None = None
    """For a document: the key of its parsed form."""


class BuildOriginals(Shape):
    layers: dict[str, dict[str, BuildOriginal]]
    """By layer, then by slot."""


class Trees:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._shapes: Recent[Shape] = Recent(_KEPT_OPEN // 4)
        self._buckets: Recent[Bucket] = Recent(_KEPT_OPEN)
        self._definitions: Recent[bytes] = Recent(_KEPT_OPEN // 4)

    def put(self, value: Shape, base: str | None = None) -> str:
        data = value.model_dump_json(exclude_defaults=True).encode()
        # Reading a delta means reading its bases too, which is worthwhile only for a large node.
        return self._objects.put(data, packed=True, base=base if len(data) > _LARGE else None)

    def get(self, shape: type[S], digest: str) -> S:
        def load() -> tuple[Shape, int]:
            data = self._objects.get(digest)
            return shape.model_validate_json(data), len(data)

        value = self._shapes.get(digest, load)
        assert isinstance(value, shape)
        return value

    def put_layer(self, produced: Produced, document: str | None, base: Branch | None) -> Branch:
        # A line added to a document moves all later entries, so buckets would share nothing.
        count = 1 if document else _bucket_count(len(produced.entries))
        lines: list[list[str]] = [[] for _ in range(count)]
        for entry in sorted(produced.entries, key=lambda each: each.key):
            lines[_bucket_of(entry.key, count)].append(f"{entry.key}\t{_as_json(entry)}")
        earlier = self.get(Layer, base.layer).buckets[0] if base and count == 1 else None
        buckets = tuple(
            self._objects.put("\n".join(each).encode(), packed=True, base=earlier) for each in lines
        )
        definition = None
        if produced.definition is not None:
            like = self.get(Layer, base.layer).definition if base else None
            definition = self._objects.put(produced.definition.encode(), packed=True, base=like)
        layer = Layer(
            buckets=buckets,
            syntax=produced.syntax,
            complete=produced.complete,
            definition=definition,
        )
        commands = sum(entry.command is not None for entry in produced.entries)
        return Branch(
            layer=self.put(layer, base.layer if base else None),
            commands=commands if produced.syntax else None,
            document=document,
        )

    def definition(self, digest: str) -> bytes:
        def load() -> tuple[bytes, int]:
            data = self._objects.get(digest)
            return data, len(data)

        return self._definitions.get(digest, load)

    def entries(self, layer: str) -> Bucket:
        merged: Bucket = {}
        for digest in self.get(Layer, layer).buckets:
            merged |= self._bucket(digest)
        return merged

    def entries_apart(self, one: str, other: str) -> tuple[Bucket, Bucket]:
        """For each of two layers, the entries that are missing or different in the other."""
        first, second = (set(self.get(Layer, each).buckets) for each in (one, other))
        ours, theirs = (
            set(b"\n".join(map(self._objects.get, digests)).split(b"\n"))
            for digests in (first - second, second - first)
        )
        return _parsed(b"\n".join(ours - theirs)), _parsed(b"\n".join(theirs - ours))

    def _bucket(self, digest: str) -> Bucket:
        def load() -> tuple[Bucket, int]:
            data = self._objects.get(digest)
            return _parsed(data), len(data)

        return self._buckets.get(digest, load)


def _parsed(lines: bytes) -> Bucket:
    pairs = (line.partition("\t") for line in lines.decode().split("\n") if line)
    return {key: entry for key, _, entry in pairs}


def defines_a_command(entry_json: str) -> bool:
    # Inside a JSON string the quotation marks would be escaped.
    return ',"command":{' in entry_json


def _as_json(entry: Entry) -> str:
    if entry.command:
        # The order in which a file lists the overloads means nothing.
        signatures = {each.model_dump_json(): each for each in entry.command.signatures}
        ordered = tuple(signatures[text] for text in sorted(signatures))
        command = entry.command.model_copy(update={"signatures": ordered})
        entry = entry.model_copy(update={"command": command})
    return entry.model_dump_json(exclude_defaults=True)


def _bucket_count(entries: int) -> int:
    return next((count for most, count in _BUCKETS if entries <= most), _MOST_BUCKETS)


def _bucket_of(key: str, count: int) -> int:
    return zlib.crc32(key.encode()) % count
