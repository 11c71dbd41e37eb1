"""The base class of every value that the Hub, its packs and its clients exchange."""

from functools import lru_cache

from pydantic import AfterValidator, BaseModel, ConfigDict, JsonValue

from .caching import cached_property

JsonObject = dict[str, JsonValue]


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
