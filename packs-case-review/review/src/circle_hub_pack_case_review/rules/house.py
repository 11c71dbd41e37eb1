"""A team's own rules, which the parameter `rules` gives. The Hub has checked them."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from pydantic import JsonValue
from pydantic_core import SchemaValidator, core_schema

from circle_hub_contracts import OTHER_FIELD, Fact, HouseRule, RuleScope, Severity, State

from ..case_items import CaseItems
from ..cases import Case
from ..cases.spelling import folded
from ..facts import name_of, shortened
from ..wording import MESSAGES

FIELDS: dict[str, Callable[[Case], list[str]]] = {
    "id": lambda case: [case.autoid],
    "autoid": lambda case: [case.autoid],
    "title": lambda case: [case.title],
    "path": lambda case: [*case.branch.path],
    "priority": lambda case: [case.priority],
    "tags": lambda case: [*case.tags],
    "requirements": lambda case: [*case.requirements],
    "description": lambda case: [case.description],
    "precondition": lambda case: [case.precondition],
    "data": lambda case: [case.data],
    "steps": lambda case: [step.text for step in case.steps],
    "expected": lambda case: case.results,
    "postcondition": lambda case: [case.postcondition],
}
_ONLY_FOR_THE_TEXT = ("twin", "most", "wanted", "unwanted")
_PRIORITY_MARK = re.compile(r"^p(?=\d)")

_Breach = tuple[str, dict[str, JsonValue]]
"""The check that failed, and what its message says."""


def house_facts(rule: HouseRule, items: CaseItems) -> Iterator[Fact]:
    """A fact for each case that breaks the rule."""
    checker, target = _Checker(rule), items.target
    for case in items.reading.cases:
        if is_in_scope(case, rule.when) and (breach := checker.breach(case)):
            check, data = breach
            said, fix = (
                MESSAGES.text(f"house_{check}{part}", field=rule.field, **data)
                for part in ("", "_fix")
            )
            # The data identifies the finding, which must outlast a renumbered twin or a new limit.
            data = {name: value for name, value in data.items() if name not in _ONLY_FOR_THE_TEXT}
            values = {"title": shortened(case.title), "breach": said}
            yield Fact(
                code=rule.code,
                requirement="literal",
                state=State.VIOLATED,
                severity=rule.severity or Severity.MINOR,
                item=target.item(case),
                ref=target.ref(case.selector),
                message=MESSAGES.text("house_with_message", message=rule.message, **values)
                if rule.message
                else MESSAGES.text("house", **values),
                fix=fix,
                data={"field": rule.field, "check": check, **data},
            )


def is_in_scope(case: Case, when: RuleScope | None) -> bool:
    if when is None:
        return True
    tags = {folded(tag) for tag in case.tags}
    return (
        (not when.tag or any(folded(each) in tags for each in when.tag))
        and (not when.priority or _rank(case.priority) in map(_rank, when.priority))
        and (not when.path or any(_is_under(case, each) for each in when.path))
    )


def _is_under(case: Case, wanted: str) -> bool:
    """Whether the case is under a path. `Cart` and `Shop/C*` both match Shop / Cart / Coupons."""
    pattern = folded(wanted).strip("/").replace("[", "[[]")
    places = ("/".join(case.branch.path), case.file)
    return any(fnmatchcase(f"/{folded(each)}/", f"*/{pattern}/*") for each in places)


def _rank(priority: str) -> str:
    """Normalise a priority, so that a map's marker 1 equals a table's P1."""
    return _PRIORITY_MARK.sub("", folded(priority))


def _finder(pattern: str) -> Callable[[str], bool]:
    """Compile a pattern with an engine that takes linear time on any input."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python


def _has_any(words: tuple[str, ...]) -> Callable[[str], bool]:
    """A matcher for any of the words, ignoring letter case. A Latin word must match whole."""
    edges = ((r"(?<![a-z\d])", r"^[a-z\d]"), (r"(?![a-z\d])", r"[a-z\d]$"))

    def whole(word: str) -> str:
        start, end = (guard * bool(re.search(edge, word)) for guard, edge in edges)
        return start + re.escape(word) + end

    pattern = re.compile("|".join(whole(word.lower()) for word in words))
    return lambda text: pattern.search(text.lower()) is not None


class _Checker:
    """Checks cases against one house rule. An empty field fails only `required`."""

    def __init__(self, rule: HouseRule) -> None:
        self._rule, forbid = rule, rule.forbid
        self._key = _rank if rule.field == "priority" else folded
        self._allowed = {self._key(each) for each in rule.one_of or ()}
        self._first: dict[str, Case] = {}
        self._fits = _finder(rule.pattern) if rule.pattern else None
        self._is_forbidden = None
        if forbid:
            self._is_forbidden = _finder(forbid) if isinstance(forbid, str) else _has_any(forbid)

    def breach(self, case: Case) -> _Breach | None:
        # The list exhausts the generator, so that `unique` sees every value.
        return next(iter([*self._breaches(case, self._values(case))]), None)

    def _values(self, case: Case) -> list[str]:
        field = self._rule.field or ""
        if field in FIELDS:
            texts = FIELDS[field](case)
        else:
            column = folded(field.removeprefix(OTHER_FIELD))
            texts = [text for name, text in case.other.items() if folded(name) == column]
        return [text for each in texts if (text := each.strip())]

    def _breaches(self, case: Case, values: list[str]) -> Iterator[_Breach]:
        rule = self._rule
        is_pictured = rule.field == "expected" and case.has_pictured_result
        if rule.required and not (values or is_pictured):
            yield "required", {}
        if rule.max_count is not None and len(values) > rule.max_count:
            yield "max_count", {"count": len(values), "most": rule.max_count}
        for value in values:
            found: dict[str, JsonValue] = {"value": shortened(value)}
            if self._fits and not self._fits(value):
                yield "pattern", found | {"wanted": shortened(rule.pattern or "")}
            if self._is_forbidden and self._is_forbidden(value):
                yield "forbid", found | {"unwanted": _listed(rule.forbid)}
            if self._allowed and self._key(value) not in self._allowed:
                yield "one_of", found | {"wanted": _listed(rule.one_of)}
            if rule.max_length and len(value) > rule.max_length:
                yield "max_length", {"count": len(value), "most": rule.max_length}
            if (
                rule.unique
                and (first := self._first.setdefault(self._key(value), case)) is not case
            ):
                yield "unique", found | {"twin": name_of(first)}


def _listed(texts: str | tuple[str, ...] | None) -> str:
    return shortened(texts if isinstance(texts, str) else ", ".join(texts or ()), 200)
