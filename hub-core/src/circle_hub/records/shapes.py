"""Shapes that are stored as objects or as the bodies of records, with a cache."""

from collections.abc import Callable
from typing import TypeVar, cast

from circle_hub_contracts import MIB, Shape

from .recent import Recent
from .store import Store

S = TypeVar("S", bound=Shape)
T = TypeVar("T")


class ShapeStore:
    """Objects and records never change, so the ones in use are kept in memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: Recent[object] = Recent(96 * MIB)

    def put(self, value: Shape, dumped: bytes | None = None) -> str:
        data = dumped or value.model_dump_json().encode()
        digest = self._store.objects.put(data, packed=True)
        self._open.keep(f"{type(value).__name__}/{digest}", value, len(data))
        return digest

    def get(self, shape: type[S], digest: str) -> S:
        def load() -> tuple[S, int]:
            data = self._store.objects.get(digest)
            return shape.model_validate_json(data), len(data)

        return self.derived(f"{shape.__name__}/{digest}", load)

    def body(self, shape: type[S], record: str) -> S:
        def load() -> tuple[S, int]:
            body = self._store.require(record).body
            return shape.model_validate(body), len(str(body))

        return self.derived(f"{shape.__name__}/{record}", load)

    def derived(self, key: str, make: Callable[[], tuple[T, int]]) -> T:
        """Cache a value that is fully determined by `key`. `make` returns it with its size."""
        return cast(T, self._open.get(key, make))
