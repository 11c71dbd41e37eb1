"""Checking a value against a JSON Schema, with an error and a fix for each fault."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

from pydantic_core import SchemaValidator, core_schema

from circle_hub_contracts import Code, Problem, pointer

from ..wording import MESSAGES

if TYPE_CHECKING:
    from jsonschema import ValidationError

_BOUNDS = {
    "minimum": ">=",
    "maximum": "<=",
    "exclusiveMinimum": ">",
    "exclusiveMaximum": "<",
    "minItems": ">=",
    "maxItems": "<=",
    "minLength": ">=",
    "maxLength": "<=",
}


@lru_cache(maxsize=256)
def _linear_time(pattern: str) -> SchemaValidator:
    return SchemaValidator(core_schema.str_schema(pattern=pattern))


@cache
def _validator() -> Any:
    """The library is slow to import, and many commands check nothing against a schema."""
    from jsonschema import Draft202012Validator, ValidationError, validators
    from referencing import Registry

    def matches(_: object, pattern: str, value: object, __: object) -> Iterator[ValidationError]:
        # Match in linear time: with `re`, a pack's pattern could hang the Hub.
        if isinstance(value, str) and not _linear_time(pattern).isinstance_python(value):
            yield ValidationError(f"does not match {pattern}")

    extended = validators.extend(Draft202012Validator, {"pattern": matches})  # type: ignore[no-untyped-call]
    # With an empty registry no `$ref` is ever fetched.
    return partial(extended, registry=Registry())


def violations_of(schema: Mapping[str, Any], value: object, code: Code, at: str) -> list[Problem]:
    """Validate `value`. `at` is its JSON Pointer in the tool's arguments."""
    errors = _validator()(schema).iter_errors(value)
    problems = (problem for error in errors for problem in _explain(error, at))
    return [problem.model_copy(update={"code": code.value}) for problem in dict.fromkeys(problems)]


def with_defaults(schema: Mapping[str, Any], value: Mapping[str, Any]) -> dict[str, Any]:
    fields = schema.get("properties", {})
    return {name: field["default"] for name, field in fields.items() if "default" in field} | {
        **value
    }


def _explain(error: "ValidationError", root: str) -> Iterator[Problem]:
    at = root + pointer(*error.absolute_path)
    keyword, value = str(error.validator), error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    if keyword == "required" and isinstance(value, dict):
        for name in (name for name in rule if name not in value):
            yield MESSAGES.problem("field_missing", at + pointer(name), name=name)
    elif keyword == "additionalProperties" and isinstance(value, dict):
        known = list(schema.get("properties", ()))
        yield from (_unknown(name, known, at) for name in value if name not in known)
    elif keyword in ("anyOf", "oneOf") and error.context:
        # Report the branch that fits the value's type and has the fewest errors.
        meant = [e for e in error.context if e.validator != "type" or e.relative_path]
        branches = Counter(each.relative_schema_path[0] for each in meant or error.context[:1])
        branch = min(branches, key=branches.__getitem__)
        for inner in error.context:
            if inner.relative_schema_path[0] == branch:
                yield from _explain(inner, root)
    elif keyword == "type":
        yield MESSAGES.problem("type_wrong", at, value=_shown(value), wanted=_shown(rule))
    elif keyword in ("enum", "const"):
        choices = ", ".join(map(_shown, rule if keyword == "enum" else [rule]))
        yield MESSAGES.problem("choice_wrong", at, value=_shown(value), choices=choices)
    elif keyword in _BOUNDS:
        key = "number_wrong" if keyword.lower().endswith("imum") else "size_wrong"
        yield MESSAGES.problem(key, at, value=_shown(value), bound=f"{_BOUNDS[keyword]} {rule}")
    elif keyword == "pattern" and not str(value).strip():
        yield MESSAGES.problem("text_blank", at)
    else:
        rule = f"{keyword}: {_shown(rule)}"
        yield MESSAGES.problem("rule_broken", at, value=_shown(value), rule=rule)


def _unknown(name: str, known: list[str], at: str) -> Problem:
    name = name[:100]
    nearest = get_close_matches(name.lower(), known, n=1, cutoff=0)
    return MESSAGES.problem(
        "field_unknown",
        at + pointer(name),
        name=name,
        nearest=nearest[0] if nearest else "-",
        known=", ".join(known) or "-",
    )


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else text[:79] + "…"
