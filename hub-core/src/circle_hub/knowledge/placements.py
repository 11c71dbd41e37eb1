"""Judgments that file an entry under a command, where code found none. Each keeps its author."""

from sqlalchemy import Connection

from circle_hub_contracts import Author, Shape

from ..records import Kind, Provenance, Store, digest_of, pointers


class StoredPlacement(Shape):
    layer: str
    key: str
    """`layer` and `key` identify the entry in every root that has it."""
    command: str
    quote: str
    author: Author

    @property
    def identity(self) -> str:
        return digest_of([self.layer, self.key, self.command])


class StoredPlacements:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self, connection: Connection, product: str, placement: StoredPlacement, by: Provenance
    ) -> None:
        """Does nothing if the entry is filed under that command already."""
        if not pointers.swap(connection, f"{_subject(product)}/{placement.identity}", None, True):
            return
        about = by.model_copy(update={"subject": _subject(product)})
        self._store.append(connection, Kind.CLAIM, placement, about, "placement@1")

    def of(self, product: str) -> list[StoredPlacement]:
        """The first judgment of each entry and command. Older records may repeat one."""
        first: dict[str, StoredPlacement] = {}
        for record in self._store.find(Kind.CLAIM, _subject(product)):
            placement = StoredPlacement.model_validate(record.body)
            first.setdefault(placement.identity, placement)
        return [*first.values()]


def _subject(product: str) -> str:
    return f"knowledge/placements/{product}"
