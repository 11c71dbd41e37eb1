"""The products that admins have added, each served by a pack. Every change is a record."""

import re

from circle_hub_contracts import Shape

from ..records import Kind, Provenance, Store, pointers

_PREFIX = "knowledge/product/"
_NAME = re.compile(r"[^\W_][\w. -]{0,63}")


class Declaration(Shape):
    name: str
    """As it was given."""
    pack: str


def product_id(name: str) -> str | None:
    """The id for a product's name, or None if the name is invalid."""
    return "-".join(name.casefold().split()) if _NAME.fullmatch(name.strip()) else None


class Declarations:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, Declaration]:
        """The declarations by product id."""
        with self._store.read() as connection:
            values = pointers.under(connection, _PREFIX)
        return {name: Declaration.model_validate(values[name]) for name in sorted(values)}

    def get(self, name: str) -> Declaration | None:
        return self.all().get(product_id(name) or "")

    def change(
        self, product: str, old: Declaration | None, new: Declaration | None, by: Provenance
    ) -> bool:
        """False if another writer came first."""
        name, before, after = _PREFIX + product, old and old.model_dump(), new and new.model_dump()
        with self._store.write() as connection:
            if not pointers.swap(connection, name, before, after):
                return False
            body = {"product": product, "from": before, "to": after}
            about = by.model_copy(update={"subject": name})
            self._store.append(connection, Kind.ACTION, body, about, "product@1")
        return True
