"""Who holds a bed. Every change is a compare-and-swap, so that any process may ask at any time."""

from datetime import datetime

from sqlalchemy import Connection

from circle_hub_contracts import Shape, Text

from ..records import Store, pointers
from ..wording import MESSAGES

_PREFIX = "lease/"


class Lease(Shape):
    lineage: str | None = None
    run: str | None = None
    """The run that is executing on the bed, if any."""
    user: str | None = None
    until: str = ""
    is_dirty: bool = False
    """Something may have been changed, and its cleanup has not finished."""
    is_cancelled: bool = False
    done: int = 0
    """The number of finished attempts."""
    block: Text | None = None
    problem: Text | None = None
    """Why the latest execution ended early, for admins."""

    def is_held(self, now: datetime) -> bool:
        return bool(self.lineage) and now < datetime.fromisoformat(self.until)

    def is_executing(self, run: str | None, now: datetime) -> bool:
        return run is not None and self.run == run and self.is_held(now)

    def blocked_by(self, now: datetime) -> Text | None:
        """Why the bed is blocked. An abandoned execution leaves the device in an unknown state."""
        return self.block or (None if self.is_held(now) else self.left_behind)

    @property
    def left_behind(self) -> Text | None:
        return MESSAGES.text("block_abandoned") if self.is_dirty else None


def read(connection: Connection, bed: str) -> Lease:
    return Lease.model_validate(pointers.get(connection, _PREFIX + bed) or {})


def current(store: Store, bed: str) -> Lease:
    with store.read() as connection:
        return read(connection, bed)


def swap(connection: Connection, bed: str, old: Lease, new: Lease) -> bool:
    return pointers.swap(connection, _PREFIX + bed, _stored(old), _stored(new))


def take(connection: Connection, bed: str, wanted: Lease, now: datetime) -> None:
    """A lineage that holds the bed between two executions may take it again."""
    while True:
        held = read(connection, bed)
        if cause := held.blocked_by(now):
            raise MESSAGES.error("bed_blocked", "/parameters/bed", bed=bed, cause=cause)
        if held.is_held(now) and (held.run or held.lineage != wanted.lineage):
            raise MESSAGES.error("lease_held", "/parameters/bed", bed=bed, until=held.until)
        if swap(connection, bed, held, wanted):
            return


def clear(connection: Connection, bed: str) -> None:
    pointers.put(connection, _PREFIX + bed, None)


def _stored(lease: Lease) -> object:
    return lease.model_dump(mode="json", exclude_defaults=True) or None
