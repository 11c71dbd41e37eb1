"""`structure@1`: whether each item's fields are as a table says."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import Fact, Items, Shape, State, Text

from .wording import MESSAGES

STRUCTURE_CHECK = "structure@1"
_SHOWN = 200


class FieldRule(Shape, extra="forbid"):
    """The rules for one field.

    All but `required` skip missing values, and check each list element.
    """

    required: bool = False
    one_of: tuple[str, ...] = ()
    pattern: re.Pattern[str] | None = None
    """The whole value must match."""
    unique: bool = False
    """Whether the value must differ from that of every earlier item."""


@dataclass(frozen=True, slots=True)
class Flaw:
    item: str
    field: str
    rule: str
    """The field of `FieldRule` that it breaks."""
    message: Text
    fix: Text


class Structure:
    """The table has a `FieldRule`, as JSON, for each field. Values are compared as trimmed text."""

    def __init__(self, table: Mapping[str, object]) -> None:
        self._rules = {field: FieldRule.model_validate(rule) for field, rule in table.items()}

    def flaws(self, items: Iterable[tuple[str, Mapping[str, Any]]]) -> Iterator[Flaw]:
        """The flaws in `items`, which are ids with their fields, from a target or from claims."""
        holders: dict[tuple[str, str], str] = {}
        for item, fields in items:
            for field, rule in self._rules.items():
                values = dict.fromkeys(_texts(fields.get(field)))
                if rule.required and not values:
                    yield _flaw(item, field, "required")
                for value in values:
                    if rule.one_of and value not in rule.one_of:
                        yield _flaw(item, field, "one_of", value, ", ".join(rule.one_of))
                    if rule.pattern and not rule.pattern.fullmatch(value):
                        yield _flaw(item, field, "pattern", value, rule.pattern.pattern)
                    if rule.unique and (first := holders.setdefault((field, value), item)) != item:
                        yield _flaw(item, field, "unique", value, first)

    def facts(self, items: Items, requirement: str, code: str) -> tuple[Fact, ...]:
        """Each flaw of a target's items as a fault of the subject, for `Projection.facts`."""
        return tuple(
            Fact(
                code=code,
                requirement=requirement,
                state=State.VIOLATED,
                item=flaw.item,
                message=flaw.message,
                fix=flaw.fix,
                data={"field": flaw.field, "rule": flaw.rule},
            )
            for flaw in self.flaws((item.id, item.fields) for item in items.each())
        )


def _texts(value: object) -> Iterator[str]:
    for each in value if isinstance(value, list | tuple) else (value,):
        if each not in (None, [], {}) and (text := str(each).strip()):
            yield text


def _flaw(item: str, field: str, rule: str, value: str = "", other: str = "") -> Flaw:
    values = {"field": field, "value": value[:_SHOWN], "other": other}
    message, fix = (MESSAGES.text(f"structure_{rule}{part}", **values) for part in ("", "_fix"))
    return Flaw(item, field, rule, message, fix)
