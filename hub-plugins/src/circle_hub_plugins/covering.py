"""`coverage@1`: which categories of a table the items cover. It is informational only."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from circle_hub_contracts import Shape

COVERAGE_CHECK = "coverage@1"
_LATIN = "[a-z0-9]"


class Coverage(Shape):
    present: dict[str, list[str]]
    """Each category that has items, with their ids."""
    missing: list[str]


class Categories:
    """Finds categories by their keywords, ignoring letter case, character width and spacing.

    A Latin keyword must match a whole word. If two keywords start at one place, the longer wins.
    """

    def __init__(self, table: Mapping[str, Sequence[str]]) -> None:
        self._names = list(table)
        self._by_word: dict[str, set[str]] = {}
        patterns: dict[str, int] = {}
        for name, words in table.items():
            for parts in filter(None, (_folded(word).split() for word in words)):
                self._by_word.setdefault(word := "".join(parts), set()).add(name)
                patterns[_pattern(parts)] = len(word)
        longest_first = sorted(patterns, key=lambda each: -patterns[each])
        self._find = re.compile("|".join(longest_first) or "(?!)").findall

    def of(self, text: str) -> set[str]:
        found = self._find(_folded(text))
        return {name for word in found for name in self._by_word["".join(word.split())]}

    def coverage(self, items: Iterable[tuple[str, Iterable[str]]]) -> Coverage:
        """The coverage by `items`, which are ids with their categories.

        Their order doesn't matter.
        """
        ids: dict[str, list[str]] = {name: [] for name in self._names}
        for item, names in items:
            for name in names:
                ids[name].append(item)
        return Coverage(
            present={name: sorted(found) for name, found in ids.items() if found},
            missing=[name for name, found in ids.items() if not found],
        )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _pattern(parts: list[str]) -> str:
    # The lookbehind comes after the first letter, because branches that start with a literal are
    # faster.
    first, rest = (
        re.escape(parts[0][0]),
        r"[^\S\n]*".join(map(re.escape, [parts[0][1:], *parts[1:]])),
    )
    before = f"(?<!{_LATIN}.)" if re.match(_LATIN, parts[0]) else ""
    after = f"(?!{_LATIN})" if re.match(_LATIN, parts[-1][-1]) else ""
    return first + before + rest + after
