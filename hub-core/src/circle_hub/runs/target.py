"""The part of a target that a run works on: all of it, or one block."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from circle_hub_contracts import Block, Fact, Items, Projection, cached_property

from ..findings import fault_digests, fault_traits
from ..records import sha256


@dataclass(frozen=True)
class TargetPart:
    projection: Projection
    block: Block | None = None

    @cached_property
    def items(self) -> Items:
        everything = self.projection.items
        if self.block is None:
            return everything
        inside = slice(*item_range(everything, self.block))
        return Items(**{name: getattr(everything, name)[inside] for name in Items.model_fields})

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """The facts on this part's items or on no item, numbered across the whole document."""
        facts = numbered(self.projection.facts)
        if self.block is None:
            return facts
        return tuple(fact for fact in facts if fact.item is None or fact.item in self.items.index)

    @cached_property
    def whole(self) -> "TargetPart":
        return TargetPart(self.projection) if self.block else self

    @cached_property
    def fault_digests(self) -> dict[str, str]:
        return fault_digests(self.whole.facts, self.whole.items)

    @cached_property
    def fault_traits(self) -> dict[str, str]:
        ids = self.whole.items.ids
        return fault_traits(self.whole.facts, dict(zip(ids, ids, strict=True)).get)

    @cached_property
    def has_faults(self) -> bool:
        return any(fact.is_finding for fact in self.projection.facts)


def items_digest(items: Items) -> str:
    return sha256("".join(sorted(items.digests)).encode())


def item_range(items: Items, block: Block) -> tuple[int, int]:
    return bisect_left(items.firsts, block.first), bisect_right(items.firsts, block.last)


def numbered(facts: Iterable[Fact], after: int = 0) -> tuple[Fact, ...]:
    return tuple(
        fact if fact.id else fact.model_copy(update={"id": f"fact-{number}"})
        for number, fact in enumerate(facts, after + 1)
    )
