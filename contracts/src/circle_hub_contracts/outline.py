"""A tree of nodes, stored as flat arrays. Nested models would take ten times the memory."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from .caching import cached_property
from .references import selector
from .shape import Shape

FLOATING = "floating"
"""A node attribute: the node is detached from the tree, like a legend or a side note."""
SUMMARY = "summary_of"
"""An attribute of a floating node: the siblings that it summarises, as `first-last`, from 0."""
IMAGE = "image"
"""A node attribute: the node holds an image, which is not kept."""
MARKERS = "markers"
"""A node attribute: the node's markers other than its priority, separated by spaces."""
LABELLED = "labelled"
"""A node attribute: the node's tags were XMind labels."""
PARAGRAPH = "paragraph"
"""A node attribute: the node is a Markdown paragraph or code block, not a heading or list item."""


class Outline(Shape):
    """Nodes in document order, so that a node's descendants follow it without a gap.

    A node is identified by its index. Rare properties, such as notes, are kept in dictionaries
    keyed by that index.
    """

    parents: list[int]
    """The index of each node's parent, or -1 for the root of a sheet."""
    texts: list[str]
    ids: list[str]
    """Each node's id, or an empty string if the file gives it none."""
    id_selector: Literal["node", "ptr", "entry"] = "node"
    """The selector for ids: `ptr` for JSON Pointers, `entry` for the keys of a build's entries."""
    notes: dict[int, str] = Field(default_factory=dict)
    comments: dict[int, list[str]] = Field(default_factory=dict)
    tags: dict[int, list[str]] = Field(default_factory=dict)
    priorities: dict[int, str] = Field(default_factory=dict)
    attributes: dict[int, dict[str, str]] = Field(default_factory=dict)
    lines: list[int] = Field(default_factory=list)
    """For an outline of a text: the line, from 1, on which each node begins."""
    last_lines: list[int] = Field(default_factory=list)
    """For an outline of a text: the last line of each node and all below it."""

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        size = len(self.parents)
        if len(self.texts) != size or len(self.ids) != size:
            raise ValueError("parents, texts and ids differ in length")
        if len(self.lines) not in (0, size) or len(self.last_lines) != len(self.lines):
            raise ValueError("lines and last_lines must cover every node or none")
        if not all(-1 <= parent < node for node, parent in enumerate(self.parents)):
            raise ValueError("a node comes before its parent")
        return self

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def lasts(self) -> Sequence[int]:
        """Each node's last descendant, or the node itself."""
        lasts = array("i", range(len(self.parents)))
        parents = self.parents
        for node in range(len(parents) - 1, 0, -1):
            parent = parents[node]
            if parent >= 0 and lasts[node] > lasts[parent]:
                lasts[parent] = lasts[node]
        return lasts

    @cached_property
    def depths(self) -> list[int]:
        depths: list[int] = []
        for parent in self.parents:
            depths.append(depths[parent] + 1 if parent >= 0 else 0)
        return depths

    @cached_property
    def by_id(self) -> dict[str, int]:
        """Maps each unique id to its node. Duplicate ids are left out."""
        unusable = self._unusable_ids
        return {node_id: node for node, node_id in enumerate(self.ids) if node_id not in unusable}

    @cached_property
    def _unusable_ids(self) -> set[str]:
        return {"", *(node_id for node_id, count in Counter(self.ids).items() if count > 1)}

    @cached_property
    def _sorted_by_id(self) -> Sequence[int]:
        return array("i", sorted(range(len(self.ids)), key=self.ids.__getitem__))

    @cached_property
    def _places_among_siblings(self) -> list[int]:
        seen = [0] * (len(self.parents) + 1)
        places = []
        for parent in self.parents:
            places.append(seen[parent])
            seen[parent] += 1
        return places

    def children(self, node: int) -> list[int]:
        """A node's children; for -1, the roots."""
        lasts = self.lasts
        last = lasts[node] if node >= 0 else len(lasts) - 1
        children = []
        child = node + 1
        while child <= last:
            children.append(child)
            child = lasts[child] + 1
        return children

    def ancestors(self, node: int) -> list[int]:
        """A node's ancestors, outermost first."""
        found = []
        while (node := self.parents[node]) >= 0:
            found.append(node)
        return found[::-1]

    def path(self, node: int) -> str:
        """The node's path, such as `0.2.1`: the sheet's index, then each child's index, from 0."""
        places = self._places_among_siblings
        return ".".join(str(places[each]) for each in (*self.ancestors(node), node))

    def unique_id(self, node: int) -> str | None:
        return None if self.ids[node] in self._unusable_ids else self.ids[node]

    def node_with(self, node_id: str) -> int | None:
        """As `by_id.get`, in a fifteenth of the memory."""
        nodes = self._sorted_by_id
        at = bisect_left(nodes, node_id, key=self.ids.__getitem__)
        return nodes[at] if at < len(nodes) and self.unique_id(nodes[at]) == node_id else None

    def selector(self, node: int) -> str:
        if self.lines:
            return lines_selector(self.lines[node], self.last_lines[node])
        if node_id := self.unique_id(node):
            return selector(self.id_selector, node_id)
        return f"path={self.path(node)}"

    def span(self, node: int) -> tuple[int, int]:
        """The first and last position of a node and all below it (see `Document`)."""
        if self.lines:
            return self.lines[node], self.last_lines[node]
        return node, self.lasts[node]


def lines_selector(first: int, last: int) -> str:
    return f"lines={first}-{last}"
