"""What a user may read of a product's index, and the queries on it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import select

from circle_hub_contracts import (
    Filed,
    IndexedDocument,
    IndexedEntry,
    IndexLayer,
    at_place,
    cached_property,
)

from ..knowledge import Index, Indexed, Lock, Snapshot
from ..records import User, tables
from .engine import Engine
from .offers import may_read_knowledge
from .sources import file_name


def snapshot_for(engine: Engine, user: User, product: str) -> Snapshot:
    """Entries are visible to whoever may read their source. The same bytes count once."""
    documents = Index(engine.store, product).all() if may_read_knowledge(engine, user) else []
    if not user.admin:
        with engine.store.read() as connection:
            own = select(tables.sources).where(tables.sources.c.user_id == user.id)
            names = {row.digest: row.name for row in connection.execute(own)}
        mine = [d for d in documents if d.owner in (None, user.id)]
        others = (d for d in documents if d.owner not in (None, user.id) and d.digest in names)
        documents = [*(_renamed(d, names[d.digest]) for d in others), *mine]
    return Snapshot(documents=tuple({each.id: each for each in documents}.values()))


def _renamed(document: Indexed, name: str) -> Indexed:
    """Having the same bytes gives no right to the name and folders that their owner chose."""
    has_own_title = document.title != file_name(document.name)
    title = document.title if has_own_title else name
    return document.model_copy(update={"name": name, "title": title})


@dataclass(frozen=True)
class LockedIndex:
    engine: Engine
    lock: Lock
    kind: str

    def documents(self) -> list[IndexedDocument]:
        return [each.told(self.kind) for each in self._documents]

    def filed(self, commands: Collection[str], *other_builds: Lock) -> Filed:
        """Lines are placed now, so a build that came after a document counts too."""
        name_of, wanted = self.engine.knowledge.naming(self.lock, *other_builds).of, set(commands)
        entries, total, unplaced = [], 0, 0
        for document, layer in self._layers():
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
        unreadable = (d.told(self.kind) for d in self._documents if self.kind not in d.layers)
        return Filed(entries=entries, total=total, unplaced=unplaced, unreadable=unreadable)

    def same(self, digests: Collection[str]) -> list[IndexedEntry]:
        wanted = set(digests)
        return [
            _entry(document, layer, at, {})
            for document, layer in self._layers()
            for at, digest in enumerate(layer.digests)
            if digest in wanted
        ]

    @cached_property
    def _documents(self) -> tuple[Indexed, ...]:
        return self.engine.shelf.get(Snapshot, self.lock.index).documents if self.lock.index else ()

    def _layers(self) -> Iterator[tuple[Indexed, IndexLayer]]:
        for document in self._documents:
            if kept := document.layers.get(self.kind):
                yield document, self.engine.shelf.get(IndexLayer, kept.digest)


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
