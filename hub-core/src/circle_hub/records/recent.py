"""A cache for immutable values, so that it never needs invalidating across processes."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """The most recently used values, up to a total weight. The newest always stays."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._weight = 0
        self._values: OrderedDict[str, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str, load: Callable[[], tuple[T, int]]) -> T:
        """Get a cached value. On a miss, `load` returns the value and its weight."""
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key][0]
        return self.keep(key, *load())

    def keep(self, key: str, value: T, weight: int) -> T:
        with self._lock:
            if key not in self._values:
                self._values[key] = (value, weight)
                self._weight += weight
            kept = self._values[key][0]
            while self._weight > self._capacity and len(self._values) > 1:
                self._weight -= self._values.popitem(last=False)[1][1]
            return kept
