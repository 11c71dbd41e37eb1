"""The JSON Schemas that agents are sent. They use up context, so they are kept short."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

_DEFINITIONS = "#/$defs/"
_MARK = "x-hub"
_NULL = {"type": "null"}
_NOT_SENT = ("title", "default", "$defs", "$ref")
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs")
_DATA = ("default", "const", "enum", "examples", "required", "dependentRequired")
_ANNOTATIONS = {"$ref", "description", "default"}


def input_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """A flat schema with no `$ref` and no null type, since some clients accept neither."""
    whole = arguments.model_json_schema()
    schema = _flat(whole, whole.get("$defs", {}))
    fields = dict(schema["properties"])
    fields["session"] = fields.pop("session")  # It is inherited, and reads better last.
    required = schema.get("required", [])
    return {
        "type": "object",
        "properties": fields,
        "required": required,
        "additionalProperties": False,
    }


def output_schema(answer: type[BaseModel]) -> dict[str, Any]:
    """A schema of field types only, so that a shortened answer still satisfies it."""
    whole = answer.model_json_schema()
    fields = {}
    for name, field in whole["properties"].items():
        flat = _flat(field, whole.get("$defs", {}))
        kind = {"type": flat["type"]}
        is_nullable = _NULL in field.get("anyOf", ()) and not answer.model_fields[name].exclude_if
        fields[name] = {"anyOf": [kind, _NULL]} if is_nullable else kind
    return {"type": "object", "properties": fields, "required": ["errors", "next_call"]}


def _flat(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    flat = {key: value for key, value in schema.items() if key not in _NOT_SENT}
    if "$ref" in schema:
        named = _flat(definitions[schema["$ref"].removeprefix(_DEFINITIONS)], definitions)
        return {key: value for key, value in named.items() if key != "description"} | flat
    if "anyOf" in schema:
        choices = [_flat(each, definitions) for each in flat.pop("anyOf") if each != _NULL]
        return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | flat
    if "items" in schema:
        flat["items"] = _flat(schema["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {k: _flat(v, definitions) for k, v in schema["properties"].items()}
    return flat


def compact(schema: dict[str, Any]) -> dict[str, Any]:
    """A pack's schema without what only the Hub reads, and with single-use definitions inlined."""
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
        case "additionalProperties":
            return schema[key] is True
        case "type":
            choices = schema.get("enum", [None])
            return schema[key] == "string" and all(isinstance(each, str) for each in choices)
        case "description":  # The SDK's own shapes, such as a quotation.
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
