"""Roots and their files as documents."""

from circle_hub_contracts import Entry, Scheme, short_ref

from ..records import Recent, Store, digest_of
from ..references import Content, Documents, Held
from ..wording import MESSAGES
from .builds import Builds
from .catalogs import Catalogs
from .outline import outline_of
from .trees import Original, Originals, Root, Trees

_ROOTS_KEPT_OPEN = 4


class Reader:
    def __init__(
        self, store: Store, documents: Documents, trees: Trees, builds: Builds, catalogs: Catalogs
    ) -> None:
        self._store = store
        self._documents = documents
        self._trees = trees
        self._builds = builds
        self._catalogs = catalogs
        self._open: Recent[Content] = Recent(_ROOTS_KEPT_OPEN)

    def open(self, digest: str) -> Held:
        root = self._trees.get(Root, digest)
        layers = [branch.layer for branch in root.branches.values() if not branch.document]

        def load() -> tuple[Content, int]:
            stored = (entry for layer in layers for entry in self._trees.entries(layer).values())
            return Content(outline_of(root.product, map(Entry.model_validate_json, stored))), 1

        # Roots that differ only in their documents share one index.
        key = digest_of(["tree@1", root.product, layers])
        ref = short_ref(Scheme.TREE, digest)
        return Held(ref, digest, root.product, key, lambda: self._open.get(digest, load))

    def manuals(self, root: str) -> list[Held]:
        files = (file for slots in self._originals(root).values() for file in slots.values())
        return [self.held(file) for file in files if file.parsed]

    def held(self, file: Original) -> Held:
        if file.parsed:
            return self._documents.held(file.digest, file.name, file.parsed)
        # A catalog is served as its lines: it needn't be well-formed for a parser to show it.
        return self._documents.parse(file.digest, f"{file.name}.txt")

    def _originals(self, root: str) -> dict[str, dict[str, Original]]:
        tree = self._builds.tree(root)
        if tree is None:
            raise MESSAGES.error("object_damaged", digest=root)
        return self._trees.get(Originals, tree.originals).layers
