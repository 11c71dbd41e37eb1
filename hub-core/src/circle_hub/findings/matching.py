"""Matching the items of a new version to the old ones. Doubtful pairs stay unmatched."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic_core import from_json

from circle_hub_contracts import CaseName, Items

_PLACE = ("path", "file", "autoid", "inferred")
"""Fields that give an item's location or number rather than its content."""
_SAMPLE = 500


@dataclass(frozen=True, slots=True)
class ItemMatch:
    """Maps old item ids to new ones."""

    same: dict[str, str] = field(default_factory=dict)
    """Items with the same content, though they may have moved or been renumbered."""
    changed: dict[str, str] = field(default_factory=dict)
    ambiguous: set[str] = field(default_factory=set)
    """Old items that could match any of several new ones."""

    def now(self, item: str | None) -> str | None:
        return self.same.get(item or "") or self.changed.get(item or "")


def case_name(items: Items, item: str | None) -> CaseName:
    if item not in items.index:
        return CaseName()
    fields = from_json(items.fields[items.index[item]].encode())
    return CaseName(
        **{name: str(fields[name]) for name in ("autoid", "title", "file") if name in fields}
    )


def match_items(old: Items, new: Items) -> ItemMatch:
    matcher = _Matcher(old, new)
    same = matcher.by_content()
    changed = matcher.by_identity(same) if matcher.old_left and matcher.new_left else {}
    titles = (
        Counter(matcher.fields(1, at).get("title") for at in matcher.new_left)
        if matcher.old_left
        else Counter()
    )
    ambiguous = {
        old.ids[at]
        for at in matcher.old_left
        if (title := matcher.fields(0, at).get("title")) and titles[title]
    }

    def by_id(pairs: dict[int, int]) -> dict[str, str]:
        return {old.ids[was]: new.ids[now] for was, now in pairs.items()}

    return ItemMatch(by_id(same), by_id(changed), ambiguous)


_Key = Callable[[int, int], Hashable]
"""Maps a side (0 is old, 1 is new) and an index to a key. A falsy key matches nothing."""


class _Matcher:
    """Matches items in steps. Each step pairs some of those that are still unmatched."""

    def __init__(self, old: Items, new: Items) -> None:
        self._sides = (old, new)
        self.old_left, self.new_left = (
            dict.fromkeys(range(len(old))),
            dict.fromkeys(range(len(new))),
        )
        self.fields: Callable[[int, int], dict[str, Any]] = cache(
            lambda side, at: from_json(self._sides[side].fields[at].encode())
        )

    def by_content(self) -> dict[int, int]:
        def digest(side: int, at: int) -> str:
            return self._sides[side].digests[at]

        def said(side: int, at: int) -> str:
            return json.dumps({k: v for k, v in self.fields(side, at).items() if k not in _PLACE})

        pairs = self._pair(digest)
        # Exact copies are told apart by node id, file or case id, and otherwise by their order.
        for name in (self._node, self._field("file"), self._field("autoid")):
            pairs |= self._pair(lambda s, at, name=name: (n := name(s, at)) and (digest(s, at), n))  # type: ignore[misc]
        pairs |= self._pair(digest, in_order=True)
        return (
            pairs
            | self._pair(said)
            | self._pair(lambda s, at: (said(s, at), self._field("autoid")(s, at)))
        )

    def by_identity(self, same: dict[int, int]) -> dict[int, int]:
        """Pair changed items. Ids are used only if the unchanged items were not renumbered."""
        sample = [*same.items()][:: len(same) // _SAMPLE + 1]
        pairs: dict[int, int] = {}
        lasting = [
            name
            for name in (self._node, self._field("autoid"))
            if all(name(0, was) == name(1, now) for was, now in sample)
        ]
        for name in lasting:
            pairs |= self._pair(name)

        def place_and_title(side: int, at: int) -> Hashable:
            fields = self.fields(side, at)
            return fields.get("title") and (
                fields.get("file"),
                *fields.get("path", ()),
                fields["title"],
            )

        def may_be(was: int, now: int) -> bool:
            ids = [(name(0, was), name(1, now)) for name in lasting if same and name != self._node]
            return not any(before and after and before != after for before, after in ids)

        for key in (place_and_title, self._field("title")):
            pairs |= self._pair(key, may_be=may_be)
        return pairs | self._by_own_texts(may_be)

    def _by_own_texts(self, may_be: Callable[[int, int], bool]) -> dict[int, int]:
        """Pair renamed cases that share most of their texts, where no other case has those."""
        if not (self.old_left and self.new_left):
            return {}
        owners: tuple[dict[str, list[int]], ...] = (defaultdict(list), defaultdict(list))
        for side, items in enumerate(self._sides):
            for at in range(len(items)):
                for text in self._texts(side, at):
                    owners[side][text].append(at)
        votes: dict[int, list[int]] = defaultdict(list)
        for was in self.old_left:
            own = [text for text in self._texts(0, was) if len(owners[0][text]) == 1]
            shared = Counter(owners[1][text][0] for text in own if len(owners[1][text]) == 1)
            likely = [
                now
                for now, count in shared.items()
                if 2 * count >= len(own) and now in self.new_left
            ]
            if len(likely) == 1 and may_be(was, likely[0]):
                votes[likely[0]].append(was)
        return self._take({olds[0]: now for now, olds in votes.items() if len(olds) == 1})

    def _pair(
        self,
        key: _Key,
        *,
        in_order: bool = False,
        may_be: Callable[[int, int], bool] = lambda *_: True,
    ) -> dict[int, int]:
        """Pair the items whose key is unique among the unmatched ones."""
        if not (self.old_left and self.new_left):
            return {}
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, left in enumerate((self.old_left, self.new_left)):
            for at in left:
                if found := key(side, at):
                    groups[found][side].append(at)
        return self._take(
            {
                was: now
                for olds, news in groups.values()
                if in_order or len(olds) == len(news) == 1
                for was, now in zip(olds, news, strict=False)
                if may_be(was, now)
            }
        )

    def _take(self, pairs: dict[int, int]) -> dict[int, int]:
        for was, now in pairs.items():
            del self.old_left[was], self.new_left[now]
        return pairs

    def _node(self, side: int, at: int) -> Hashable:
        """The node id from a mind map's editor. Row and line numbers do not count as ids."""
        selector = self._sides[side].selectors[at]
        return "node=" in selector and selector

    def _field(self, name: str) -> _Key:
        return lambda side, at: self.fields(side, at).get(name)

    def _texts(self, side: int, at: int) -> set[str]:
        def strings(value: object) -> Iterator[str]:
            if isinstance(value, str):
                yield value
            elif isinstance(value, list | dict):
                for each in value.values() if isinstance(value, dict) else value:
                    yield from strings(each)

        return set(strings([v for k, v in self.fields(side, at).items() if k not in _PLACE]))
