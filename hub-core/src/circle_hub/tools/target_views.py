"""The views of a run's target: its items, what code found in them, and how they were read."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from circle_hub_contracts import Fact, JsonObject, Language, Tier, at_place

from ..runs import Run

T = TypeVar("T")

REMARKS = ("ignored", "inferred", "outside")
FILE_LISTS = ("skipped", "unreadable")


@dataclass(frozen=True, slots=True)
class Nodes:
    count: int
    at: Callable[[int], JsonObject]
    skip: frozenset[int] = frozenset()

    @classmethod
    def of(cls, values: Sequence[T], node: Callable[[T], JsonObject]) -> Self:
        return cls(len(values), lambda index: node(values[index]))

    def all(self) -> list[JsonObject]:
        return [self.at(index) for index in range(self.count) if index not in self.skip]


def projection(run: Run) -> JsonObject:
    read = run.projection.model_dump(mode="json", include={"rule", "columns", *REMARKS})
    read |= {name: [*files] for name in FILE_LISTS if (files := getattr(run.projection, name))}
    coverage = run.inputs.coverage
    return read | (coverage.model_dump(mode="json") if coverage and coverage.settings else {})


def item_nodes(run: Run, *, everything: bool) -> Nodes:
    items, inherited = run.items, run.inherited
    marks = dict.fromkeys(inherited.read, "read") | dict.fromkeys(inherited.reused, "reused")
    target = run.inputs.target.source.ref if run.inputs.target else ""

    def node(index: int) -> JsonObject:
        item = items.ids[index]
        head: JsonObject = {"id": item, "ref": at_place(target, items.selectors[index])}
        fields: JsonObject = json.loads(items.fields[index])
        return head | fields | head | ({marks[item]: True} if item in marks else {})

    return Nodes(
        len(items), node, frozenset(() if everything else map(items.index.__getitem__, marks))
    )


def fact_nodes(run: Run, language: Language) -> Nodes:
    tiers = {each.id: each.tier for each in run.task.requirements}
    return Nodes.of(run.facts, lambda fact: _fact(run, fact, tiers, language))


def _fact(run: Run, fact: Fact, tiers: dict[str, Tier], language: Language) -> JsonObject:
    return {
        "id": fact.id,
        "code": fact.code,
        "requirement": fact.requirement,
        "tier": tiers.get(fact.requirement or "", Tier.ADVISORY).value,
        "state": fact.state.value,
        **({"reason": fact.reason} if fact.reason else {}),
        "item": fact.item,
        "ref": fact.ref or run.item_ref(fact.item),
        "message": fact.message.to(language),
        "data": fact.data,
    }
