"""Queries on the part of a product's index that a run has pinned."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from circle_hub_contracts import Filed, IndexedEntry, IndexLayer, at_place

from ..knowledge import Indexed, LockedBuild, Snapshot
from ..records import ShapeStore


@dataclass(frozen=True)
class IndexView:
    shapes: ShapeStore
    documents: Sequence[Indexed]
    kind: str

    @classmethod
    def of(cls, shapes: ShapeStore, lock: LockedBuild, kind: str) -> Self:
        return cls(shapes, shapes.get(Snapshot, lock.index).documents if lock.index else (), kind)

    def filed(
        self, commands: Collection[str], naming: Callable[[list[str]], Mapping[str, str | None]]
    ) -> Filed:
        """The entries for these commands. Matching is done now, so newer builds are used too."""
        wanted, entries, total, unplaced = set(commands), [], 0, 0
        layers = list(self._layers())
        every = (line for _, layer in layers for text in layer.lines for line in text.split("\n"))
        name_of = naming(list(every)).get
        for document, layer in layers:
            total += len(layer.keys)
            for at, text in enumerate(layer.lines):
                names = [*map(name_of, lines := text.split("\n"))]
                unplaced += not any(names)
                if not wanted.isdisjoint(names):
                    found: dict[str, tuple[str, ...]] = {}
                    for name, line in zip(names, lines, strict=True):
                        if name is not None and name in wanted:
                            found[name] = (*found.get(name, ()), line.removeprefix("`"))
                    entries.append(_entry(document, layer, at, found))
        unreadable = (d.told(self.kind) for d in self.documents if self.kind not in d.layers)
        return Filed(entries=entries, total=total, unplaced=unplaced, unreadable=unreadable)

    def same(self, digests: Collection[str]) -> list[IndexedEntry]:
        wanted = set(digests)
        return [
            _entry(document, layer, at, {})
            for document, layer in self._layers()
            for at, digest in enumerate(layer.digests)
            if digest in wanted
        ]

    def _layers(self) -> Iterator[tuple[Indexed, IndexLayer]]:
        for document in self.documents:
            if kept := document.layers.get(self.kind):
                yield document, self.shapes.get(IndexLayer, kept.digest)


def _entry(
    document: Indexed, layer: IndexLayer, at: int, commands: dict[str, tuple[str, ...]]
) -> IndexedEntry:
    return IndexedEntry(
        id=f"{document.id}:{layer.keys[at]}",
        ref=at_place(document.ref or "", layer.selectors[at]),
        title=layer.titles[at],
        document=document.name,
        digest=layer.digests[at],
        commands=commands,
    )
