"""Changing one item has one item judged again."""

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
    Scope,
    at_place,
    cached_property,
)

from ..references import Place
from .coverage import NO_BEARING
from .gate import Gate
from .index import IS_COMPLETED, concerns, runs
from .lookup import find
from .marks import marks
from .overrulings import overrulings
from .run import Run
from .stored import Inherited


def reuse(run: Run) -> Inherited:
    """What a new run takes from the latest completed run of its task and lineage.

    The receiver of a result inherits no claim: an item that had one is judged again.
    """
    locked = run.locked
    same_work = (runs.c.lineage == locked.lineage) & (runs.c.task == locked.task)
    same_block = runs.c.block == (locked.block and locked.block.id)
    # An admin may read every run, but must not carry a stranger's findings into their own unasked.
    done = (same_work, IS_COMPLETED, concerns(run.viewer) | (runs.c.id == locked.predecessor))
    found = find(run.engine, run.viewer, *done, same_block, limit=1)
    found = found or find(run.engine, run.viewer, *done, limit=1)
    lifted = overrulings(run.engine.store)
    earlier = next((each for each in found if not each.withheld and each.id not in lifted), None)
    result = earlier and earlier.judged(earlier.turn.result)
    if not earlier or not result or _criteria(earlier) != _criteria(run):
        return Inherited()
    per_item = {each.id for each in run.task.requirements if each.scope is Scope.ITEM}
    mover = _Mover(earlier, run)
    claims = [claim for claim in result.claims if claim.requirement in per_item]
    moved = [(claim, None if locked.handed_over else mover.move(claim)) for claim in claims]
    freed = {old.item for old, new in moved if new is None and old.item}
    reused = {old: new for old, new in mover.pairs.items() if old not in freed}
    kept = [new for old, new in moved if new and (old.item is None or old.item in reused)]
    return Inherited(
        reused=tuple(reused.values()),
        claims=tuple(_renamed(claim, f"R{number}") for number, claim in enumerate(kept, 1)),
        authors=result.authors if reused or kept else (),
    )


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


def _criteria(run: Run) -> object:
    locked = run.locked
    aside = {group.id for group in run.task.groups if not group.bears_on_items}
    sources = (each for each in locked.sources if each.source.group not in aside)
    return (
        locked.pack.digest,
        {name: value for name, value in locked.parameters.items() if name not in NO_BEARING},
        locked.lock and locked.lock.root,
        {(each.digest, each.source.role, each.source.group) for each in sources},
    )


def _renamed(claim: Claim, name: str) -> Claim:
    value = claim.value
    if isinstance(value, dict) and "id" in value:
        value = value | {"id": name}
    return claim.model_copy(update={"id": name, "value": value, "at": None, "carried": True})


class _Mover:
    """Moves a claim's references to the new document, and puts it through the gate again."""

    def __init__(self, old: Run, new: Run) -> None:
        self._old, self._new = old, new
        self._from, self._to = old.citable(), new.citable()
        self._gate = Gate(new)
        self.pairs = paired(old.items, new.items)
        self._all_pairs = paired(old.material.projection.items, new.material.projection.items)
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
        gated = self._gate.admit(result, claim.author, partial=True)
        if gated.errors or gated.claims[0].item != self.pairs.get(claim.item or ""):
            return None
        return gated.claims[0].model_copy(update={"run": claim.run})

    def _moved(self, ref: str, quote: str) -> str:
        """Where the quotation stands now; the gate refuses the empty reference."""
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
        before, after = self._old.material.projection.items, self._new.material.projection.items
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
