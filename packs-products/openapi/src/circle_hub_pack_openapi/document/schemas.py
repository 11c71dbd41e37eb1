"""The schemas of every version as JSON Schema 2020-12, in one pool."""

from typing import Any

from ..api import POOL, UNREAD, Schema
from .references import Files, Node

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COUNTS = tuple(
    end + what for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")
)
_AS_THEY_ARE: dict[str, type] = {
    "enum": list,
    "const": object,
    "pattern": str,
    "format": str,
    "uniqueItems": bool,
    "readOnly": bool,
    "dependentRequired": dict,
    **dict.fromkeys(_COUNTS, int),
}
_ONE = (
    *("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"),
    *("unevaluatedProperties", "unevaluatedItems"),
)
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "dependentSchemas")
NOTHING: Schema = {"not": {}}


class Schemas:
    """Only keywords that validate are kept, and only with a value of the right type."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._keys: dict[str, str] = {}
        self._waiting: list[tuple[str, Node, bool]] = []
        self.pool: dict[str, Schema] = {}

    def of(self, node: Node, is_modern: bool) -> Schema:
        """`is_modern` is for OpenAPI 3.1, where the keywords beside a `$ref` count."""
        schema = self._converted(node, is_modern)
        while self._waiting:  # A loop, because references may run in circles or long chains.
            key, target, modern = self._waiting.pop()
            self.pool[key] = self._converted(target, modern)
        return schema

    def _converted(self, node: Node, is_modern: bool) -> Schema:
        given = node.value
        if not isinstance(given, dict):
            return NOTHING if given is False else {}
        ref = node.text("$ref")
        schema = self._keywords(node, is_modern) if is_modern or not ref else {}
        if ref:
            schema |= self._reference(node.file, ref, is_modern)
        if "$dynamicRef" in given:
            schema[UNREAD] = node.text("$dynamicRef")
        if True in (given.get("nullable"), given.get("x-nullable")):
            return {"if": {"type": "null"}, "else": schema}
        return schema

    def _reference(self, file: str, ref: str, is_modern: bool) -> Schema:
        if (found := self._files.target(file, ref)) is None:
            return {UNREAD: ref}
        if found[0] not in self._keys:
            self._keys[found[0]] = str(len(self._keys))
            self._waiting.append((self._keys[found[0]], found[1], is_modern))
        return {"$ref": POOL + self._keys[found[0]]}

    def _keywords(self, node: Node, is_modern: bool) -> Schema:
        given = node.value
        schema = _type(given.get("type")) | _bounds(given)
        for key, member in sorted(node.members().items()):
            value = member.value
            if isinstance(value, _AS_THEY_ARE.get(key, ())):
                schema[key] = value
            elif key == "required" and isinstance(value, list):
                schema[key] = sorted({str(each) for each in value})
            elif key in _ONE and isinstance(value, dict | bool):
                schema[key] = self._converted(member, is_modern)
            elif key in _LISTS and member.elements():
                schema[key] = [self._converted(each, is_modern) for each in member.elements()]
            elif key in _MAPS:
                inner = sorted(member.members().items())
                schema[key] = {name: self._converted(each, is_modern) for name, each in inner}
        if schema.get("enum") == []:
            del schema["enum"]
        elif "enum" in schema and schema.get("type") == "string":
            # For a string, `enum: [1, true]` means the texts "1" and "true".
            schema["enum"] = [_spelt(each) for each in schema["enum"]]
        if "discriminator" in given and "oneOf" in schema and "anyOf" not in schema:
            schema["anyOf"] = schema.pop("oneOf")
        return schema


def _spelt(value: Any) -> Any:
    return str(value).lower() if isinstance(value, int | float) else value


def _type(named: Any) -> Schema:
    if named is None or named == "file":
        return {}
    names = [each or "null" for each in named] if isinstance(named, list) else [named]
    if not names or any(each not in _TYPES for each in names):
        return {UNREAD: f"type: {named}"}
    return {"type": names[0] if len(names) == 1 else names}


def _bounds(given: Schema) -> Schema:
    bounds = {key: given[key] for key in _BOUNDS if type(given.get(key)) in (int, float)}
    for inclusive, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if given.get(exclusive) is True and inclusive in bounds:
            bounds[exclusive] = bounds.pop(inclusive)
    if bounds.get("multipleOf", 1) <= 0:
        del bounds["multipleOf"]
    return bounds
