"""An API in one form for all OpenAPI versions. Runs store it, so fields may only be added."""

from typing import Any

from pydantic import Field

from circle_hub_contracts import Shape

Schema = dict[str, Any]
"""JSON Schema 2020-12, whose every `$ref` leads into `Api.schemas`."""

POOL = "#/$defs/"
UNREAD = "x-unread"
"""A keyword that replaces whatever could not be read, such as a remote `$ref`."""
METHODS = ("GET", "PUT", "POST", "DELETE", "PATCH", "HEAD", "OPTIONS", "TRACE")


class Parameter(Shape):
    name: str
    place: str
    """`path`, `query`, `header` or `cookie`."""
    required: bool = False
    value: Schema = Field(default_factory=dict)


class Body(Shape):
    required: bool = False
    json_value: Schema | None = None
    form: Schema | None = None
    media_types: tuple[str, ...] = ()


class Operation(Shape):
    name: str
    """The key of the operation's catalog entry."""
    method: str
    path: str
    bases: tuple[str, ...] = ()
    """The paths of its servers' URLs."""
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    statuses: tuple[str, ...] = ()
    """Such as `201`, `4XX` or `DEFAULT`."""
    unread: str | None = None
    """A `$ref` to some of its parts that could not be followed."""


class Api(Shape):
    operations: tuple[Operation, ...]
    schemas: dict[str, Schema] = Field(default_factory=dict)
    hosts: tuple[str, ...] = ()
    key_names: tuple[str, ...] = ()
    """The query parameters that carry credentials."""
    unread_paths: tuple[str, ...] = ()


def flattened(schema: Schema, pool: dict[str, Schema]) -> Schema:
    """Inline the keywords of `$ref` and `allOf`. Use the result for describing, not validating."""
    merged: Schema = {}
    properties: Schema = {}
    required: list[str] = []
    waiting, seen = [schema], set()
    while waiting:
        part = waiting.pop()
        merged = part | merged
        properties = part.get("properties", {}) | properties
        required += part.get("required", ())
        waiting += part.get("allOf", ())
        if part.get("if") == {"type": "null"} and "else" in part:
            merged["nullable"] = True
            waiting.append(part["else"])
        if (ref := part.get("$ref")) and ref not in seen:
            seen.add(ref)
            waiting.append(pool[ref.removeprefix(POOL)])
    return merged | {"properties": properties, "required": required}


def types_of(flat: Schema) -> list[str]:
    named = flat.get("type", [])
    return [named] if isinstance(named, str) else list(named)
