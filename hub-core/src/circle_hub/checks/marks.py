"""Finding the claims, quotations and commands of a result, by the marks in its schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import Assertion
from circle_hub_plugins import JUDGES, MARK

JsonPath = tuple[str | int, ...]
Schema = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Mark:
    kind: str
    """`location`, `evidence`, `absence`, `command`, `fact` or `claim`."""
    path: JsonPath
    value: Any


@dataclass(frozen=True, slots=True)
class Judgment:
    requirement: str
    path: JsonPath
    value: Any

    @property
    def id(self) -> str:
        own = self.value.get("id") if isinstance(self.value, dict) else None
        field, *position = self.path
        return (
            own
            if isinstance(own, str)
            else "-".join([str(field), *(f"{int(p) + 1}" for p in position)])
        )


def marks(schema: Schema, result: Mapping[str, Any]) -> list[Mark]:
    """Find the well-formed marks. Malformed ones are reported by the schema check."""
    found = _walk(schema, schema, result, ())
    return list({mark.path: mark for mark in found if _is_well_formed(mark)}.values())


def judgments(schema: Schema, result: Mapping[str, Any]) -> Iterator[Judgment]:
    for name, field in schema.get("properties", {}).items():
        value = result.get(name)
        if JUDGES in field and isinstance(value, list):
            yield from (Judgment(field[JUDGES], (name, at), each) for at, each in enumerate(value))
        elif JUDGES in field and value is not None:
            yield Judgment(field[JUDGES], (name,), value)


def _walk(root: Schema, schema: object, value: object, path: JsonPath) -> Iterator[Mark]:
    if not isinstance(schema, dict):
        return
    if MARK in schema:
        yield Mark(schema[MARK], path, value)
    same_value = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    if "$ref" in schema:
        same_value.append(root.get("$defs", {}).get(schema["$ref"].removeprefix("#/$defs/")))
    for inner in same_value:
        yield from _walk(root, inner, value, path)
    if isinstance(value, dict):
        fields, other = schema.get("properties", {}), schema.get("additionalProperties")
        for name, each in value.items():
            yield from _walk(root, fields.get(name, other), each, (*path, name))
    elif isinstance(value, list):
        for at, each in enumerate(value):
            yield from _walk(root, schema.get("items"), each, (*path, at))


def _is_well_formed(mark: Mark) -> bool:
    match mark.kind, mark.value:
        case "location" | "evidence", {"ref": str(), "quote": str()}:
            return True
        case "absence", {"ref": str(), "absent": str(text)}:
            return bool(text.strip())
        case "command", {"text": str(), "claim": str(claim)}:
            return claim in tuple(Assertion)
        case "fact" | "claim", str():
            return True
    return False
