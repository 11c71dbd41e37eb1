"""An item is judged only if it was served whole. This works out which were."""

from collections.abc import Iterable
from dataclasses import dataclass

Spot = tuple[int, int]
"""An item's index and a part of it. An item that fits on a page has the one part 0."""


@dataclass(frozen=True, slots=True)
class ReadProgress:
    unread: frozenset[int]
    resume: Spot | None
    """Where to go on."""
    sessions: tuple[str, ...]
    """Those that were served items."""


def unread_items(
    count: int, spans: Iterable[tuple[Spot, Spot]]
) -> tuple[frozenset[int], Spot | None]:
    """The items of which some part lies in no span, and the first such part."""
    unread: set[int] = set()
    resume: Spot | None = None
    reached: Spot = (0, 0)
    for start, stop in [*sorted(spans), ((count, 0), (count, 0))]:
        if start > reached:
            unread.update(range(reached[0], start[0] + bool(start[1])))
            resume = resume or reached
        reached = max(reached, stop)
    return frozenset(unread), resume
