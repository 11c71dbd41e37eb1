"""Roots and their files as documents."""

from collections.abc import Iterator

from sqlalchemy import Connection

from circle_hub_contracts import Author, Entry, Scheme, short_ref

from ..documents import Documents
from ..records import Provenance, Recent, Store, digest_of
from ..references import Citable, Content, DocumentHandle, Place
from ..wording import MESSAGES
from .builds import Builds
from .catalogs import Catalogs
from .content import FiledEntry, RootContent
from .outline import outline_of
from .placements import StoredPlacement, StoredPlacements
from .trees import BuildOriginal, BuildOriginals, Root, Trees, defines_a_command

_ROOTS_KEPT_OPEN = 4


class Reader:
    def __init__(
        self, store: Store, documents: Documents, trees: Trees, builds: Builds, catalogs: Catalogs
    ) -> None:
        self._placements = StoredPlacements(store)
        self._documents = documents
        self._trees = trees
        self._builds = builds
        self._catalogs = catalogs
        self._open: Recent[Content] = Recent(_ROOTS_KEPT_OPEN)

    def open(self, digest: str) -> DocumentHandle:
        root = self._trees.get(Root, digest)
        layers = [branch.layer for branch in root.branches.values() if not branch.document]

        def load() -> tuple[Content, int]:
            entries = (entry for layer in layers for entry in self._entries(layer))
            content = RootContent(
                outline_of(root.product, entries),
                self._named_documents(digest),
                self._catalogs.of(digest),
                lambda: self._others(root),
                lambda: self._placements.of(root.product),
            )
            return content, 1

        # Roots that differ only in their documents share one index.
        key = digest_of(["tree@1", root.product, layers])
        ref = short_ref(Scheme.TREE, digest)
        return DocumentHandle(ref, digest, root.product, key, lambda: self._open.get(digest, load))

    def manuals(self, root: str) -> list[DocumentHandle]:
        return [handle for _, handle in self.documents(root)]

    def documents(self, root: str) -> list[tuple[str, DocumentHandle]]:
        """The root's documents, each with the producer that it was filed for."""
        return [
            (layer.partition("/")[0], self.handle(file))
            for layer, slots in self._originals(root).items()
            for file in slots.values()
            if file.parsed
        ]

    def handle(self, file: BuildOriginal) -> DocumentHandle:
        if file.parsed:
            return self._documents.handle(file.digest, file.name, file.parsed)
        # A catalog is served as its lines: it needn't be well-formed for a parser to show it.
        return self._documents.parse(file.digest, f"{file.name}.txt")

    def place(
        self,
        connection: Connection,
        digest: str,
        key: str,
        command: str,
        quote: str,
        author: Author,
        by: Provenance,
    ) -> None:
        handle, catalog = self.open(digest), self._catalogs.of(digest)
        root = Place.whole(handle)
        assert isinstance(root.content, RootContent)
        if (filed := root.content.others.get(key)) is None:
            raise MESSAGES.error("placement_entry_unknown", key=key[:200])
        name = catalog.paths.longest(command.split()) if catalog else None
        if name is None or len(name.split()) != len(command.split()):
            raise MESSAGES.error("placement_command_unknown", command=command[:200])
        Citable([handle]).check(root.content.place_of(root, filed), quote)
        placement = StoredPlacement(
            layer=filed.layer, key=filed.entry.key, command=name, quote=quote, author=author
        )
        self._placements.add(connection, handle.name, placement, by)

    def _entries(self, layer: str) -> Iterator[Entry]:
        return map(Entry.model_validate_json, self._trees.entries(layer).values())

    def _others(self, root: Root) -> list[FiledEntry]:
        """The entries that are no commands, in the order of their documents."""
        found = []
        for name, branch in root.branches.items():
            stored = self._trees.entries(branch.layer).values()
            entries = (Entry.model_validate_json(e) for e in stored if not defines_a_command(e))
            document = _document_name(name) if branch.document else None
            in_order = sorted(entries, key=lambda each: each.lines or (0, 0))
            found += [FiledEntry(branch.layer, entry, document) for entry in in_order]
        return found

    def _named_documents(self, root: str) -> dict[str, DocumentHandle]:
        return {
            _document_name(layer): self.handle(file)
            for layer, slots in self._originals(root).items()
            for file in reversed(slots.values())
            if file.parsed
        }

    def _originals(self, root: str) -> dict[str, dict[str, BuildOriginal]]:
        """The root's files. Empty if it has no documents, as for an uploaded catalog."""
        if not any(each.document for each in self._trees.get(Root, root).branches.values()):
            return {}
        tree = self._builds.tree(root)
        if tree is None:
            raise MESSAGES.error("object_damaged", digest=root)
        return self._trees.get(BuildOriginals, tree.originals).layers


def _document_name(layer: str) -> str:
    return layer.partition("/")[2] or layer
