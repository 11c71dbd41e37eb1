"""The `rules` parameter: validating it, merging it with the team's, and comparing strictness."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import SchemaError, SchemaValidator, core_schema

from circle_hub_contracts import (
    CHECKS,
    OTHER_FIELD,
    RULES_PARAMETER,
    HouseRule,
    JsonObject,
    Manifest,
    Problem,
    Rule,
    RuleScope,
    Severity,
    Task,
    pointer,
)

from ..wording import MESSAGES

_MOST_RULES = 200
_GRAVEST_FIRST = list(Severity)


def rule_problems(
    given: JsonObject, team: JsonObject, manifest: Manifest, at: str
) -> list[Problem]:
    """The problems of the rules in `given`, which has already passed its schema."""
    entries, at = _entries(given, manifest), at + pointer(RULES_PARAMETER)
    if len(entries) > _MOST_RULES:
        return [MESSAGES.problem("house_too_many", at, most=_MOST_RULES)]
    problems, seen = [], set()
    saved = {_name(each) for each in _entries(team, manifest)}
    for index, entry in enumerate(entries):
        here = at + pointer(index)
        try:
            rule = HouseRule.model_validate(entry)
        except ValidationError as error:
            problems.append(_misshapen(error.errors()[0], here))
            continue
        faults = (
            _new_faults(rule, manifest) if rule.field else _change_faults(rule, manifest, saved)
        )
        for key, message, values in [*faults, *[("id", "repeated", {})] * (rule.name in seen)][:1]:
            place = here + pointer(key)
            problems.append(MESSAGES.problem(f"house_{message}", place, id=rule.id, **values))
        seen.add(rule.name)
    return problems


def rules_for(task: Task, settings: JsonObject) -> JsonObject:
    """Drop `rules` for a task that takes none, so that a repository's rules can't break it."""
    known = task.parameters_schema.get("properties")
    takes_rules = isinstance(known, dict) and RULES_PARAMETER in known
    return {k: v for k, v in settings.items() if takes_rules or k != RULES_PARAMETER}


def with_rules_of(team: JsonObject, given: JsonObject, manifest: Manifest) -> JsonObject:
    """Merge `given` over `team`. A given rule is added, or changes the team's rule with its id."""
    if not (_entries(team, manifest) and RULES_PARAMETER in given):
        return team | given
    merged = {_name(each): each for each in _entries(team, manifest)}
    for each in _entries(given, manifest):
        merged[_name(each)] = each if "field" in each else merged.get(_name(each), {}) | each
    return team | given | {RULES_PARAMETER: [*merged.values()]}


def without_rules_of(team: JsonObject, parameters: JsonObject, manifest: Manifest) -> JsonObject:
    """The inverse of `with_rules_of`: remove the team's rules from `parameters`."""
    theirs = _entries(team, manifest)
    if not theirs or RULES_PARAMETER not in parameters:
        return parameters
    own = [each for each in _entries(parameters, manifest) if each not in theirs]
    return parameters | {RULES_PARAMETER: own}


def rules_in_force(parameters: JsonObject, manifest: Manifest) -> dict[str, HouseRule]:
    """The pack's rules and the house rules by code, each with its severity and whether it is on."""
    given = {
        rule.name: rule for rule in map(HouseRule.model_validate, _entries(parameters, manifest))
    }
    found = {}
    for name, declared in _built_in(manifest).items():
        changed = given.pop(name, None)
        rule = changed or HouseRule(id=name, enabled=declared.on_by_default)
        found[declared.code] = rule.model_copy(
            update={"severity": rule.severity or declared.severity}
        )
    for rule in (each for each in given.values() if each.field):
        found[rule.code] = rule.model_copy(update={"severity": rule.severity or Severity.MINOR})
    return found


def weakened_rules(
    used: JsonObject, manifest: Manifest, own: JsonObject, team: JsonObject
) -> list[str]:
    """The codes of the required rules that were missing or weaker under the parameters `used`.

    The rules in `own` are required. So are those that the `team` saved, whatever `own` says.
    """
    had, saved = rules_in_force(used, manifest), {_name(each) for each in _entries(team, manifest)}
    floor = (each for each in rules_in_force(team, manifest).items() if each[1].name in saved)
    return sorted(
        {
            code
            for code, rule in (*rules_in_force(own, manifest).items(), *floor)
            if rule.enabled and not (code in had and _is_as_strict(had[code], rule))
        }
    )


def _is_as_strict(had: HouseRule, wanted: HouseRule) -> bool:
    """Whether `had` is provably as strict as `wanted`. Two different patterns never are."""
    assert had.severity and wanted.severity
    return (
        had.enabled
        and had.field == wanted.field
        and _GRAVEST_FIRST.index(had.severity) <= _GRAVEST_FIRST.index(wanted.severity)
        and _covers(had.when or RuleScope(), wanted.when or RuleScope())
        and all(_implies(name, getattr(had, name), getattr(wanted, name)) for name in wanted.checks)
    )


def _covers(had: RuleScope, wanted: RuleScope) -> bool:
    pairs = ((values, getattr(wanted, name)) for name, values in had if values)
    return all(theirs and {*theirs} <= {*ours} for ours, theirs in pairs)


def _implies(check: str, had: Any, wanted: Any) -> bool:
    if had is None or type(had) is not type(wanted):
        return False
    if check.startswith("max_"):
        return bool(had <= wanted)
    if isinstance(had, tuple):
        return {*had} <= {*wanted} if check == "one_of" else {*had} >= {*wanted}
    return bool(had == wanted)


def _entries(parameters: JsonObject, manifest: Manifest) -> list[Any]:
    """The rule entries. For a pack without `rule_fields`, `rules` is an ordinary parameter."""
    entries = parameters.get(RULES_PARAMETER)
    return entries if manifest.rule_fields and isinstance(entries, list) else []


def _name(entry: JsonObject) -> str:
    return str(entry["id"]).rpartition(".")[2]


def _built_in(manifest: Manifest) -> dict[str, Rule]:
    return {rule.code.rpartition(".")[2]: rule for rule in manifest.rules}


_Fault = tuple[str, str, dict[str, object]]
"""The key that is wrong, the message id, and the message's values."""


def _new_faults(rule: HouseRule, manifest: Manifest) -> Iterator[_Fault]:
    field = rule.field or ""
    if rule.name in _built_in(manifest) or rule.id not in (rule.name, rule.code):
        yield "id", "id_taken", {}
    is_column = field.startswith(OTHER_FIELD) and field != OTHER_FIELD
    if field not in manifest.rule_fields and not is_column:
        yield (
            "field",
            "field_unknown",
            {"field": field[:80], "known": ", ".join(manifest.rule_fields)},
        )
    if not rule.checks:
        yield "field", "no_check", {"known": ", ".join(CHECKS)}
    for key, pattern in (("pattern", rule.pattern), ("forbid", rule.forbid)):
        try:
            if isinstance(pattern, str):
                SchemaValidator(core_schema.str_schema(pattern=pattern))
        except SchemaError as error:
            yield key, "pattern_wrong", {"cause": str(error).rpartition("rror: ")[2].strip()[:200]}


def _change_faults(rule: HouseRule, manifest: Manifest, saved: set[str]) -> Iterator[_Fault]:
    built_in = _built_in(manifest)
    if rule.checks:
        yield rule.checks[0], "no_field", {"known": ", ".join(manifest.rule_fields)}
    if rule.name in built_in and rule.id in (rule.name, built_in[rule.name].code):
        if rule.message:
            yield "message", "message_fixed", {}
    elif rule.name in built_in or rule.name not in saved or rule.id not in (rule.name, rule.code):
        nearest = get_close_matches(rule.name, [*built_in, *sorted(saved)], n=1, cutoff=0)
        yield "id", "id_unknown", {"nearest": nearest[0] if nearest else "-"}


def _misshapen(error: Any, at: str) -> Problem:
    keys = error["loc"][: 2 if error["loc"][:1] == ("when",) else 1]
    at, key = at + pointer(*keys), ".".join(map(str, keys))[:80]
    if error["type"] == "extra_forbidden":
        known = ", ".join((RuleScope if len(keys) > 1 else HouseRule).model_fields)
        return MESSAGES.problem("house_key_unknown", at, key=key, known=known)
    if keys in (("when",), ("id",)):
        return MESSAGES.problem(f"house_{key}_wrong", at)
    return MESSAGES.problem("house_value_wrong", at, key=key, cause=error["msg"])
