"""The items of a target, and the projection in which a pack returns them."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field, model_validator

from .caching import cached_property
from .codes import Reason
from .shape import JsonObject, Shape
from .text import Text
from .vocabulary import Severity, State

_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    selector: str
    """Its place in the target, such as `node=c7`."""
    first: int
    last: int
    """`first` and `last` are the positions that it covers (see `Document`). Items don't overlap."""
    digest: str
    """A digest of the item's content only. An item with an unchanged digest is not judged again."""
    fields: dict[str, Any]
    """What `get_nodes` serves beside `id` and `ref`, as JSON values. Leave empty ones out."""


class Items(Shape):
    """Items in document order, stored as flat arrays because a target may have 100,000."""

    ids: list[str] = Field(default_factory=list)
    selectors: list[str] = Field(default_factory=list)
    firsts: list[int] = Field(default_factory=list)
    lasts: list[int] = Field(default_factory=list)
    digests: list[str] = Field(default_factory=list)
    fields: list[str] = Field(default_factory=list)
    """Each item's fields, encoded as a JSON object."""

    @classmethod
    def of(cls, items: Iterable[Item]) -> Self:
        rows = [
            (item.id, item.selector, item.first, item.last, item.digest, _compact(item.fields))
            for item in items
        ]
        columns = zip(cls.model_fields, zip(*rows, strict=True), strict=False)
        return cls.model_validate(dict(columns))

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        columns = (self.selectors, self.firsts, self.lasts, self.digests, self.fields)
        if any(len(column) != len(self.ids) for column in columns):
            raise ValueError("the columns differ in length")
        if len(set(self.ids)) != len(self.ids):
            raise ValueError("two items have one id")
        if any(last >= first for last, first in zip(self.lasts, self.firsts[1:], strict=False)):
            raise ValueError("items overlap, or are not in document order")
        return self

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> Item:
        return Item(
            self.ids[index],
            self.selectors[index],
            self.firsts[index],
            self.lasts[index],
            self.digests[index],
            json.loads(self.fields[index]),
        )

    def each(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    @cached_property
    def index(self) -> dict[str, int]:
        return {item_id: index for index, item_id in enumerate(self.ids)}

    def only(self, ids: Iterable[str]) -> "Items":
        """Those that have one of these ids, in document order."""
        kept = sorted({self.index[each] for each in ids if each in self.index})
        return Items(
            **{name: [getattr(self, name)[at] for at in kept] for name in Items.model_fields}
        )

    def holding(self, position: int) -> int | None:
        """The index of the item that covers a position."""
        index = bisect_right(self.firsts, position) - 1
        return index if index >= 0 and position <= self.lasts[index] else None


class Block(Shape):
    """A part of a large target that can be run by itself."""

    id: str
    title: str
    first: int
    last: int
    """`first` and `last` are the positions that the block covers."""


class Fact(Shape):
    """A result that code computed."""

    id: str = ""
    """Leave it empty, and the Hub numbers the fact."""
    code: str
    requirement: str | None = None
    state: State
    """Use `violated` only for a fault."""
    severity: Severity | None = None
    """How much a fault matters. None means minor."""
    reason: str | None = None
    """Why the state is unknown, if it is."""
    item: str | None = None
    ref: str | None = None
    """The place that the fact is about. It defaults to the fact's item, or else to the target."""
    cross_item: bool = False
    """Whether the fact is listed in a receipt's `cross_item`."""
    message: Text
    fix: Text | None = None
    data: JsonObject = Field(default_factory=dict)

    @property
    def is_lead(self) -> bool:
        """Whether code only suspects the fault, so that a person or a model must decide."""
        return self.state is State.UNKNOWN and self.reason == Reason.LEAD

    @property
    def is_finding(self) -> bool:
        return self.state is State.VIOLATED or self.is_lead


class Remark(Shape):
    """A place that a projection ignored, inferred something about, or found outside all items."""

    ref: str
    text: str


class Projection(Shape):
    items: Items
    rule: str = ""
    """The name of the rule by which the document was read."""
    columns: dict[str, str | None] = Field(default_factory=dict)
    """Each header of a table, with the field that it became; None where it is left out."""
    ignored: tuple[Remark, ...] = ()
    inferred: tuple[Remark, ...] = ()
    outside: tuple[Remark, ...] = ()
    skipped: tuple[str, ...] = ()
    """The files of a folder that hold no items."""
    unreadable: tuple[str, ...] = ()
    """The folder's files that may hold items but could not be read. A fact reports each one."""
    blocks: tuple[Block, ...] = ()
    facts: tuple[Fact, ...] = ()
    """The faults and other facts that code found while it read the target."""
    linked_ids: tuple[str, ...] = ()
    """Ids of defects or requirements that the document names."""
    commands: tuple[str, ...] = ()
    """The commands of the locked build that the document names."""
