"""From a reference's selectors to a place in a document."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Self

from circle_hub_contracts import (
    Document,
    HubError,
    JsonObject,
    Outline,
    Reference,
    at_place,
    selector,
)

from ..wording import MESSAGES
from .documents import Content, DocumentHandle

_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
_NUMBERS = re.compile(r"\d{1,9}(\.\d{1,9})*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Place:
    handle: DocumentHandle
    content: Content
    """The document, or the member of it, in which the place lies."""
    base: str
    """The reference of `content`."""
    selector: str
    """Empty for the whole of `content`."""
    first: int
    last: int
    """The positions that it covers."""
    offset: int = 0
    """For an archive member, add this to get positions in the whole archive."""

    @classmethod
    def whole(
        cls, handle: DocumentHandle, content: Content | None = None, base: str | None = None
    ) -> Self:
        content = content or handle.open()
        return cls(handle, content, base or handle.ref, "", *content.document.extent)

    @property
    def ref(self) -> str:
        return at_place(self.base, self.selector)

    @property
    def document(self) -> Document:
        return self.content.document

    def member(self, name: str) -> "Place":
        base = at_place(self.base, selector("entry", name))
        whole = Place.whole(self.handle, self.content.members[name], base)
        return replace(whole, offset=self.document.offsets[name])

    def holding(self, position: int) -> "Place":
        """For a whole archive, the member that contains the position. Otherwise this place."""
        starts = self.content.member_starts
        if not starts:
            return self
        return self.member(starts[max(bisect_right(starts, position, key=itemgetter(0)) - 1, 0)][1])

    def leaves(self) -> Iterator["Place"]:
        """This place and, for an archive, the whole of each document in it."""
        yield self
        for name in () if self.selector else self.content.members:
            yield from self.member(name).leaves()

    def node(self, outline: Outline, node: int) -> Self:
        first, last = outline.span(node)
        if self.document.prose and self.document.prose.pages:
            return self.between(first, last)
        return self._at(outline.selector(node), first, last)

    def pages(self, first: int, last: int) -> Self:
        """The whole of the pages from `first` to `last`, from 1."""
        prose = self.document.prose
        assert prose is not None
        end = prose.pages[last] if last < len(prose.pages) else len(prose.lines) + 1
        numbers = f"{first}" if first == last else f"{first}-{last}"
        return self._at(f"page={numbers}", prose.pages[first - 1], end - 1)

    @property
    def is_pages(self) -> bool:
        return self.selector.startswith("page=") and "&" not in self.selector

    def between(self, first: int, last: int) -> Self:
        """The lines from `first` to `last`, or the node or row at `first`."""
        document = self.document
        if document.prose:
            return self._at(document.prose.selector(first, last), first, last)
        if document.table:
            return self._at(document.table.selector(first), first, first)
        assert document.outline is not None
        return self.node(document.outline, first)

    def _at(self, selector: str, first: int, last: int) -> Self:
        return type(self)(self.handle, self.content, self.base, selector, first, last, self.offset)

    def sheet(self, sheet: int) -> Self:
        table = self.document.table
        assert table is not None
        first, last = table.position(sheet, 0), table.position(sheet + 1, 0) - 1
        return self._at(f"row={sheet + 1}", first, last)


class Linking(Content, ABC):
    """Content that finds its own entries, which may lie in other documents."""

    @abstractmethod
    def entry(self, place: Place, key: str) -> Place | None:
        """What `entry=<key>` names; `place` is the whole of this content."""

    @abstractmethod
    def below(self, place: Place) -> list[Callable[[], JsonObject]]:
        """The nodes under one of its own places."""


def locate(handle: DocumentHandle, reference: Reference) -> Place:
    """Raises `REFERENCE_UNRESOLVED` where the document has no such place."""
    place = Place.whole(handle)
    for name, value in reference.selectors:
        can_narrow = not place.selector or (place.is_pages and name == "lines")
        found = _select(place, name, value) if can_narrow else None
        if found is None:
            raise _no_such_place(place, name, value)
        place = found
    return place


def _select(place: Place, name: str, value: str) -> Place | None:
    document, outline = place.document, place.document.outline
    if name == "entry" and isinstance(place.content, Linking):
        return place.content.entry(place, value)
    if name == "entry":
        return place.member(value) if value in place.content.members else None
    if name in ("lines", "page") and document.prose and (span := _RANGE.fullmatch(value)):
        first, last = int(span[1]), int(span[2] or span[1])
        if name == "page":
            is_there = 1 <= first <= last <= len(document.prose.pages)
            return place.pages(first, last) if is_there else None
        return place.between(first, last) if place.first <= first <= last <= place.last else None
    numbers = [int(each) for each in value.split(".")] if _NUMBERS.fullmatch(value) else []
    if name == "row" and document.table and len(numbers) in (1, 2):
        return _row(place, len(document.table.sheets), numbers)
    if outline is None:
        return None
    if name == "path" and numbers:
        node = _descend(outline, numbers)
    elif name == outline.id_selector:
        node = 0 if (name, value) == ("ptr", "") else outline.node_with(value)
    else:
        return None
    return None if node is None else place.node(outline, node)


def _row(place: Place, sheets: int, numbers: list[int]) -> Place | None:
    if not 1 <= numbers[0] <= sheets:
        return None
    sheet = place.sheet(numbers[0] - 1)
    if len(numbers) == 1:
        return sheet
    position = sheet.first + numbers[1] - 1
    return place.between(position, position) if sheet.first <= position <= sheet.last else None


def _descend(outline: Outline, path: list[int]) -> int | None:
    node = -1
    for step in path:
        children = outline.children(node)
        if step >= len(children):
            return None
        node = children[step]
    return node


def _no_such_place(place: Place, name: str, value: str) -> HubError:
    wanted, outline = selector(name, value[:200]), place.document.outline
    if name == "entry" and value in place.document.unreadable:
        return MESSAGES.error(
            "member_unreadable", name=value, cause=place.document.unreadable[value]
        )
    if name == "node" and outline and value and outline.ids.count(value) > 1:
        nodes = [node for node, node_id in enumerate(outline.ids) if node_id == value]
        refs = ", ".join(place.node(outline, node).ref for node in nodes[:8])
        return MESSAGES.error("id_repeated", id=value[:200], refs=refs)
    prose = place.document.prose
    if prose and prose.pages and name == "page" and not place.selector:
        return MESSAGES.error("no_such_page", ref=place.ref, wanted=wanted, last=len(prose.pages))
    if place.is_pages:
        lines = {"first": place.first, "last": place.last}
        return MESSAGES.error("lines_off_page", None, ref=place.ref, wanted=wanted, **lines)
    if prose and not place.selector:
        return MESSAGES.error("no_such_lines", ref=place.ref, wanted=wanted, last=place.last)
    return MESSAGES.error("no_such_place", ref=place.ref, wanted=wanted)
