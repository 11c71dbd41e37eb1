"""Values against their schemas. The library validates; this says which errors are certain."""

import json
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
from pydantic_core import SchemaError, SchemaValidator, core_schema
from referencing import Registry

from circle_hub_contracts import CommandReason as Reason

from .api import UNREAD, Schema, flattened, types_of
from .faults import Fault, first_refuting
from .signatures import choices, spelt
from .written import is_placeholder

_RANGES = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)
_OF_MEMBERS_LEFT_OUT = ("required", "minItems", "minProperties", "dependentRequired", "contains")
_BITS = {"int32": 31, "int64": 63}
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_DATE_TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)")
_INTEGER = re.compile(r"[-+ ]?[0-9]{1,100}")
_NUMBER = re.compile(r"[-+ ]?[0-9]{0,100}\.?[0-9]+([eE][-+ ]?[0-9]{1,2})?")
_LOOSE_TRUTHS = ("true", "false", "1", "0", "yes", "no", "on", "off")


@lru_cache(maxsize=1_000)
def _compiled(pattern: str) -> SchemaValidator | None:
    """Compile with a linear-time engine. Returns None for a pattern that it doesn't support."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern))
    except SchemaError:
        return None


def _pattern(_: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str):
        if (compiled := _compiled(pattern)) is None:
            yield ValidationError("", validator=UNREAD, validator_value=pattern)
        elif not compiled.isinstance_python(value):
            yield ValidationError("")


def _format(_: Any, name: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    bound = 2 ** _BITS[name] if name in _BITS else None
    is_too_large = bound and type(value) is int and not -bound <= value < bound
    if is_too_large or (isinstance(value, str) and not _has_format(value, name)):
        yield ValidationError("")


def _has_format(text: str, name: str) -> bool:
    return bool(
        _DATE_TIME.fullmatch(text) if name == "date-time" else _FORMATS.conforms(text, name)
    )


def _multiple(_: Any, step: float, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """Check `multipleOf` in decimal: as floats, 19.99 is not a multiple of 0.01."""
    if type(value) in (int, float) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("")


def _unread(_: Any, what: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    yield ValidationError("")


class Values:
    def __init__(self, pool: dict[str, Schema]) -> None:
        self._pool = pool
        own = {"pattern": _pattern, "format": _format, "multipleOf": _multiple, UNREAD: _unread}
        extend: Any = validators.extend
        kind = extend(Draft202012Validator, own | {"required": self._required})
        # An empty registry: the default one would fetch a remote reference.
        self._validator = kind({"$defs": pool}, registry=Registry())

    def flat(self, schema: Schema) -> Schema:
        return flattened(schema, self._pool)

    def of_json(
        self, subject: str, schema: Schema, value: Any, has_gaps: bool = False
    ) -> list[Fault]:
        try:
            errors = list(self._validator.evolve(schema=schema).iter_errors(value))
            return [self._fault(subject, each, has_gaps) for each in errors]
        except (RecursionError, re.error, TypeError, ValueError):
            # A schema that refers only to itself, or a keyword with a value that makes no sense.
            return [Fault.of(Reason.TYPE_NOT_UNDERSTOOD, subject, "unread", what="schema")]

    def of_texts(self, subject: str, schema: Schema, texts: Sequence[str]) -> list[Fault]:
        """A parameter that is given once or more. It fits if any reading of the text does."""
        flat = self.flat(schema)
        options = [flat, *map(self.flat, (*flat.get("anyOf", ()), *flat.get("oneOf", ())))]
        kinds = {kind for each in options for kind in types_of(each)}
        if any(map(is_placeholder, texts)):
            return [Fault.of(Reason.PLACEHOLDER, subject, "placeholder")]
        if "array" in kinds:
            split = [each for text in texts for each in re.split(r"[,| \t]", text)]
            items: Schema = next((each["items"] for each in options if "items" in each), {})
            lists = [[self._typed(items, text) for text in each] for each in (split, texts)]
            tried = [self.of_json(subject, schema, each) for each in (*lists, texts[0])]
            faults = min(tried, key=lambda each: (first_refuting(each) is not None, bool(each)))
        else:
            values = (self._typed(schema, text) for text in texts)
            faults = [fault for each in values for fault in self.of_json(subject, schema, each)]
        is_loose = "boolean" in kinds and all(each.lower() in _LOOSE_TRUTHS for each in texts)
        is_structured = "object" in kinds or any(each.startswith(("[", '"')) for each in texts)
        if first_refuting(faults) and (is_loose or is_structured or not all(texts)):
            return [
                Fault.of(Reason.TYPE_NOT_UNDERSTOOD, subject, "spelling", value=spelt(texts[0]))
            ]
        return faults

    def _typed(self, schema: Schema, text: str) -> Any:
        value: Any = {"true": True, "false": False}.get(text, text)
        if _INTEGER.fullmatch(text):
            value = int(text)
        elif _NUMBER.fullmatch(text):
            value = float(text.replace(" ", "+"))
        if value is text or types_of(self.flat(schema)) == ["string"]:
            return text
        return (
            text
            if self.of_json("", schema, value) and not self.of_json("", schema, text)
            else value
        )

    def _required(
        self, _: Any, names: list[str], value: Any, schema: Schema
    ) -> Iterator[ValidationError]:
        """A field that only the server writes is not required of a request."""
        for name in names if isinstance(value, dict) else ():
            if name not in value:
                field = self.flat(schema)["properties"].get(name, {})
                if not self.flat(field).get("readOnly"):
                    yield ValidationError(name)

    def _fault(self, base: str, error: ValidationError, has_gaps: bool) -> Fault:
        steps = ("[]" if isinstance(each, int) else f".{each}" for each in error.absolute_path)
        subject, keyword = base + "".join(steps), str(error.validator)
        value: Any = error.instance
        rule: Any = error.validator_value
        shown = json.dumps(value, ensure_ascii=False)[:80]
        if is_placeholder(value) or (has_gaps and keyword in _OF_MEMBERS_LEFT_OUT):
            return Fault.of(Reason.PLACEHOLDER, subject, "placeholder")
        if keyword == UNREAD:
            return Fault.of(Reason.TYPE_NOT_UNDERSTOOD, subject, "unread", what=str(rule))
        if keyword in ("anyOf", "oneOf"):
            return self._of_options(base, subject, error, has_gaps)
        if keyword == "required":
            return Fault.of(Reason.MISSING_ARGUMENT, f"{subject}.{error.message}", "required")
        if keyword == "format" and isinstance(value, str):
            return Fault.of(Reason.TYPE_NOT_UNDERSTOOD, subject, "format", format=rule, value=shown)
        if (keyword, rule) == ("not", {}) or keyword == "unevaluatedProperties":
            return Fault.of(Reason.EXTRA_ARGUMENT, subject, "forbidden")
        allowed = choices(rule) if keyword == "enum" else f"{keyword} {spelt(rule)}"
        reason = Reason.OUT_OF_RANGE if keyword in (*_RANGES, "format") else Reason.BAD_VALUE
        return Fault.of(reason, subject, "not_allowed", allowed=allowed, value=shown)

    def _of_options(self, base: str, subject: str, error: ValidationError, has_gaps: bool) -> Fault:
        """The fault of the closest option, or only a doubt if some option may fit."""
        options: dict[object, list[Fault]] = {}
        other_types = set()
        for each in error.context or ():
            option = each.relative_schema_path[0]
            options.setdefault(option, []).append(self._fault(base, each, has_gaps))
            if each.validator == "type" and not each.relative_path:
                other_types.add(option)
        if not options:
            return Fault.of(Reason.TYPE_NOT_UNDERSTOOD, subject, "several_options")
        nearest = min(
            options,
            key=lambda each: (
                first_refuting(options[each]) is not None,
                each in other_types,
                len(options[each]),
            ),
        )
        return first_refuting(options[nearest]) or options[nearest][0]
