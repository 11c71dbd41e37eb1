"""Catalogs made from a run's own sources. They are not builds, and are private to the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from circle_hub_contracts import SHORT_DIGEST, Filing

from ..packs import Packs
from ..records import Recent, Store, digest_of, pointers
from .answers import LockedBuild
from .importing import Importer, take_slot
from .products import KnownProduct, Products
from .trees import BuildOriginal, Root, Trees

_REMEMBERED = 100


@dataclass(frozen=True)
class UploadedCatalogs:
    store: Store
    packs: Packs
    trees: Trees
    products: Products
    importer: Importer
    _made: Recent[LockedBuild | None] = field(default_factory=lambda: Recent(_REMEMBERED))
    """Cached, since the files of a folder are checked one by one against the same sources."""

    def suffixes(self) -> tuple[str, ...]:
        """The suffixes of files that some pack may read as a catalog."""
        return tuple(suffix for each in self._kinds() for suffix in each.described.source_suffixes)

    def lock(self, user: str, files: Sequence[tuple[str, str]]) -> LockedBuild | None:
        """Make a catalog from (name, digest) pairs. None if no file is a catalog by itself."""
        for kind in self._kinds():
            own = [
                each for each in files if each[0].lower().endswith(kind.described.source_suffixes)
            ]
            key = digest_of([kind.pack.digest, [list(each) for each in own]])
            if own and (made := self._made.get(key, partial(self._make, kind, own))):
                with self.store.write() as connection:
                    pointers.put(connection, _pointer(user, made.root), made.root)
                return made
        return None

    def root_of(self, user: str, digest_prefix: str) -> str | None:
        with self.store.read() as connection:
            root: str | None = pointers.get(connection, _pointer(user, digest_prefix))
        return root if root and root.startswith(digest_prefix) else None

    def _kinds(self) -> list[KnownProduct]:
        return [
            KnownProduct(name, (), pack) for name, pack in sorted(self.products.kinds().items())
        ]

    def _make(
        self, kind: KnownProduct, files: Sequence[tuple[str, str]]
    ) -> tuple[LockedBuild | None, int]:
        originals = [BuildOriginal(name=name, digest=digest) for name, digest in files]
        filed = [(filing, each) for each in originals if (filing := self._filing(kind, each))]
        first = next((pair for pair in filed if pair[0].stands_alone), None)
        if first is None:
            return None, 1
        producer, slots = first[0].producer, dict[str, BuildOriginal]()
        for filing, original in filed:
            if filing.producer == producer:
                take_slot(slots, filing.slot, original)
        produced = self.importer.produce(kind, producer, dict(sorted(slots.items())))
        branches = {producer: self.trees.put_layer(produced, None, None)}
        root = self.trees.put(Root(product=kind.name, branches=branches))
        documents = tuple(each.digest for filing, each in filed if filing.stands_alone)
        lock = LockedBuild(product=kind.name, build=first[1].name, root=root, sources=documents)
        return lock, 1

    def _filing(self, kind: KnownProduct, file: BuildOriginal) -> Filing | None:
        arguments = {"name": lambda: file.name, "data": lambda: self.store.objects.get(file.digest)}
        filing = self.packs.call(kind.pack, "hub_file_under", Filing, arguments)
        return None if filing is None or filing.is_document else filing


def _pointer(user: str, root: str) -> str:
    return f"knowledge/uploaded/{user}/{root[:SHORT_DIGEST]}"
