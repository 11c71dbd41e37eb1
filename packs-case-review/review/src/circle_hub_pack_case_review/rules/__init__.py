"""The requirement `literal`: the faults that code can see in the cases.

Each rule is a module with a `RULE` for the manifest and a `hub_apply_rules`, as in an extension.
"""

from circle_hub_contracts import Fact, Rule, RunContext
from circle_hub_plugins import Hooks

from ..case_items import CaseItems
from . import (
    conflicting_expected,
    duplicate_autoid,
    duplicate_case,
    duplicate_line,
    empty_expected,
    empty_title,
    inconsistent_format,
    unreadable_file,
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
)
RULES: tuple[Rule, ...] = tuple(module.RULE for module in _MODULES)
_HOOKS = Hooks(*_MODULES)


def literal_facts(run: RunContext, items: CaseItems) -> list[Fact]:
    """In the order of the cases on which they stand. Those that stand on none come last."""
    facts: tuple[Fact, ...] = _HOOKS.call("hub_apply_rules", run=run, items=items)
    return sorted(facts, key=lambda fact: items.index[fact.item] if fact.item else len(items))
