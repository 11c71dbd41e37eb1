"""Finding the passages closest to a quotation that did not match."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .flat import WALL, Flat, lower, squeeze
from .matching import splits_a_word
from .places import Place

_PROBES = 48
_VOTES_OF_A_PROBE = 60
_WINDOWS = 6
_COMPARED = 400
_MARGIN = 150


@dataclass(frozen=True, slots=True)
class Passage:
    place: Place
    text: str
    """The passage's exact text, which can be quoted as it is."""
    likeness: float


def nearest(places: Iterable[Place], quote: str, count: int = 3) -> list[Passage]:
    """The closest passages, best first. On a tie, the earlier place wins."""
    wanted = lower(squeeze(unicodedata.normalize("NFC", quote).replace(WALL, "")))
    found: dict[tuple[str, str], Passage] = {}
    for leaf in (leaf for place in places for leaf in place.leaves()):
        for passage in _candidates(leaf, wanted):
            found.setdefault((passage.place.ref, passage.text), passage)
    return sorted(found.values(), key=lambda passage: -passage.likeness)[:count]


def _candidates(place: Place, wanted: str) -> Iterator[Passage]:
    flat = place.content.flat
    low, high = flat.squeezed_range(flat.units_in(place.first, place.last))
    anchors = _anchors(flat, wanted, low, high)
    if not anchors and (lead := flat.squeezed[low : min(high, low + 1000)].lstrip(WALL)):
        # Nothing is similar, so offer the first text at the place.
        anchors = [(flat.squeezed.index(lead[0], low), 0)]
    for at, offset in anchors:
        first = max(at - offset, flat.squeezed.rfind(WALL, max(at - offset, low), at) + 1, low)
        last = min(max(at - offset + len(wanted), at + 1), high)
        wall = flat.squeezed.find(WALL, at, last)
        yield _passage(place, flat, first, (last if wall < 0 else wall) - 1, wanted)


def _anchors(flat: Flat, wanted: str, low: int, high: int) -> list[tuple[int, int]]:
    """Find likely starts by letting short pieces of the quotation vote, which is fast.

    For each of the best starts, return where one piece was found and its offset in the quotation.
    """
    size = 2 if len(wanted) < 12 else 4 if len(wanted) < 40 else 8
    step = max((len(wanted) - size) // _PROBES + 1, 1)
    bucket = max(len(wanted) // 2, 4)
    votes: dict[int, float] = defaultdict(float)
    anchors: dict[int, tuple[int, int]] = {}
    for offset in range(0, max(len(wanted) - size, 0) + bool(wanted), step):
        piece, at, spots = wanted[offset : offset + size], low, list[int]()
        while len(spots) < _VOTES_OF_A_PROBE and (at := flat.lowered.find(piece, at, high)) >= 0:
            spots.append(at)
            at += len(piece)
        for at in spots:
            votes[(at - offset) // bucket] += 1 / len(spots)
            anchors.setdefault((at - offset) // bucket, (at, offset))
    return [anchors[spot] for spot in sorted(votes, key=lambda spot: -votes[spot])[:_WINDOWS]]


def _passage(place: Place, flat: Flat, first: int, last: int, wanted: str) -> Passage:
    """The units around two squeezed offsets. A long unit is trimmed between words."""
    from rapidfuzz import fuzz

    start, end = flat.unsqueeze(first), flat.unsqueeze(last) + 1
    first_unit, last_unit = flat.unit_at(start), flat.unit_at(end - 1)
    unit_start, unit_end = flat.starts[first_unit], flat.starts[last_unit + 1] - 1
    start, end = max(start - _MARGIN, unit_start), min(end + _MARGIN, unit_end)
    lowest, highest = max(start - _MARGIN, unit_start), min(end + _MARGIN, unit_end)
    while start > lowest and splits_a_word(flat.text, start):
        start -= 1
    while end < highest and splits_a_word(flat.text, end):
        end += 1
    text = flat.text[start:end].strip()
    ours, theirs = wanted[:_COMPARED], lower(squeeze(text))[: 2 * _COMPARED]
    part = fuzz.partial_ratio(ours, theirs) if len(theirs) >= len(ours) else 0
    likeness = max(part, whole := fuzz.ratio(ours, theirs)) + whole / 100
    return Passage(
        place.between(flat.positions[first_unit], flat.positions[last_unit]), text, likeness
    )
