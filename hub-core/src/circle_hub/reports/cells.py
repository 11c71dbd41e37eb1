"""Text as a workbook's cells and sheet names can hold it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from circle_hub_contracts import Severity

MOST_COLUMNS = 16_384
COLOURS = dict(zip(Severity, ("FBC9C4", "FDDCB5", "FBF0B8", "DFE6EE"), strict=True))
_LONGEST_CELL = 32_767
_LONGEST_NAME = 31
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NOT_IN_A_NAME = re.compile(r"[\\/*?:\[\]\x00-\x1f\ufffe\uffff]|^'|'$")


@dataclass(frozen=True, slots=True)
class Added:
    """The columns that a report adds to one of the author's sheets. All counts are from 0."""

    width: int
    """The width of the author's own rows."""
    earlier: int | None
    """The first of the columns that an earlier report added."""
    header: int | None
    rows: dict[int, list[str]] = field(default_factory=dict)
    severities: dict[int, Severity] = field(default_factory=dict)


def cell_text(text: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if _first_units(escaped, _LONGEST_CELL) == escaped:
        return escaped
    return _first_units(escaped, _LONGEST_CELL - 1) + "…"


def sheet_name(name: str, others: Iterable[str]) -> str:
    """Excel keeps the name History for itself, and ignores letter case in names."""
    taken = {"history", *map(str.casefold, others)}
    titles = (
        _NOT_IN_A_NAME.sub("_", _first_units(name or "_", _LONGEST_NAME - len(suffix))) + suffix
        for suffix in chain([""], (f" ({number})" for number in count(2)))
    )
    return next(title for title in titles if title.casefold() not in taken)


def column_widths(rows: Iterable[Sequence[str]]) -> dict[int, int]:
    """The width in characters of each column that has text, by index from 0."""
    widths: dict[int, int] = {}
    for cells in rows:
        for column, text in enumerate(cells):
            if text:
                size = len(text[:60].encode(errors="replace"))
                widths[column] = max(widths.get(column, 0), min(max(size, 8), 48) + 2)
    return widths


def _first_units(text: str, units: int) -> str:
    """Excel counts UTF-16 units, of which an emoji has two. Half of one is dropped."""
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")
