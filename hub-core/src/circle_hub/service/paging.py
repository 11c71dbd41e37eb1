"""Keeping every answer short enough for a client, with nothing dropped silently."""

import json
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from circle_hub_contracts import JsonObject

from ..runs import Spot
from ..wording import MESSAGES

LONGEST_ANSWER = 20_000
_PAGE = 19_000
_PART = 18_000
_ON_EVERY_PART = ("id", "ref")
_CURSOR = re.compile(r"(\d{1,9})(?:\.(\d{1,9}))?", re.ASCII)

as_text: Callable[[object], str] = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":")
).encode


@dataclass(frozen=True, slots=True)
class Page:
    nodes: list[JsonObject]
    indexes: list[int]
    start: Spot
    stop: Spot
    next_cursor: str | None
    characters: int


def cursor_of(spot: Spot) -> str:
    return f"{spot[0]}.{spot[1]}" if spot[1] else str(spot[0])


def page(
    count: int,
    node_at: Callable[[int], JsonObject],
    cursor: str | None,
    limit: int | None = None,
    skip: Container[int] = (),
) -> Page:
    """The nodes from a cursor on that fit. One that is too long goes on over several pages."""
    start = spot_of(cursor)
    if start[0] > count:
        raise MESSAGES.error("cursor_wrong", "/cursor")
    nodes: list[JsonObject] = []
    indexes: list[int] = []
    used = 0
    for index in range(start[0], count):
        if index in skip:
            continue
        parts = _parts(node_at(index))
        first_part = start[1] if index == start[0] else 0
        if first_part >= len(parts):
            raise MESSAGES.error("cursor_wrong", "/cursor")
        for number, (part, size) in enumerate(parts[first_part:], first_part):
            if nodes and (used + size > _PAGE or len(nodes) == limit):
                return Page(
                    nodes, indexes, start, (index, number), cursor_of((index, number)), used
                )
            nodes.append(part)
            indexes.append(index)
            used += size + 1
    return Page(nodes, indexes, start, (count, 0), None, used)


def spot_of(cursor: str | None) -> Spot:
    match = _CURSOR.fullmatch(cursor or "0")
    if not match:
        raise MESSAGES.error("cursor_wrong", "/cursor")
    return int(match[1]), int(match[2] or 0)


def _parts(node: JsonObject) -> list[tuple[JsonObject, int]]:
    """Each part has the node's shape; joined, their texts and lists are the whole."""
    text = as_text(node)
    return [(node, len(text))] if len(text) <= _PART else _cut(text)


@lru_cache(maxsize=2)
def _cut(text: str) -> list[tuple[JsonObject, int]]:
    """A node of megabytes is asked for once for each of its pages."""
    node = json.loads(text)
    head = {
        name: node[name]
        for name in _ON_EVERY_PART
        if len(as_text(node.get(name))) < 400 and name in node
    }
    body = {name: value for name, value in node.items() if name not in head}
    pieces = list(_pieces(body, _PART - 1_000))
    parts = [head | {"part": n, "parts": len(pieces)} | piece for n, piece in enumerate(pieces, 1)]
    return [(part, len(as_text(part))) for part in parts]


def _pieces(value: Any, room: int) -> Iterator[Any]:
    room = max(room, 100)
    if isinstance(value, str):
        yield from _text_pieces(value, room)
    elif not isinstance(value, list | dict) or len(as_text(value)) <= room:
        yield value
    elif isinstance(value, list):
        entries = ((None, piece) for each in value for piece in _pieces(each, room - 3))
        yield from ([piece for _, piece in group] for group in _packed(entries, room))
    else:
        fields = (
            (name, piece)
            for name, each in value.items()
            for piece in _pieces(each, room - len(name) - 8)
        )
        yield from map(dict, _packed(fields, room))


def _packed(entries: Iterator[tuple[Any, Any]], room: int) -> Iterator[list[tuple[Any, Any]]]:
    group: list[tuple[Any, Any]] = []
    used = 2
    for name, piece in entries:
        size = len(as_text(piece)) + 1 + (len(as_text(name)) + 1 if name is not None else 0)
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
        while (over := len(as_text(text[at:end])) - room) > 0:
            end -= max(over // 6, 1)
        if end == len(text):
            yield text[at:]
            return
        middle = (at + end) // 2
        end = text.rfind("\n", middle, end) + 1 or text.rfind(" ", middle, end) + 1 or end
        yield text[at:end]
        at = end


def fitted(answer: JsonObject, lists: Sequence[str]) -> JsonObject:
    """The answer, with the named lists (`a.b` for a nested one) cut short if it is too long."""
    if len(as_text(answer)) <= LONGEST_ANSWER:
        return answer
    cut = json.loads(as_text(answer))
    holders = [found for path in lists if (found := _holder(cut, path))]
    wholes = [holder[name] for holder, name in holders]
    totals = [holder.get(f"{name}_total", len(holder[name])) for holder, name in holders]
    for holder, name in holders:
        holder[name] = []
    room = _PAGE - len(as_text(cut))
    growing = list(zip(holders, wholes, strict=True))
    while growing:  # In turn, so that one long list does not crowd out the others.
        for entry in list(growing):
            (holder, name), whole = entry
            size = (
                len(as_text(whole[len(holder[name])])) + 1
                if len(holder[name]) < len(whole)
                else None
            )
            if size is None or (size > room and holder[name]):
                growing = [each for each in growing if each is not entry]
            else:
                holder[name].append(whole[len(holder[name])])
                room -= size
    for (holder, name), total in zip(holders, totals, strict=True):
        if len(holder[name]) < total:
            holder[f"{name}_total"] = total
    longest = 4_000
    while len(as_text(cut)) > LONGEST_ANSWER and longest:
        cut, longest = _clipped(cut, longest), longest // 2
    result: JsonObject = cut
    return result


def _holder(answer: Any, path: str) -> tuple[dict[str, Any], str] | None:
    *outer, name = path.split(".")
    for step in outer:
        answer = answer.get(step) or {}
    return (answer, name) if answer.get(name) else None


def _clipped(value: Any, longest: int) -> Any:
    """The last resort, for a pack's outsized value. The cut shows as an ellipsis."""
    if isinstance(value, str):
        return value if len(value) <= max(longest, 100) else value[: max(longest, 100)] + "…"
    if isinstance(value, list):
        return [_clipped(each, longest) for each in value[:longest]] + ["…"] * (
            len(value) > longest
        )
    if isinstance(value, dict):
        kept = {
            name: _clipped(each, longest) for name, each in list(value.items())[: max(longest, 30)]
        }
        return kept | ({"…": "…"} if len(kept) < len(value) else {})
    return value
