"""A root as a document: its commands as an outline, with the entries that are filed under them.

The root's own documents can be reached from it, but are no part of its text. A run has them as
sources of their own, and they are indexed once, however many roots name them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from circle_hub_contracts import Document, Entry, JsonObject, at_place, cached_property, selector

from ..references import DocumentHandle, LazyNode, Linking, Place, children, text_at, title_of
from .catalog import Catalog
from .filing import commands_in
from .placements import StoredPlacement


@dataclass(frozen=True, slots=True)
class FiledEntry:
    """An entry that is not a command."""

    layer: str
    entry: Entry
    document: str | None
    """The root's name for the document that contains the entry."""

    @property
    def key(self) -> str:
        return f"{self.document}/{self.entry.key}" if self.document else self.entry.key


class RootContent(Linking):
    def __init__(
        self,
        outline: Document,
        documents: Mapping[str, DocumentHandle],
        catalog: Catalog | None,
        others: Callable[[], Sequence[FiledEntry]],
        placements: Callable[[], Sequence[StoredPlacement]],
    ) -> None:
        super().__init__(outline)
        assert outline.outline is not None
        self._outline = outline.outline
        self._documents = documents
        self._catalog = catalog
        self._load_others = others
        self._placements = placements

    @cached_property
    def others(self) -> dict[str, FiledEntry]:
        return {each.key: each for each in self._load_others()}

    def entry(self, place: Place, key: str) -> Place | None:
        """A command, a document, or a section as `<document>/<key>`."""
        if (node := self._outline.by_id.get(key)) is not None:
            return place.node(self._outline, node)
        if key in self._documents:
            base = at_place(place.base, selector("entry", key))
            return Place.whole(place.handle, self._documents[key].open(), base)
        return self.place_of(place, self.others[key]) if key in self.others else None

    def place_of(self, root: Place, filed: FiledEntry) -> Place:
        found = self.entry(root, filed.document or filed.key)
        assert found is not None
        lines = filed.entry.lines
        if lines and found.document.prose and 1 <= lines[0] <= lines[1] <= found.last:
            return found.between(*lines)
        return found

    def below(self, place: Place) -> list[LazyNode]:
        """Under the root: documents, commands, then what is unplaced."""
        root, node = Place.whole(place.handle), place.first
        judged = self._judged()
        commands = [
            partial(self._command_node, root, child, judged)
            for child in self._outline.children(node)
            if self._outline.ids[child] not in self.others
        ]
        if node:
            filed = self._under(self._outline.ids[node], judged)
            return [*(partial(self._node, root, *each) for each in filed), *commands]
        placed = {each.key for entries in judged.values() for each, _ in entries}
        unplaced = (each for each in self._found[None] if each.key not in placed)
        return [
            *(partial(self._document_node, root, name) for name in self._documents),
            *commands,
            *(
                partial(self._node, root, each, {"unplaced": True, "key": each.key})
                for each in unplaced
            ),
        ]

    @cached_property
    def _found(self) -> dict[str | None, list[FiledEntry]]:
        """The entries by command. Those in which code finds no command are under `None`."""
        found: dict[str | None, list[FiledEntry]] = {None: []}
        for filed in self.others.values():
            title, lines = filed.entry.title, self._lines(filed)
            names = commands_in(self._catalog, title, lines) if self._catalog else []
            for name in names:
                # The section that is named for a command comes before those that mention it.
                entries = found.setdefault(name, [])
                entries.insert(0 if name.lower() in title.lower() else len(entries), filed)
            if not names:
                found[None].append(filed)
        return found

    def _lines(self, filed: FiledEntry) -> Sequence[str]:
        prose = self._documents[filed.document].open().document.prose if filed.document else None
        if prose and filed.entry.lines:
            return prose.lines[filed.entry.lines[0] - 1 : filed.entry.lines[1]]
        return filed.entry.text.split("\n")

    @cached_property
    def _by_layer_and_key(self) -> dict[tuple[str, str], FiledEntry]:
        return {(each.layer, each.entry.key): each for each in self.others.values()}

    def _judged(self) -> dict[str, list[tuple[FiledEntry, JsonObject]]]:
        judged: dict[str, list[tuple[FiledEntry, JsonObject]]] = {}
        for each in self._placements():
            filed = self._by_layer_and_key.get((each.layer, each.key))
            if filed and each.command in self._outline.by_id:
                author = each.author.model_dump(exclude_none=True)
                marks: JsonObject = {"placed_by": author, "quote": each.quote}
                judged.setdefault(each.command, []).append((filed, marks))
        return judged

    def _under(
        self, name: str, judged: Mapping[str, list[tuple[FiledEntry, JsonObject]]]
    ) -> list[tuple[FiledEntry, JsonObject]]:
        by_code = self._found.get(name, ())
        return [
            *((each, JsonObject()) for each in by_code),
            *(pair for pair in judged.get(name, ()) if pair[0] not in by_code),
        ]

    def _command_node(
        self, root: Place, node: int, judged: Mapping[str, list[tuple[FiledEntry, JsonObject]]]
    ) -> JsonObject:
        outline = self._outline
        return {
            "ref": root.node(outline, node).ref,
            "title": outline.ids[node],
            "text": outline.texts[node],
            "child_count": len(outline.children(node))
            + len(self._under(outline.ids[node], judged)),
        }

    def _document_node(self, root: Place, name: str) -> JsonObject:
        document = self._documents[name].open().document
        return {
            "ref": at_place(root.base, selector("entry", name)),
            "title": name,
            "text": document.title,
            "child_count": len(children(Place.whole(self._documents[name]))),
            "source": self._documents[name].ref,
        }

    def _node(self, root: Place, filed: FiledEntry, marks: JsonObject) -> JsonObject:
        shown = text_at(self.place_of(root, filed))
        title = title_of(filed.entry.title or filed.entry.key)
        return {**shown, "title": title, "kind": filed.entry.kind, "child_count": 0, **marks}
