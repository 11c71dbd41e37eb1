"""Builds an outline node by node."""

from typing import Literal

from circle_hub_contracts import Document, Limits, Outline

from .decoding import with_line_feeds
from .original import Original

_FEW_NODES = 100


class GrowingOutline:
    """Takes nodes in document order, and enforces the limits as they are added."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._depths: list[int] = []
        self.parents: list[int] = []
        self.texts: list[str] = []
        self.ids: list[str] = []
        self.notes: dict[int, str] = {}
        self.comments: dict[int, list[str]] = {}
        self.tags: dict[int, list[str]] = {}
        self.priorities: dict[int, str] = {}
        self.attributes: dict[int, dict[str, str]] = {}
        self.lines: list[int] = []
        self.last_lines: list[int] = []

    def add(self, parent: int, text: str, node_id: str = "") -> int:
        node = len(self.parents)
        depth = self._depths[parent] + 1 if parent >= 0 else 0
        if depth > self._limits.depth:
            raise self._limits.exceeded("depth")
        if node >= self._limits.nodes:
            raise self._limits.exceeded("nodes")
        self._depths.append(depth)
        self.parents.append(parent)
        self.texts.append(with_line_feeds(text) if "\r" in text else text)
        self.ids.append(node_id)
        return node

    def add_note(self, node: int, note: str) -> None:
        if note.strip():
            self.notes[node] = with_line_feeds(note)

    def mark(self, node: int, attribute: str, value: str = "true") -> None:
        self.attributes.setdefault(node, {})[attribute] = value

    def outline(self, id_selector: Literal["node", "ptr"] = "node") -> Outline:
        # A tree by construction. Validating a large one would copy every array, but for a small
        # one it is the quicker way.
        make = Outline if len(self.parents) < _FEW_NODES else Outline.model_construct
        return make(
            parents=self.parents,
            texts=self.texts,
            ids=self.ids,
            id_selector=id_selector,
            notes=self.notes,
            comments=self.comments,
            tags=self.tags,
            priorities=self.priorities,
            attributes=self.attributes,
            lines=self.lines,
            last_lines=self.last_lines,
        )

    def document(self, original: Original) -> Document:
        if not self.texts:
            raise original.failed("parse_no_topic")
        title = self.texts[0].strip()
        return Document(media_type=original.media_type, title=title, outline=self.outline())
