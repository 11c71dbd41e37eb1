"""Matching a quotation across breaks that come only from the layout of a text.

These are `<br>` in a table's cell and, in a text with pages, running headers and footers, words
hyphenated at the end of a line, and the spaces that a typesetter puts around Chinese characters.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from .scripts import CJK

HYPHENS = "-\u2010"

_CELL_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_SOLID = re.compile(rf"[^{HYPHENS}\s]")
_SPACED = re.compile(r"(\s*)(\S)")
_UNSPACED_SCRIPT = re.compile(rf"[{CJK}“”…]")
_BREAKS_AFTER = f"{HYPHENS}–—/_"
_LIGATURES = str.maketrans(
    dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True))
)


class Layout:
    """The lines of a text with their layout blanked out. Offsets are those of the text itself."""

    def __init__(self, lines: list[str], running_lines: list[int], *, has_pages: bool) -> None:
        running = set(running_lines)
        self._lines = [
            " " * len(line) if number in running else _without_cell_breaks(line)
            for number, line in enumerate(lines, 1)
        ]
        self._has_pages = has_pages
        self.text = "\n".join(self._lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]
        solid = [_solid(line) for line in self._lines]
        self._solid = "".join(solid)
        self._solid_starts = [0, *accumulate(map(len, solid))]

    def spans(self, quote: str, lines: range) -> Iterator[tuple[int, int]]:
        """The start and end of each match of the quotation in these lines (counted from 0)."""
        quote = quote.translate(_LIGATURES) if self._has_pages else quote
        wanted = _solid(quote)
        at, stop = self._solid_starts[lines.start], self._solid_starts[lines.stop]
        while wanted and (at := self._solid.find(wanted, at, stop)) >= 0:
            start, end = self._offset(at), self._offset(at + len(wanted) - 1) + 1
            at += 1
            # The search ignored hyphens, so add back those at the ends of the quotation.
            start -= len(quote) - len(quote.lstrip(f"{HYPHENS} "))
            end += len(quote) - len(quote.rstrip(f"{HYPHENS} "))
            is_inside = self._starts[lines.start] <= start and end < self._starts[lines.stop]
            if is_inside and self._reads_as(self.text[start:end], quote):
                yield start, end

    def _offset(self, solid_offset: int) -> int:
        line = bisect_right(self._solid_starts, solid_offset) - 1
        offsets = [each.start() for each in _SOLID.finditer(self._lines[line])]
        return self._starts[line] + offsets[solid_offset - self._solid_starts[line]]

    def _reads_as(self, source: str, quote: str) -> bool:
        if source.split() == quote.split():
            return True
        return self._has_pages and _is_printed_as(source, quote)


def _without_cell_breaks(line: str) -> str:
    if not line.lstrip().startswith("|"):
        return line
    return _CELL_BREAK.sub(lambda found: " " * len(found[0]), line)


def _solid(text: str) -> str:
    return "".join(text.split()).replace(HYPHENS[0], "").replace(HYPHENS[1], "")


def _is_printed_as(source: str, quote: str) -> bool:
    printed: list[tuple[str, str]] = _SPACED.findall(source)
    at, before = 0, ""
    for quoted_gap, character in _SPACED.findall(quote):
        if at >= len(printed):
            return False
        gap, found = printed[at]
        if character not in HYPHENS and _divides_a_word(printed, at):
            at += 1
            gap, found = "", printed[at][1]
        if found != character and not (found in HYPHENS and character in HYPHENS):
            return False
        if bool(gap) != bool(quoted_gap) and not _is_layout(before, gap, character):
            return False
        at, before = at + 1, character
    return at == len(printed)


def _divides_a_word(printed: list[tuple[str, str]], at: int) -> bool:
    """Whether a line ends in a hyphen between letters. Between digits it is a range or sign."""
    if not 0 < at < len(printed) - 1 or printed[at][0] or printed[at][1] not in HYPHENS:
        return False
    gap, following = printed[at + 1]
    return "\n" in gap and printed[at - 1][1].isalpha() and following.isalpha()


def _is_layout(before: str, gap: str, after: str) -> bool:
    """Whether a space that only the page or only the quotation has here can be ignored."""
    return bool(_UNSPACED_SCRIPT.search(before + after)) or (
        "\n" in gap and before in _BREAKS_AFTER
    )
