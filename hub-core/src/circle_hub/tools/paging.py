"""Serving a list a page at a time, each short enough for a client."""

import json
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from circle_hub_contracts import JsonObject, cached_property

from ..checks import Spot
from ..settings import ANSWER_BYTES
from ..wording import MESSAGES

AROUND_A_PAGE = 800
"""Bytes left for an answer's other fields, such as `next`."""
_PART = ANSWER_BYTES - AROUND_A_PAGE
"""The size of a part. It is the same for all clients, so that cursors mean the same to all."""
_ON_EVERY_PART = ("id", "ref", "task", "at")
_CURSOR = re.compile(r"(\d{1,9})(?:\.(\d{1,9}))?", re.ASCII)

as_text: Callable[[object], str] = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":")
).encode


class KeptNode(dict[str, Any]):
    """A node that is kept between calls. It may fill many pages, and is encoded only once."""

    @cached_property
    def text(self) -> str:
        return as_text(self)


@dataclass(frozen=True, slots=True)
class Page:
    nodes: list[JsonObject]
    indexes: list[int]
    start: Spot
    stop: Spot
    next_cursor: str | None
    characters: int
    count: int
    """The length of the whole list."""


def cursor_of(spot: Spot) -> str:
    return f"{spot[0]}.{spot[1]}" if spot[1] else str(spot[0])


def size_of(value: object) -> int:
    """The size of a value's JSON in UTF-8 bytes, which is what clients count."""
    return _bytes(as_text(value))


def _bytes(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


def page(
    count: int,
    node_at: Callable[[int], JsonObject],
    cursor: str | None,
    limit: int | None = None,
    skip: Container[int] = (),
    room: int = _PART,
) -> Page:
    """The nodes from a cursor on that fit in `room` bytes. A longer one comes in parts."""
    start = spot_of(cursor)
    if start[0] > count:
        raise MESSAGES.error("cursor_wrong", "/cursor")
    nodes: list[JsonObject] = []
    indexes: list[int] = []
    used = characters = 0
    for index in range(start[0], count):
        if index in skip:
            continue
        first_part = start[1] if index == start[0] else 0
        parts = _parts(node_at(index), _PART if first_part else max(room, _PART))
        if first_part >= len(parts):
            raise MESSAGES.error("cursor_wrong", "/cursor")
        for number, (part, text) in enumerate(parts[first_part:], first_part):
            size = _bytes(text)
            if nodes and (used + size > room or len(nodes) == limit):
                stop = index, number
                return Page(nodes, indexes, start, stop, cursor_of(stop), characters, count)
            nodes.append(part)
            indexes.append(index)
            used += size + 1
            characters += len(text) + 1
    return Page(nodes, indexes, start, (count, 0), None, characters, count)


def spot_of(cursor: str | None) -> Spot:
    match = _CURSOR.fullmatch(cursor or "0")
    if not match:
        raise MESSAGES.error("cursor_wrong", "/cursor")
    return int(match[1]), int(match[2] or 0)


def _parts(node: JsonObject, room: int) -> list[tuple[JsonObject, str]]:
    """Split a long node into parts of the same shape, whose texts and lists join up again."""
    text = node.text if isinstance(node, KeptNode) else as_text(node)
    return [(node, text)] if len(text) <= room and _bytes(text) <= room else _cut(text)


@lru_cache(maxsize=2)
def _cut(text: str) -> list[tuple[JsonObject, str]]:
    """Cached, because a very large node is requested once for each of its pages."""
    node = json.loads(text)
    head = {
        name: node[name] for name in _ON_EVERY_PART if name in node and size_of(node[name]) < 400
    }
    body = {name: value for name, value in node.items() if name not in head}
    room = _PART - size_of(head) - 50
    pieces = list(_pieces(body, room))
    if any(size_of(piece) > room for piece in pieces):  # Its field names alone are too long.
        pieces = list(_pieces({"json": as_text(body)}, room))
    parts = [head | {"part": n, "parts": len(pieces)} | piece for n, piece in enumerate(pieces, 1)]
    return [(part, as_text(part)) for part in parts]


def _pieces(value: Any, room: int) -> Iterator[Any]:
    room = max(room, 100)
    if isinstance(value, str):
        yield from _text_pieces(value, room)
    elif not isinstance(value, list | dict) or size_of(value) <= room:
        yield value
    elif isinstance(value, list):
        entries = ((None, piece) for each in value for piece in _pieces(each, room - 3))
        yield from ([piece for _, piece in group] for group in _packed(entries, room))
    else:
        fields = (
            (name, piece)
            for name, each in value.items()
            for piece in _pieces(each, room - size_of(name) - 6)
        )
        yield from map(dict, _packed(fields, room))


def _packed(entries: Iterator[tuple[Any, Any]], room: int) -> Iterator[list[tuple[Any, Any]]]:
    group: list[tuple[Any, Any]] = []
    used = 2
    for name, piece in entries:
        size = size_of(piece) + 1 + (size_of(name) + 1 if name is not None else 0)
        if group and (used + size > room or (name is not None and name == group[-1][0])):
            yield group
            group, used = [], 2
        group.append((name, piece))
        used += size
    yield group


def _text_pieces(text: str, room: int) -> Iterator[str]:
    """Cut after a line or a word where one ends near enough."""
    at = 0
    while True:
        end = min(at + room, len(text))
        while (over := size_of(text[at:end]) - room) > 0:
            end -= max(over // 6, 1)
        if end == len(text):
            yield text[at:]
            return
        middle = (at + end) // 2
        end = text.rfind("\n", middle, end) + 1 or text.rfind(" ", middle, end) + 1 or end
        yield text[at:end]
        at = end
