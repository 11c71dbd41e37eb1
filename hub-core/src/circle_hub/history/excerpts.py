"""An excerpt of a source, with a quotation marked in it."""

from dataclasses import dataclass, replace
from itertools import groupby

from circle_hub_contracts import JsonObject, Limits, Reference, Source, Table

from ..access import Caller
from ..references import Hit, Place, children, hits, text_at
from ..runs import Run, Runs, Verifications
from ..tools import Places
from ..wiring import wired

_BEFORE = 12
_SHOWN = 80
_DEEPEST = 8

Marked = tuple[str, str, str]
"""A text before, inside and after the quotation."""


@dataclass(frozen=True, slots=True)
class ExcerptLine:
    """A line, a node with its notes, or a row's cells."""

    number: str
    depth: int
    texts: list[Marked]
    is_cited: bool
    page: int = 0
    """From 1, in a text with pages."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: Source
    ref: str
    lines: list[ExcerptLine]
    members: list[JsonObject]
    """The documents of an archive, which has no lines of its own."""
    earlier: int | None
    later: int | None
    """The positions at which the previous and the next excerpt begin."""


@wired
class Excerpts:
    limits: Limits
    runs: Runs
    verifications: Verifications
    places: Places

    def excerpt(self, run: Run, caller: Caller, ref: str, quote: str, start: int | None) -> Excerpt:
        """An excerpt of a source of this run, or of a run whose claims its report shows."""
        run = self._citing(run, ref)
        self.limits.hold("quotation", len(quote))
        place = run.citable().place(ref)
        hit = next(hits(place, quote), None) if quote else None
        place = hit.place if hit else place
        flat, whole = place.content.flat, Place.whole(place.handle, place.content)
        first = max(place.first - _BEFORE if start is None else start, whole.first)
        last = first + _SHOWN - 1
        cited = range(place.first, place.last + 1) if place.selector else range(0)
        shown = list(dict.fromkeys(flat.positions[unit] for unit in flat.units_in(first, last)))
        lines = [
            _line(place, position, [_marked(place, unit, hit) for unit in units], position in cited)
            for position, units in groupby(flat.units_in(first, last), flat.positions.__getitem__)
        ]
        if place.document.table:
            lines = _in_columns(lines, place.document.table, shown)
        earlier = max(first - _SHOWN, whole.first) if first > whole.first else None
        later = last + 1 if last < whole.last and not place.content.members else None
        members = [node() for node in children(place)] if place.content.members else []
        return Excerpt(run.sources[place.handle.ref], place.ref, lines, members, earlier, later)

    def browse(
        self, caller: Caller, ref: str, start: int, size: int
    ) -> tuple[JsonObject, list[JsonObject], int]:
        """The content at a reference, one page of its children, and the number of children."""
        place = self.places.reach(caller, ref).place
        below = children(place)
        here: JsonObject = {} if below else text_at(place)
        return here, [node() for node in below[start : start + size]], len(below)

    def _citing(self, run: Run, ref: str) -> Run:
        later = (
            None
            if run.citable().handle(Reference.parse(ref))
            else self.verifications.of(run).following(run)
        )
        return self.runs.open(later) if later else run


def _line(place: Place, position: int, texts: list[Marked], is_cited: bool) -> ExcerptLine:
    document = place.document
    if document.prose:
        return ExcerptLine(str(position), 0, texts, is_cited, document.prose.page_of(position))
    if document.outline:
        return ExcerptLine("", min(document.outline.depths[position], _DEEPEST), texts, is_cited)
    assert document.table is not None
    return ExcerptLine(str(document.table.sheet_and_row(position)[1] + 1), 0, texts, is_cited)


def _in_columns(lines: list[ExcerptLine], table: Table, positions: list[int]) -> list[ExcerptLine]:
    """Give a sheet's rows the same columns, so that each value is under its header."""
    places = [table.sheet_and_row(position) for position in positions]
    filled = [
        [column for column, cell in enumerate(table.sheets[sheet].rows[row]) if cell]
        for sheet, row in places
    ]
    used: dict[int, set[int]] = {}
    for (sheet, _), columns in zip(places, filled, strict=True):
        used.setdefault(sheet, set()).update(columns)
    aligned = []
    for line, (sheet, _), columns in zip(lines, places, filled, strict=True):
        texts = dict(zip(columns, line.texts, strict=True))
        cells = [texts.get(column, ("", "", "")) for column in sorted(used[sheet])]
        aligned.append(replace(line, texts=cells))
    return aligned


def _marked(place: Place, unit: int, hit: Hit | None) -> Marked:
    flat = place.content.flat
    text, offset = flat.units[unit], flat.starts[unit]
    start, end = (max(hit.start - offset, 0), max(hit.end - offset, 0)) if hit else (0, 0)
    return text[:start], text[start:end], text[end:]
