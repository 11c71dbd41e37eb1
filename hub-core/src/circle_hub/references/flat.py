"""A document as one string, so that one search serves outlines, texts and tables."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from circle_hub_contracts import Document, cached_property

from .layout import Layout

WALL = "\0"
"""Separates nodes and cells. No document contains it, so no quotation can span it."""

_TOKEN = re.compile(r"\S+")


def squeeze(text: str) -> str:
    return "".join(text.split())


class Flat:
    """The units of a document (lines, or texts of nodes, or cells) in order, and in NFC.

    Matching goes on in `squeezed`, which has no white space at all; offsets are mapped back.
    """

    def __init__(self, document: Document) -> None:
        self._prose = document.prose
        # Arrays, since a list of large numbers takes five times the memory.
        self.positions = array("I")
        self.units: list[str] = []
        for position, unit in _units(document):
            self.positions.append(position)
            self.units.append(unicodedata.normalize("NFC", unit))
        self._separator = "\n" if document.prose else WALL
        self.text = self._separator.join(self.units)
        self.starts = array("I", accumulate((len(unit) + 1 for unit in self.units), initial=0))
        tight = [squeeze(unit + self._separator) for unit in self.units]
        self.squeezed = "".join(tight)
        self._squeezed_starts = array("I", accumulate(map(len, tight), initial=0))

    @cached_property
    def lowered(self) -> str:
        """`squeezed` in lower case, with the same offsets."""
        return lower(self.squeezed)

    @cached_property
    def layout(self) -> Layout | None:
        """The text without its layout. None unless page or cell breaks can split a sentence."""
        prose = self._prose
        if prose is None or not (prose.pages or "<br" in self.text):
            return None
        return Layout(self.units, prose.running_lines, has_pages=bool(prose.pages))

    def units_in(self, first: int, last: int) -> range:
        """The units at the positions from `first` to `last`."""
        return range(bisect_left(self.positions, first), bisect_right(self.positions, last))

    def squeezed_range(self, units: range) -> tuple[int, int]:
        return self._squeezed_starts[units.start], self._squeezed_starts[units.stop]

    def unit_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def position_at(self, offset: int) -> int:
        return self.positions[bisect_right(self.starts, offset) - 1]

    def unsqueeze(self, squeezed_offset: int) -> int:
        """Map an offset in `squeezed` to its offset in `text`."""
        unit = bisect_right(self._squeezed_starts, squeezed_offset) - 1
        within = squeezed_offset - self._squeezed_starts[unit]
        starts, squeezed_starts = _tokens(self.units[unit])
        token = bisect_right(squeezed_starts, within) - 1
        return self.starts[unit] + starts[token] + within - squeezed_starts[token]


def lower(text: str) -> str:
    # U+0130 is the one letter whose lower case is two characters.
    return text.replace("\u0130", "i").lower()


@lru_cache(maxsize=64)
def _tokens(unit: str) -> tuple[list[int], list[int]]:
    """Each token's start offset with and without white space, followed by the unit's end."""
    spans = [match.span() for match in _TOKEN.finditer(unit)]
    starts = [start for start, _ in spans]
    return [*starts, len(unit)], [0, *accumulate(end - start for start, end in spans)]


def _units(document: Document) -> Iterator[tuple[int, str]]:
    if document.prose:
        yield from enumerate(document.prose.lines, 1)
    elif outline := document.outline:
        for node, text in enumerate(outline.texts):
            yield node, text
            if node in outline.notes:
                yield node, outline.notes[node]
            for comment in outline.comments.get(node, ()):
                yield node, comment
    elif document.table:
        rows = (row for sheet in document.table.sheets for row in sheet.rows)
        for position, row in enumerate(rows):
            yield from ((position, cell) for cell in row if cell)
