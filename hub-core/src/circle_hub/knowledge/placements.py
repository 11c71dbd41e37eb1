"""Judgments that file an entry under a command, where code found none. Each keeps its author."""

from sqlalchemy import Connection

from circle_hub_contracts import Author, Shape

from ..records import Kind, Provenance, Store


class Placement(Shape):
    layer: str
    key: str
    """They name the entry in every root that has it."""
    command: str
    quote: str
    author: Author


class Placements:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self, connection: Connection, product: str, placement: Placement, by: Provenance
    ) -> None:
        about = by.model_copy(update={"subject": _subject(product)})
        self._store.append(connection, Kind.CLAIM, placement, about, "placement@1")

    def of(self, product: str) -> list[Placement]:
        records = self._store.find(Kind.CLAIM, _subject(product))
        return [Placement.model_validate(record.body) for record in records]


def _subject(product: str) -> str:
    return f"knowledge/placements/{product}"
