"""The requirement `literal`: the faults that code can see in the cases.

Each rule is a module with a `RULE` for the manifest and a `hub_apply_rules`, as in an extension.
Those about requirements also need the matrix.
"""

from functools import partial

from circle_hub_contracts import Fact, HouseRule, Rule

from ..case_items import CaseItems
from ..parameters import ReviewParameters
from ..requirements import Matrix
from . import (
    dangling_reference,
    duplicate_line,
    empty_expected,
    empty_title,
    inconsistent_format,
    placeholder,
    requirement_uncovered,
    requirement_unknown,
    title_contradicts_result,
    unreadable_file,
    vague_expected,
)
from .house import FIELDS, house_facts, is_in_scope
from .repeats import (
    conflicting_expected,
    duplicate_autoid,
    duplicate_case,
    near_duplicate,
    same_body,
)

# The facts of one case come in this order, and a fact's id is its place among them all.
_MODULES = (
    duplicate_case,
    conflicting_expected,
    empty_title,
    empty_expected,
    duplicate_line,
    duplicate_autoid,
    inconsistent_format,
    unreadable_file,
    placeholder,
    vague_expected,
    same_body,
    near_duplicate,
    title_contradicts_result,
    dangling_reference,
)
_OF_THE_MATRIX = (requirement_unknown, requirement_uncovered)
RULES: tuple[Rule, ...] = tuple(module.RULE for module in (*_MODULES, *_OF_THE_MATRIX))

__all__ = ["FIELDS", "RULES", "literal_facts"]


def literal_facts(items: CaseItems, parameters: ReviewParameters, matrix: Matrix) -> list[Fact]:
    """The facts in the order of their cases. Those about no case come last."""
    given = {rule.name: rule for rule in map(HouseRule.model_validate, parameters.rules)}
    facts: list[Fact] = []
    cases, index = items.reading.cases, items.index
    finders = (
        *(partial(module.hub_apply_rules, items) for module in _MODULES),
        *(partial(module.facts, items, matrix) for module in _OF_THE_MATRIX),
    )
    for declared, find in zip(RULES, finders, strict=True):
        name = declared.code.partition(".")[2]
        setting = given.get(name) or HouseRule(id=name, enabled=declared.on_by_default)
        severity = {"severity": setting.severity or declared.severity}
        facts += (
            fact.model_copy(update=severity)
            for fact in (find() if setting.enabled else ())
            if not fact.item or is_in_scope(cases[index[fact.item]], setting.when)
        )
    for rule in given.values():
        facts += house_facts(rule, items) if rule.field and rule.enabled else ()
    return sorted(facts, key=lambda fact: index[fact.item] if fact.item else len(cases))
