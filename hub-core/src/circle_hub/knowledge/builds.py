"""The pointers of builds and lines. Each moves by compare-and-swap, and each move is a record."""

from functools import partial

from sqlalchemy import Connection

from circle_hub_contracts import SHORT_DIGEST, Shape

from ..records import Kind, Provenance, Store, pointers
from .trees import BuildOriginal, Root, Trees


class Tree(Shape):
    root: str
    originals: str
    """The digest of the list of files that it was made from."""


class Build(Shape):
    key: str
    name: str
    """As it was first given."""
    line: str
    order: tuple[int, ...]
    """The sort key. Empty for an alias with a free-form name, which is never a line's current."""
    tree: Tree | None = None
    alias_of: str | None = None
    """For an alias, the key of the build whose tree it follows. It has no tree of its own."""


class BuildMovedError(Exception):
    """Another writer moved the pointer first."""


class Builds:
    def __init__(self, store: Store, trees: Trees) -> None:
        self._store = store
        self._trees = trees

    def get(self, product: str, key: str) -> Build | None:
        value = self._pointer(_build_pointer(product, key))
        return None if value is None else Build.model_validate(value)

    def all(self, product: str) -> list[Build]:
        """Oldest first."""
        with self._store.read() as connection:
            values = pointers.under(connection, _build_pointer(product, ""))
        return sorted(map(Build.model_validate, values.values()), key=lambda b: (b.order, b.key))

    def state(self, product: str) -> str:
        """A digest that changes whenever one of the product's builds does."""
        with self._store.read() as connection:
            return pointers.digest_under(connection, _build_pointer(product, ""))

    def lines(self, product: str) -> dict[str, str]:
        """Each line with the key of its current build."""
        with self._store.read() as connection:
            return pointers.under(connection, _line_pointer(product, ""))

    def current(self, product: str, line: str) -> Build | None:
        key = self._pointer(_line_pointer(product, line))
        return self.get(product, key) if isinstance(key, str) else None

    def owner(self, product: str, build: Build) -> Build:
        """Follow aliases to the build that owns the tree."""
        seen = {build.key}
        while build.alias_of and build.alias_of not in seen:
            seen.add(build.alias_of)
            build = self.get(product, build.alias_of) or build
        return build

    def tree_of(self, product: str, build: Build) -> Tree:
        tree = self.owner(product, build).tree
        assert tree is not None
        return tree

    def tree(self, digest_prefix: str) -> Tree | None:
        value = self._pointer(f"knowledge/root/{digest_prefix[:SHORT_DIGEST]}")
        tree = None if value is None else Tree.model_validate(value)
        return tree if tree and tree.root.startswith(digest_prefix) else None

    def original(self, digest_prefix: str) -> BuildOriginal | None:
        value = self._pointer(f"knowledge/source/{digest_prefix[:SHORT_DIGEST]}")
        original = None if value is None else BuildOriginal.model_validate(value)
        return original if original and original.digest.startswith(digest_prefix) else None

    def is_produced_by(self, product: str, owner: Build, pack: str) -> bool:
        """Whether the pack with that digest made the tree that the build has now."""
        noted = self._pointer(_producer_pointer(product, owner.key))
        return noted == _production(owner, pack)

    def note_producer(self, connection: Connection, product: str, build: Build, pack: str) -> None:
        pointers.put(connection, _producer_pointer(product, build.key), _production(build, pack))

    def register(self, connection: Connection, tree: Tree, files: list[BuildOriginal]) -> None:
        """Make a root and its files resolvable by reference. Existing entries are kept."""
        name = f"knowledge/root/{tree.root[:SHORT_DIGEST]}"
        pointers.swap(connection, name, None, tree.model_dump())
        for file in files:
            name = f"knowledge/source/{file.digest[:SHORT_DIGEST]}"
            pointers.swap(connection, name, None, file.model_dump())

    def move_build(
        self, connection: Connection, product: str, old: Build | None, new: Build, by: Provenance
    ) -> None:
        before = old.model_dump(mode="json") if old else None
        self._move(
            connection, _build_pointer(product, new.key), before, new.model_dump(mode="json"), by
        )

    def move_line(
        self,
        connection: Connection,
        product: str,
        build: Build,
        by: Provenance,
        *,
        even_back: bool = False,
    ) -> None:
        """Move a line.

        Unless forced, it never goes back, nor from a catalog to a build with none.
        """
        name = _line_pointer(product, build.line)
        key = pointers.get(connection, name)
        if key is not None and not even_back:
            current = Build.model_validate(pointers.get(connection, _build_pointer(product, key)))
            if (build.order, build.key) < (current.order, current.key):
                return
            has_catalog = partial(self._has_catalog, connection, product)
            if not has_catalog(build) and has_catalog(current):
                return
        self._move(connection, name, key, build.key, by)

    def _has_catalog(self, connection: Connection, product: str, build: Build) -> bool:
        seen = set()
        while build.alias_of and build.alias_of not in seen:
            seen.add(build.alias_of)
            name = _build_pointer(product, build.alias_of)
            build = Build.model_validate(pointers.get(connection, name))
        return bool(build.tree and self._trees.get(Root, build.tree.root).catalog)

    def _move(
        self, connection: Connection, name: str, old: object, new: object, by: Provenance
    ) -> None:
        if old == new:
            return
        if not pointers.swap(connection, name, old, new):
            raise BuildMovedError
        provenance = by.model_copy(update={"subject": name})
        body = {"pointer": name, "from": old, "to": new}
        self._store.append(connection, Kind.ROOT_POINTER, body, provenance)

    def _pointer(self, name: str) -> object:
        with self._store.read() as connection:
            return pointers.get(connection, name)


def _build_pointer(product: str, key: str) -> str:
    return f"knowledge/build/{product}/{key}"


def _producer_pointer(product: str, key: str) -> str:
    return f"knowledge/producer/{product}/{key}"


def _production(build: Build, pack: str) -> dict[str, str]:
    return {"pack": pack, **(build.tree.model_dump() if build.tree else {})}


def _line_pointer(product: str, line: str) -> str:
    return f"knowledge/line/{product}/{line}"
