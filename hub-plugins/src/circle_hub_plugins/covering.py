"""`coverage@1`: which of a table's categories some items speak of. It only informs."""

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
    """Letter case, width and spacing don't count. A Latin word must stand whole, and where two
    words begin at one place the longer counts."""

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
        """`items` are ids, each with its categories. Their order changes nothing."""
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
    # The look back follows the first letter: branches that begin with a literal are tried quickly.
    first, rest = (
        re.escape(parts[0][0]),
        r"[^\S\n]*".join(map(re.escape, [parts[0][1:], *parts[1:]])),
    )
    before = f"(?<!{_LATIN}.)" if re.match(_LATIN, parts[0]) else ""
    after = f"(?!{_LATIN})" if re.match(_LATIN, parts[-1][-1]) else ""
    return first + before + rest + after
