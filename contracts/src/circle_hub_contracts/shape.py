"""The base class of every value that the Hub, its packs and its clients exchange."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, JsonValue

from .caching import cached_property

JsonObject = dict[str, JsonValue]
_set = object.__setattr__


@lru_cache(maxsize=256)
def _first_equal(value: object) -> object:
    return value


SHARED = AfterValidator(_first_equal)
"""For a field whose few values recur thousands of times: equal ones become one object."""


class Shape(BaseModel):
    """An immutable value.

    Unknown fields are ignored, so older code can read what newer code wrote.
    """

    # Validators are built on first use: a worker or a command pays only for the shapes it needs.
    model_config = ConfigDict(frozen=True, defer_build=True, ignored_types=(cached_property,))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """The same as pydantic's, in a third of the time. A round copies each finding six times."""
        if deep or self.__pydantic_private__ or self.__pydantic_extra__ is not None:
            return super().model_copy(update=update, deep=deep)
        copied, changes = object.__new__(type(self)), update or {}
        _set(copied, "__dict__", {**self.__dict__, **changes})
        _set(copied, "__pydantic_fields_set__", self.__pydantic_fields_set__.union(changes))
        _set(copied, "__pydantic_extra__", None)
        _set(copied, "__pydantic_private__", None)
        return copied
