"""A JSON Schema in fewer bytes, which accepts the same values."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

_DEFINITIONS = "#/$defs/"
_MARK = "x-hub"
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs")
_DATA = ("default", "const", "enum", "examples", "required", "dependentRequired")
_ANNOTATIONS = {"$ref", "description", "default"}


def compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Without what only the Hub reads, and with each definition that is used once put in place."""
    schema = dict(_trimmed(schema))
    definitions = schema.get("$defs", {})
    users = [each for each in _schemas(schema) if "$ref" in each]
    uses = Counter(each["$ref"].removeprefix(_DEFINITIONS) for each in users)
    if not uses.keys() <= definitions.keys():
        return schema  # A reference into the middle of a definition would break.
    for user in users:
        name = user["$ref"].removeprefix(_DEFINITIONS)
        if uses[name] > 1 or user.keys() - _ANNOTATIONS:
            continue
        definition = definitions[name]
        if isinstance(definition, dict) and "$ref" not in definition:
            del user["$ref"]
            user |= definitions.pop(name) | user
    return {key: value for key, value in schema.items() if key != "$defs" or value}


def _trimmed(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_trimmed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: _trimmed(each) for name, each in value.items()}
        if key in _BY_NAME
        else value
        if key in _DATA
        else _trimmed(value)
        for key, value in schema.items()
        if not _adds_nothing(schema, key)
    }


def _adds_nothing(schema: dict[str, Any], key: str) -> bool:
    match key:
        case "default":
            return schema[key] in ([], {})
        case "type":
            choices = schema.get("enum", [None])
            return schema[key] == "string" and all(isinstance(each, str) for each in choices)
        case "description":  # Of the SDK's own shapes, such as a quotation.
            return _MARK in schema and "properties" in schema
    return key == "title" or key.startswith(_MARK)


def _schemas(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, list):
        for each in schema:
            yield from _schemas(each)
    elif isinstance(schema, dict):
        yield schema
        for key, value in schema.items():
            if key not in _DATA:
                yield from _schemas([*value.values()] if key in _BY_NAME else value)
