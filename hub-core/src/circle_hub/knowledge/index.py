"""A product's second tree: documents that were indexed, each with one layer for each pack."""

from pydantic import Field

from circle_hub_contracts import IndexedDocument, JsonObject, Scheme, Shape, Text, short_ref

from ..records import Kind, Provenance, Store, digest_of, pointers
from ..wording import MESSAGES


class KeptLayer(Shape):
    digest: str
    """The digest of the stored `IndexLayer`."""
    summary: JsonObject = Field(default_factory=dict)


class Indexed(Shape):
    id: str
    name: str
    owner: str | None = None
    """The user who brought the file. None for a business system's document."""
    digest: str | None = None
    """The digest of its bytes, if they could be read."""
    title: str = ""
    layers: dict[str, KeptLayer] = Field(default_factory=dict)
    """By kind."""
    problem: Text | None = None

    @property
    def ref(self) -> str | None:
        return self.digest and short_ref(Scheme.SOURCE, self.digest)

    def told(self, kind: str) -> IndexedDocument:
        layer = self.layers.get(kind)
        return IndexedDocument(
            id=self.id,
            name=self.name,
            ref=self.ref,
            title=self.title,
            summary=layer.summary if layer else {},
            problem=None if layer else self.problem or MESSAGES.text("index_lacks_kind"),
        )


class Snapshot(Shape):
    """A stored object: the part of an index that one user could read when a run began."""

    documents: tuple[Indexed, ...] = ()


class Index:
    """A document is known by its *place*: its external id, or its owner and path."""

    def __init__(self, store: Store, product: str) -> None:
        self._store = store
        self._prefix = f"knowledge/index/{product}/"

    def all(self) -> list[Indexed]:
        with self._store.read() as connection:
            values = pointers.under(connection, self._prefix).values()
        return sorted(map(Indexed.model_validate, values), key=lambda each: (each.name, each.id))

    def has(self, place: str) -> bool:
        with self._store.read() as connection:
            return pointers.get(connection, self._prefix + digest_of(place)) is not None

    def put(self, place: str, document: Indexed | None, by: Provenance) -> None:
        """Replace the document at a place, or remove it with `None`."""
        name = self._prefix + digest_of(place)
        value = document and document.model_dump(mode="json", exclude_defaults=True)
        kept = document and self._store.objects.put(document.model_dump_json().encode())
        with self._store.write() as connection:
            if pointers.get(connection, name) != value:
                pointers.put(connection, name, value)
                about = by.model_copy(update={"subject": name})
                body = {"pointer": name, "document": kept}
                self._store.append(connection, Kind.ACTION, body, about, "index@1")
