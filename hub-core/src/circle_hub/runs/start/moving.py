"""Moving a claim from one version of a document to the next."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any

from circle_hub_contracts import (
    Citation,
    Claim,
    JsonObject,
    Outline,
    RecoverableError,
    Reference,
    at_place,
    cached_property,
    pointer,
)

from ... import checks, references
from ...findings import match_items
from ..run import Run


class ClaimMover:
    """Moves a claim's references to the new document, and checks it again."""

    def __init__(self, old: Run, new: Run, checker: checks.ResultChecker) -> None:
        self._old, self._new, self._checker = old, new, checker
        self.match = match_items(old.projection.items, new.projection.items)

    @cached_property
    def _from(self) -> references.Citable:
        return self._old.citable()

    @cached_property
    def _to(self) -> references.Citable:
        return self._new.citable()

    def move(self, claim: Claim) -> Claim | None:
        """Recheck the claim against the new run. Return None if that run would refuse it."""
        item = self.match.same.get(claim.item or "")
        fields: Any = self._new.task.result_schema["properties"]
        if claim.field not in fields or (
            claim.item is not None and item not in self._new.items.index
        ):
            return None
        value = deepcopy(claim.value)
        result: JsonObject = {claim.field: [value] if "items" in fields[claim.field] else value}
        found = checks.marks(self._new.task.result_schema, result)
        # If the claim was carried before, its current references are in its citations.
        cited = {each.at: each for each in claim.citations}
        for mark in found:
            if mark.kind == "fact":
                holder: Any = reduce(getitem, mark.path[:-1], result)  # type: ignore[arg-type]
                holder[mark.path[-1]] = self._facts.get(mark.value, "")
            elif citation := cited.get(
                pointer(*mark.path[2 if result[claim.field] is not value else 1 :])
            ):
                mark.value["ref"] = self._moved(citation)
        checked = self._checker.check(result, claim.author, partial=True)
        if checked.errors or checked.claims[0].item != item:
            return None
        return checked.claims[0].model_copy(update={"run": claim.run})

    def still_holds(self, claim: Claim | None) -> bool:
        """Whether the claim's quotations of the target and the old run's sources still match."""
        had = (
            c
            for c in (claim.citations if claim else ())
            if c.in_target or (c.source and c.source.ref in self._old.sources)
        )
        return all(map(self._moved, had))

    def relocated(self, claim: Claim, item: str | None) -> Claim:
        """Point each citation at its quotation in the new target, or else at its item."""

        def moved(citation: Citation) -> Citation:
            if not citation.in_target:
                return citation
            now, items = self.match.now(citation.item), self._new.projection.items
            now = item if citation.kind == "location" else now
            whole = self._new.item_ref(None) or ""
            ref = self._moved(citation) or (
                at_place(whole, items.selectors[items.index[now]]) if now else whole
            )
            return citation.model_copy(
                update={"ref": ref, "item": now, "source": self._new.sources[whole]}
            )

        return claim.model_copy(
            update={"citations": tuple(map(moved, claim.citations)), "item": item}
        )

    @cached_property
    def _facts(self) -> dict[str, str]:
        now = {(fact.code, fact.item): fact.id for fact in reversed(self._new.facts)}
        return {
            f.id: now.get((f.code, self.match.now(f.item) or f.item), "") for f in self._old.facts
        }

    def _moved(self, citation: Citation) -> str:
        """The quotation's new reference. Empty if it is gone, so that the checks refuse it."""
        with suppress(RecoverableError):
            if citation.absent:
                ref = self._new.item_ref(None) if citation.in_target else citation.ref
                return self._to.check_absent(self._to.place(ref or ""), citation.quote).ref
            if not citation.in_target:
                return citation.ref if self._to.place(citation.ref) else ""
            for place in self._likely_places(self._from.place(citation.ref)):
                with suppress(RecoverableError):
                    return self._to.check(place, citation.quote).place.ref
        return ""

    def _likely_places(self, old: references.Place) -> Iterator[references.Place]:
        assert self._to.target is not None
        whole = references.Place.whole(self._to.target)
        before, after = self._old.projection.items, self._new.projection.items
        item = self._from.item_at(old)
        if item is not None:
            if (paired := self.match.now(before.ids[item])) is None:
                return
            same = self._to.place_of(after.index[paired])
            if (first := same.first + old.offset + old.first - before.firsts[item]) <= same.last:
                yield same.between(first, min(first + old.last - old.first, same.last))
            place = self._to.place(at_place(whole.ref, after.selectors[after.index[paired]]))
            yield replace(place, first=same.first, last=same.last)
            return
        if whole.content.members:
            file = dict(Reference.parse(old.ref).selectors).get("entry", "")
            yield from [whole.member(file)] if file in whole.content.members else ()
        was, now = old.document.outline, whole.document.outline
        if was and now and (node := _node_at(was, old.first)) is not None:
            for twin in (self._by_titles.get(_titles(was, node)), now.node_with(was.ids[node])):
                if twin is not None:
                    yield whole.node(now, twin)
        yield whole

    @cached_property
    def _by_titles(self) -> dict[tuple[str, ...], int]:
        assert self._to.target is not None
        outline = self._to.target.open().document.outline
        assert outline is not None
        return {_titles(outline, node): node for node in reversed(range(len(outline)))}


def branch_of(place: references.Place) -> tuple[int, int]:
    """The first and last position of the branch at a place."""
    outline = place.document.outline
    node = _node_at(outline, place.first) if outline and place.selector else None
    first, last = outline.span(node) if outline and node is not None else (place.first, place.last)
    return place.offset + first, place.offset + last


def _node_at(outline: Outline, position: int) -> int | None:
    if not outline.lines:
        return position
    return outline.lines.index(position) if position in outline.lines else None


def _titles(outline: Outline, node: int) -> tuple[str, ...]:
    return tuple(outline.texts[each].strip() for each in (*outline.ancestors(node), node))
