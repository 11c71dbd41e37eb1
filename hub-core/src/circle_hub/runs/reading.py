"""Read before judged: which items were served, whole, to a run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, insert, select

from circle_hub_contracts import Shape

from ..records import tables
from .run import Run

Spot = tuple[int, int]
"""An item's index and a part of it. An item that fits on a page has the one part 0."""

reads = tables.reads
_ADD = insert(reads)
_CHARACTERS = select(func.coalesce(func.sum(reads.c.characters), 0)).where(
    reads.c.run == bindparam("run"), reads.c.session == bindparam("session")
)


class Served(Shape):
    """What a call served, as its `call_log` record has it: from `start` up to `stop`."""

    run: str
    session: str
    characters: int
    start: Spot = (0, 0)
    stop: Spot = (0, 0)


@dataclass(frozen=True, slots=True)
class Reading:
    unread: frozenset[int]
    resume: Spot | None
    """Where to go on."""
    sessions: tuple[str, ...]
    """Those that were served items."""


def add_served(connection: Connection, served: Served) -> None:
    (from_item, from_part), (to_item, to_part) = served.start, served.stop
    row = {"run": served.run, "session": served.session, "characters": served.characters}
    spots = {"from_item": from_item, "from_part": from_part, "to_item": to_item, "to_part": to_part}
    connection.execute(_ADD, row | spots)


def characters_served(run: Run, session: str) -> int:
    with run.engine.store.read() as connection:
        return int(connection.scalar(_CHARACTERS, {"run": run.id, "session": session}) or 0)


def reading_of(run: Run, not_counted: Collection[str | None] = ()) -> Reading:
    with run.engine.store.read() as connection:
        rows = connection.execute(select(reads).where(reads.c.run == run.id)).all()
    counted = [row for row in rows if row.session not in not_counted]
    spans = [((row.from_item, row.from_part), (row.to_item, row.to_part)) for row in counted]
    sessions = sorted({row.session for row, (a, b) in zip(counted, spans, strict=True) if a < b})
    given = (run.items.index[item] for item in (*run.inherited.reused, *run.inherited.read))
    unread, resume = unread_items(len(run.items), [*spans, *(((i, 0), (i + 1, 0)) for i in given)])
    return Reading(unread, resume, tuple(sessions))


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
