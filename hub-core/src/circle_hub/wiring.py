"""How the Hub's parts are declared, and how one is given a part that it may never need."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, cast, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def wired(cls: type[T]) -> type[T]:
    """Give the class a constructor that takes its fields, which are what it works with.

    It is no value, so it is never compared or printed. Those methods would slow each start.
    """
    return dataclass(cls, eq=False, repr=False, match_args=False)


def later(get: Callable[[], T]) -> T:
    """Stands for what `get` returns, which is then neither made nor imported until it is used."""
    return cast(T, _Later(get))


class _Later:
    def __init__(self, get: Callable[[], object]) -> None:
        self.__get = get

    def __getattr__(self, name: str) -> object:
        return getattr(self.__get(), name)
