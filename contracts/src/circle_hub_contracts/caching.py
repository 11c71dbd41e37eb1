"""A property that is computed once for each object."""

import functools
from collections.abc import Callable
from threading import RLock
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property  # noqa: TID251
else:

    class cached_property(functools.cached_property):  # noqa: N801, TID251
        """A `cached_property` with one lock per instance.

        Python 3.11 shares one lock among all instances, so a slow one blocks the others.
        """

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            super().__init__(compute)
            self._locks: dict[int, RLock] = {}

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            values, name = instance.__dict__, self.attrname
            try:
                with self._locks.setdefault(id(instance), RLock()):
                    if name not in values:
                        values.setdefault(name, self.func(instance))
            finally:
                self._locks.pop(id(instance), None)
            return values[name]


__all__ = ["cached_property"]
