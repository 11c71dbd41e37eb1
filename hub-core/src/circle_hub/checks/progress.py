"""Working out which items were served in full, since only those can be judged."""

from collections.abc import Iterable
from dataclasses import dataclass

Spot = tuple[int, int]
"""An item's index and a part number. An item that fits on one page has only part 0."""


@dataclass(frozen=True, slots=True)
class ReadProgress:
    unread: frozenset[int]
    resume: Spot | None
    """Where reading should resume."""
    sessions: tuple[str, ...]
    """The sessions that were served items."""


def unread_items(
    count: int, spans: Iterable[tuple[Spot, Spot]]
) -> tuple[frozenset[int], Spot | None]:
    """The items that the spans do not fully cover, and the first unread part."""
    unread: set[int] = set()
    resume: Spot | None = None
    reached: Spot = (0, 0)
    for start, stop in [*sorted(spans), ((count, 0), (count, 0))]:
        if start > reached:
            unread.update(range(reached[0], start[0] + bool(start[1])))
            resume = resume or reached
        reached = max(reached, stop)
    return frozenset(unread), resume
