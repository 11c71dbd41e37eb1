"""Finding a quotation verbatim. Only the differences allowed here and in `layout` are ignored."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import groupby
from operator import attrgetter

from .flat import WALL, Flat, lower, squeeze
from .places import Place
from .scripts import CJK

SHORTEST = 4
_CONTEXT = 120

_LATIN = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff\uff21-\uff3a\uff41-\uff5a"
_BREAK_IN_CJK = re.compile(rf"(?<=[{CJK}“”‘’…—])[^\S\n]*+\n\s*+(?=[{CJK}“”‘’…—])")
_MID_WORD = re.compile(
    rf"""(?<=[{_LATIN}\d])(?=[{_LATIN}\d]) | (?=[\u0300-\u036f])
    | (?<=\d)(?=\.\d) | (?<=\d\.)(?=\d)                      # 1.5
    | (?<=\d)(?=,\d{{3}}(?!\d)) | (?<=\d,)(?=\d{{3}}(?!\d))  # 1,000
    | (?<=[{_LATIN}])(?=['’][{_LATIN}]) | (?<=[{_LATIN}]['’])(?=[{_LATIN}])  # can't
    """,
    re.VERBOSE,
)
_REST_OF_WORD = re.compile(rf"[{_LATIN}\d]*")
_GAPS = re.compile(r"(\s*)(\S)")


@dataclass(frozen=True, slots=True)
class Hit:
    place: Place
    """The node, row or lines that hold the quotation."""
    start: int
    end: int
    """Offsets in the flat text."""

    @property
    def exact(self) -> str:
        return self.place.content.flat.text[self.start : self.end]

    def surroundings(self) -> tuple[str, str]:
        """The text before and after it, within its node, cell or paragraph."""
        text = self.place.content.flat.text
        first, last = max(self.start - _CONTEXT, 0), min(self.end + _CONTEXT, len(text))
        while first < self.start and splits_a_word(text, first):
            first += 1
        while last > self.end and splits_a_word(text, last):
            last -= 1
        before, after = text[first : self.start], text[self.end : last]
        return (
            before.rpartition(WALL)[2].rpartition("\n\n")[2].lstrip(),
            after.partition(WALL)[0].partition("\n\n")[0].rstrip(),
        )


def hits(place: Place, quote: str) -> Iterator[Hit]:
    """Each match of the quotation at or below a place, in document order."""
    quote = unicodedata.normalize("NFC", quote).strip()
    if not quote:
        yield from _empty_node(place)
    elif WALL not in quote:
        for leaf in place.leaves():
            verbatim, laid_out = _hits_in(leaf, quote), _hits_across_layout(leaf, quote)
            merged = merge(verbatim, laid_out, key=attrgetter("start"))
            yield from (next(same) for _, same in groupby(merged, attrgetter("start")))


def copied_exactly(place: Place, quote: str) -> Hit | None:
    """A fast path for an exact copy. If it returns `None`, the caller must still try `hits`."""
    flat = place.content.flat
    units = flat.units_in(place.first, place.last)
    start = flat.text.find(quote, flat.starts[units.start], flat.starts[units.stop] - 1)
    if start < 0 or not units or WALL in quote or is_short(quote):
        return None
    start, end = start + len(quote) - len(quote.lstrip()), start + len(quote.rstrip())
    if splits_a_word(flat.text, start) or splits_a_word(flat.text, end):
        return None
    return Hit(place.between(flat.position_at(start), flat.position_at(end - 1)), start, end)


def mention(place: Place, text: str) -> Place | None:
    """Where a text first appears at or below a place, ignoring letter case and spacing.

    Part of a word counts too: a term that appears in the plural must not be called absent.
    """
    wanted = lower(squeeze(unicodedata.normalize("NFC", text)))
    for leaf in place.leaves():
        flat = leaf.content.flat
        if (at := flat.lowered.find(wanted)) >= 0:
            first, last = (
                flat.position_at(flat.unsqueeze(each)) for each in (at, at + len(wanted) - 1)
            )
            return leaf.between(first, last)
    return None


def is_short(quote: str) -> bool:
    return len(" ".join(unicodedata.normalize("NFC", quote).split(maxsplit=SHORTEST))) < SHORTEST


def splits_a_word(text: str, offset: int) -> bool:
    return _MID_WORD.match(text, offset) is not None


def _hits_in(place: Place, quote: str) -> Iterator[Hit]:
    flat, wanted, short = place.content.flat, squeeze(quote), is_short(quote)
    at, stop = flat.squeezed_range(flat.units_in(place.first, place.last))
    while (at := flat.squeezed.find(wanted, at, stop)) >= 0:
        start, end = flat.unsqueeze(at), flat.unsqueeze(at + len(wanted) - 1) + 1
        if splits_a_word(flat.text, start):
            rest = _REST_OF_WORD.match(flat.text, start)
            at += max(len(rest[0]) if rest else 0, 1)
            continue
        at += 1
        if splits_a_word(flat.text, end) or not _spaced_alike(flat.text[start:end], quote):
            continue
        first, last = flat.position_at(start), flat.position_at(end - 1)
        if not short or _is_whole(place, flat, start, end):
            yield Hit(place.between(first, last), start, end)


def _hits_across_layout(place: Place, quote: str) -> Iterator[Hit]:
    flat = place.content.flat
    if flat.layout is None or is_short(quote):
        return
    for start, end in flat.layout.spans(quote, flat.units_in(place.first, place.last)):
        if not splits_a_word(flat.text, start) and not splits_a_word(flat.text, end):
            yield Hit(place.between(flat.position_at(start), flat.position_at(end - 1)), start, end)


def _spaced_alike(source: str, quote: str) -> bool:
    """Whether two texts with the same characters differ only by line breaks in CJK text."""
    if source == quote or source.split() == quote.split():
        return True
    at_source = at_quote = 0
    for (gap, _), (other, _) in zip(_GAPS.findall(source), _GAPS.findall(quote), strict=True):
        if bool(gap) != bool(other):
            text, at = (source, at_source) if gap else (quote, at_quote)
            if not _BREAK_IN_CJK.match(text, at):
                return False
        at_source += len(gap) + 1
        at_quote += len(other) + 1
    return True


def _is_whole(place: Place, flat: Flat, start: int, end: int) -> bool:
    """Whether the text is all of its node, cell or line."""
    unit = flat.unit_at(start)
    text = flat.text[start:end]
    if any(text == each.strip() for each in (flat.units[unit], *flat.units[unit].split("\n"))):
        return True
    return _node_on_line(place, flat.positions[unit]) == text


def _node_on_line(place: Place, line: int) -> str | None:
    """The text of the node that begins on a line, where a text is an outline too."""
    outline = place.document.outline
    if outline is None or not outline.lines:
        return None
    node = bisect_left(outline.lines, line + 1) - 1
    if node < 0 or outline.lines[node] != line:
        return None
    return unicodedata.normalize("NFC", outline.texts[node]).strip()


def _empty_node(place: Place) -> Iterator[Hit]:
    if not place.selector or place.document.outline is None:
        return
    flat = place.content.flat
    unit = flat.units_in(place.first, place.first).start
    text = _node_on_line(place, place.first) if place.document.prose else flat.units[unit]
    if text is not None and not text.strip():
        yield Hit(place, flat.starts[unit], flat.starts[unit])
