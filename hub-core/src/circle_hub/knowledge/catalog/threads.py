"""Every way in which a signature may go on, without backtracking.

A *thread* is what is left to match. All threads advance together, a word at a time, and equal
ones merge. So the work for a word does not depend on how many ways led to it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from circle_hub_contracts import (
    AnyOrder,
    CommandReason,
    Keyword,
    LineSyntax,
    Maybe,
    OneOf,
    Part,
    Repeat,
    Series,
    Value,
)

from .values import Test, test_for

MOST_THREADS = 5_000
"""Free-order groups can need exponentially many threads. Past this, the answer is unknown."""


class TooManyThreadsError(Exception):
    pass


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A part, made quick to hash."""

    part: Part
    children: tuple["Node", ...] = ()
    test: Test | None = None
    excluded_by: tuple[int, ...] = ()
    """For each child of a free-order group: the bits of the children that rule it out."""
    required: tuple[int, ...] = ()
    """For a free-order group: bit masks, each of which needs at least one of its bits used."""


Frame = tuple[Node, int | None]
"""A part not yet begun, a repeat with its remaining count, or a group with its used bits."""


class Thread(NamedTuple):
    frames: tuple[Frame, ...]
    """A stack: the last frame is matched next."""
    latest_count: int | None = None
    doubt: CommandReason | None = None


def start(parts: Iterable[Part], syntax: LineSyntax) -> Thread:
    return Thread(((_node(Series(parts=tuple(parts)), syntax), None),))


def settle(threads: Iterable[Thread]) -> list[Thread]:
    """Expand threads, consuming no word, until each waits for a word or has ended."""
    waiting = list(threads)[::-1]
    seen: set[Thread] = set()
    settled = []
    while waiting:
        if (thread := waiting.pop()) in seen:
            continue
        seen.add(thread)
        if len(seen) > MOST_THREADS:
            raise TooManyThreadsError
        if not thread.frames or isinstance(thread.frames[-1][0].part, Keyword | Value):
            settled.append(thread)
            continue
        rest = thread.frames[:-1]
        ways = [thread._replace(frames=(*rest, *way[::-1])) for way in _ways(thread)]
        waiting += ways[::-1]
    return settled


def _ways(thread: Thread) -> Iterator[tuple[Frame, ...]]:
    """The possible expansions of the thread's next frame."""
    node, progress = thread.frames[-1]
    children = tuple((child, None) for child in node.children)
    match node.part:
        case Series():
            yield children
        case OneOf():
            yield from ((child,) for child in children)
        case Maybe():
            yield from (children, ())
        case Repeat(counted=True) if thread.latest_count is not None or progress is not None:
            turns = (thread.latest_count or 0) if progress is None else progress
            if turns >= 0:
                yield (*children, (node, turns - 1)) if turns else ()
        case Repeat():
            yield from ((*children, (node, None)), children)
        case AnyOrder():
            used = progress or 0
            for index, child in enumerate(children):
                if not used & node.excluded_by[index]:
                    yield child, (node, used | (1 << index & _relevant(node)))
            if all(used & bits for bits in node.required):
                yield ()


def _relevant(group: Node) -> int:
    """The bits that a group's rules use. Dropping the others lets more threads merge."""
    bits = 0
    for each in (*group.excluded_by, *group.required):
        bits |= each
    return bits


def _node(part: Part, syntax: LineSyntax) -> Node:
    def nodes(*parts: Part) -> tuple[Node, ...]:
        return tuple(_node(each, syntax) for each in parts)

    match part:
        case Keyword():
            return Node(part)
        case Value():
            return Node(part, test=test_for(part, syntax))
        case Series():
            return Node(part, nodes(*part.parts))
        case OneOf():
            return Node(part, nodes(*part.options))
        case Maybe():
            return Node(part, nodes(part.optional))
        case Repeat():
            return Node(part, nodes(part.repeated))
        case AnyOrder():
            return _group(part, syntax)


def _group(group: AnyOrder, syntax: LineSyntax) -> Node:
    children: list[Node] = []
    excluded_by: list[int] = []
    required: list[int] = []
    for member in group.members:
        inner = member.optional if isinstance(member, Maybe) else member
        options = inner.options if isinstance(inner, OneOf) else (inner,)
        bits = ((1 << len(options)) - 1) << len(children)
        if not isinstance(member, Maybe):
            required.append(bits)
        for option in options:
            if isinstance(option, Repeat) and not option.counted:
                excluded_by.append(bits & ~(1 << len(children)))
                children.append(_node(option.repeated, syntax))
            else:
                excluded_by.append(bits)
                children.append(_node(option, syntax))
    return Node(group, tuple(children), None, tuple(excluded_by), tuple(required))
