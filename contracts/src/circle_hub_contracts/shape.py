"""The base of every value that crosses a boundary."""

from pydantic import BaseModel, ConfigDict, JsonValue

from .caching import cached_property

JsonObject = dict[str, JsonValue]


class Shape(BaseModel):
    """A frozen value. Unknown fields are ignored, so an older reader opens a newer writer's."""

    # Validators are built on first use: a worker or a command pays only for the shapes it needs.
    model_config = ConfigDict(frozen=True, defer_build=True, ignored_types=(cached_property,))
