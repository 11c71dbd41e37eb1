"""Moving a claim from one version of a document to the next."""

from collections import defaultdict, deque
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any

from circle_hub_contracts import (
    Claim,
    Items,
    JsonObject,
    Outline,
    RecoverableError,
    at_place,
    cached_property,
)

from ...checks import ResultChecker, marks
from ...references import Place
from ..run import Run


def paired(old: Items, new: Items) -> dict[str, str]:
    """Old ids to new, for items of one digest. Duplicates match in order."""
    waiting: dict[str, deque[str]] = defaultdict(deque)
    for item, digest in zip(old.ids, old.digests, strict=True):
        waiting[digest].append(item)
    return {
        waiting[digest].popleft(): item
        for item, digest in zip(new.ids, new.digests, strict=True)
        if waiting[digest]
    }


class ClaimMover:
    """Moves a claim's references to the new document, and checks it again."""

    def __init__(self, old: Run, new: Run, checker: ResultChecker) -> None:
        self._old, self._new = old, new
        self._from, self._to = old.citable(), new.citable()
        self._checker = checker
        self.pairs = paired(old.items, new.items)
        self._all_pairs = paired(old.projection.items, new.projection.items)
        now = {(fact.code, fact.item): fact.id for fact in reversed(new.facts)}
        self._facts = {
            fact.id: now.get((fact.code, self._all_pairs.get(fact.item or "", fact.item)), "")
            for fact in old.facts
        }

    def move(self, claim: Claim) -> Claim | None:
        if claim.item is not None and claim.item not in self.pairs:
            return None
        fields: Any = self._new.task.result_schema["properties"]
        value = deepcopy(claim.value)
        result: JsonObject = {claim.field: [value] if "items" in fields[claim.field] else value}
        for mark in marks(self._new.task.result_schema, result):
            if mark.kind == "fact":
                holder: Any = reduce(getitem, mark.path[:-1], result)  # type: ignore[arg-type]
                holder[mark.path[-1]] = self._facts.get(mark.value, "")
            elif mark.kind in ("location", "evidence"):
                mark.value["ref"] = self._moved(mark.value["ref"], mark.value["quote"])
        checked = self._checker.check(result, claim.author, partial=True)
        if checked.errors or checked.claims[0].item != self.pairs.get(claim.item or ""):
            return None
        return checked.claims[0].model_copy(update={"run": claim.run})

    def _moved(self, ref: str, quote: str) -> str:
        """Where the quotation stands now; the checks refuse the empty reference."""
        old = self._from.place(ref)
        if not self._from.in_target(old):
            return ref
        for place in self._likely_places(old):
            try:
                return self._to.check(place, quote).place.ref
            except RecoverableError:
                continue
        return ""

    def _likely_places(self, old: Place) -> Iterator[Place]:
        assert self._to.target is not None
        whole = Place.whole(self._to.target)
        before, after = self._old.projection.items, self._new.projection.items
        item = self._from.item_at(old)
        if item is not None and before.ids[item] in self._all_pairs:
            same = after[after.index[self._all_pairs[before.ids[item]]]]
            if (first := same.first + old.first - before.firsts[item]) <= same.last:
                yield whole.between(first, min(first + old.last - old.first, same.last))
            place = self._to.place(at_place(whole.ref, same.selector))
            yield replace(place, first=same.first, last=same.last)
            return
        was, now = old.document.outline, whole.document.outline
        if was and now and (node := _node_at(was, old.first)) is not None:
            for twin in (self._by_titles.get(_titles(was, node)), now.by_id.get(was.ids[node])):
                if twin is not None:
                    yield whole.node(now, twin)
        yield whole

    @cached_property
    def _by_titles(self) -> dict[tuple[str, ...], int]:
        assert self._to.target is not None
        outline = self._to.target.open().document.outline
        assert outline is not None
        return {_titles(outline, node): node for node in reversed(range(len(outline)))}


def _node_at(outline: Outline, position: int) -> int | None:
    if not outline.lines:
        return position
    return outline.lines.index(position) if position in outline.lines else None


def _titles(outline: Outline, node: int) -> tuple[str, ...]:
    return tuple(outline.texts[each].strip() for each in (*outline.ancestors(node), node))
