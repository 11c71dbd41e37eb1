"""An operation as lines that people can read and quote: one for each field and status."""

import json
from collections.abc import Iterator
from typing import Any

from circle_hub_contracts import Signature

from .api import UNREAD, Operation, Schema, flattened, types_of

_MOST_FIELDS = 150
_BODY_DEPTH = 4
_RESPONSE_DEPTH = 2
_LONGEST_CHOICES = 400
_FACTS = {
    "minimum": ">=",
    "exclusiveMinimum": ">",
    "maximum": "<=",
    "exclusiveMaximum": "<",
    "minLength": "length>=",
    "maxLength": "length<=",
    "minItems": "items>=",
    "maxItems": "items<=",
    "multipleOf": "multiple of ",
    "pattern": "pattern ",
}


def spelt(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


def choices(values: list[Any]) -> str:
    text = "|".join(map(spelt, values))
    return text if len(text) <= _LONGEST_CHOICES else text[:_LONGEST_CHOICES] + "…"


class Signatures:
    def __init__(self, pool: dict[str, Schema]) -> None:
        self._pool = pool
        self._known: dict[int, tuple[Schema, Schema, str]] = {}

    def of_request(self, operation: Operation) -> list[Signature]:
        lines = [
            self._line(f"{each.place} {each.name}", each.value, each.required)
            for each in operation.parameters
        ]
        if body := operation.body:
            schema = next((each for each in (body.json_value, body.form) if each is not None), {})
            lines.append(self._line("body", schema, body.required))
            lines += self._fields("body", schema, _BODY_DEPTH)
        return [
            *lines,
            *(Signature(shown=f"-> {s}", subject=f"-> {s}") for s in operation.statuses),
        ]

    def of_responses(self, responses: dict[str, Schema]) -> Iterator[Signature]:
        for status, schema in responses.items():
            if schema and not status.startswith(("4", "5")):
                yield self._line(f"-> {status} body", schema, False)
                yield from self._fields(f"-> {status} body", schema, _RESPONSE_DEPTH)

    def _fields(self, subject: str, schema: Schema, depth: int) -> list[Signature]:
        """List only whole levels of fields, so that a new field displaces no other."""
        lines: list[Signature] = []
        level = [(subject, schema)]
        for _ in range(depth):
            fields = [each for outer, inner in level for each in self._members(outer, inner)]
            if lines and len(lines) + len(fields) > _MOST_FIELDS:
                break
            lines += [self._line(*each) for each in fields]
            level = [(name, inner) for name, inner, _ in fields]
        return lines

    def _members(self, subject: str, schema: Schema) -> list[tuple[str, Schema, bool]]:
        flat = self._flat(schema)[0]
        if "items" in flat:
            subject, flat = f"{subject}[]", self._flat(flat["items"])[0]
        members: dict[str, Schema] = {}
        for option in (*flat.get("anyOf", ()), *flat.get("oneOf", ())):
            members |= self._flat(option)[0]["properties"]
        return [
            (f"{subject}.{name}", each, name in flat["required"])
            for name, each in (members | flat["properties"]).items()
        ]

    def _line(self, subject: str, schema: Schema, is_required: bool) -> Signature:
        flat, summary = self._flat(schema)
        ending = ", required" if is_required and not flat.get("readOnly") else ""
        return Signature(shown=f"{subject}: {summary}{ending}", subject=subject)

    def _flat(self, schema: Schema) -> tuple[Schema, str]:
        if id(schema) not in self._known:
            # Keep the schema alive too, so that no other object reuses its `id()`.
            flat = flattened(schema, self._pool)
            self._known[id(schema)] = schema, flat, self._summary(flat, 2)
        return self._known[id(schema)][1:]

    def _summary(self, flat: Schema, depth: int) -> str:
        def inner(schema: Schema) -> str:
            return self._summary(flattened(schema, self._pool), depth - 1) if depth else "…"

        kind = " or ".join(types_of(flat)) or ("object" if flat["properties"] else "any")
        if options := [*flat.get("anyOf", ()), *flat.get("oneOf", ())]:
            kind = " or ".join(dict.fromkeys(map(inner, options))) if kind == "any" else kind
        facts = [f"array of ({inner(flat['items'])})" if "items" in flat else kind]
        facts += [choices(flat["enum"])] if "enum" in flat else []
        facts += [spelt(flat[key]) for key in ("const", "format") if key in flat]
        facts += [f"{label}{flat[key]}" for key, label in _FACTS.items() if key in flat]
        facts += ["or null"] if flat.get("nullable") else []
        facts += ["no other fields"] if flat.get("additionalProperties") == {"not": {}} else []
        facts += [f"unread {flat[UNREAD]}"] if UNREAD in flat else []
        return " ".join(facts)
