"""The base class of every value that the Hub, its packs and its clients exchange."""

from pydantic import BaseModel, ConfigDict, JsonValue

from .caching import cached_property

JsonObject = dict[str, JsonValue]


class Shape(BaseModel):
    """An immutable value.

    Unknown fields are ignored, so older code can read what newer code wrote.
    """

    # Validators are built on first use: a worker or a command pays only for the shapes it needs.
    model_config = ConfigDict(frozen=True, defer_build=True, ignored_types=(cached_property,))
