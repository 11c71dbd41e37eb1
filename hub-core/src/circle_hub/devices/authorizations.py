"""An admin's permission for one user to send some classes of commands to one bed."""

from datetime import datetime

from sqlalchemy import Connection

from circle_hub_contracts import Shape

from ..records import Kind, Provenance, Store

_SCHEMA = "execution@1"


class Authorization(Shape):
    """A record that replaces the user's earlier one for the bed. With no classes, it revokes."""

    user: str
    """The user's id."""
    bed: str
    origin: str
    """The bed's address. The authorization lapses if that changes."""
    classes: tuple[str, ...]
    until: str | None = None
    by: str
    reason: str = ""

    def stands(self, origin: str, now: datetime) -> bool:
        is_over = self.until is not None and datetime.fromisoformat(self.until) <= now
        return bool(self.classes) and self.origin == origin and not is_over


def record(store: Store, connection: Connection, given: Authorization, by: Provenance) -> None:
    about = by.model_copy(update={"subject": _subject(given.bed)})
    store.append(connection, Kind.AUTHORIZATION, given, about, _SCHEMA)


def latest(store: Store, bed: str) -> dict[str, tuple[str, Authorization]]:
    """By user, the record's digest and its body."""
    return {
        each.body["user"]: (each.digest, Authorization.model_validate(each.body))
        for each in store.find(Kind.AUTHORIZATION, _subject(bed))
    }


def _subject(bed: str) -> str:
    return f"bed/{bed}"
