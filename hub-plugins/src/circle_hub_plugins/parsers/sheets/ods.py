"""OpenDocument spreadsheets. The file holds each cell's text as it is shown."""

from circle_hub_contracts import Document, Sheet, Table

from ..elements import Element, load_xml, local_name
from ..original import Original
from ..packages import Package
from .sheet_limits import check_sheet_size

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_VALUES = ("string-value", "date-value", "time-value", "boolean-value", "value")
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_MOST_SPACES = 100


def read(original: Original) -> Document:
    package = Package(original)
    manifest = package.entries.get("META-INF/manifest.xml")
    if manifest and b"encryption-data" in package.unpack(manifest):
        raise original.failed("parse_encrypted")
    content = load_xml(package.part("content.xml"))
    book = content.find(f"{_OFFICE}body/{_OFFICE}spreadsheet")
    if book is None:
        raise original.failed("parse_part_missing", part="office:spreadsheet")
    reader = _Reader(original)
    sheets = [reader.sheet(table) for table in book.iterfind(f"{_TABLE}table")]
    if not any(sheet.rows for sheet in sheets):
        raise original.failed("parse_empty")
    return Document(media_type=original.media_type, table=Table(sheets=sheets))


class _Reader:
    """A row or cell may repeat a million times, so the limits are checked before it is copied."""

    def __init__(self, original: Original) -> None:
        self._original = original
        self._rows_before = 0
        self._characters = 0

    def sheet(self, table: Element) -> Sheet:
        rows: list[list[str]] = []
        merges: list[tuple[int, int, int, int]] = []
        at = width = 0
        for row in table.iter(f"{_TABLE}table-row"):
            repeats = _count(row, f"{_TABLE}number-rows-repeated")
            if cells := self._cells(row, at, repeats, merges):
                width = max(width, len(cells))
                check_sheet_size(self._original, self._rows_before + at + repeats, width)
                rows += [[]] * (at - len(rows)) + [cells] * repeats
            at += repeats
        self._rows_before += len(rows)
        return Sheet(
            name=table.get(f"{_TABLE}name", ""),
            rows=[cells + [""] * (width - len(cells)) for cells in rows],
            merges=[
                (top, left, min(bottom, len(rows) - 1), min(right, width - 1))
                for top, left, bottom, right in merges
                if top < len(rows) and left < width
            ],
        )

    def _cells(
        self, row: Element, at: int, row_repeats: int, merges: list[tuple[int, int, int, int]]
    ) -> list[str]:
        cells: list[str] = []
        column = 0
        for cell in row:
            repeats = _count(cell, f"{_TABLE}number-columns-repeated")
            down = _count(cell, f"{_TABLE}number-rows-spanned")
            across = _count(cell, f"{_TABLE}number-columns-spanned")
            if down > 1 or across > 1:
                merges.append((at, column, at + down - 1, column + across - 1))
            if cell.tag == f"{_TABLE}table-cell" and (text := _shown(cell)):
                if repeats * row_repeats > 1 or column > len(cells):
                    check_sheet_size(self._original, row_repeats, column + repeats)
                    self._characters += len(text) * repeats * row_repeats
                    self._original.limits.hold("unpacked", self._characters)
                cells += [""] * (column - len(cells)) + [text] * repeats
            column += repeats
        return cells


def _count(element: Element, attribute: str) -> int:
    stated = element.get(attribute)
    return max(int(stated[:12]), 1) if stated and stated.isdecimal() else 1


def _shown(cell: Element) -> str:
    if lines := [_text_in(each) for each in cell if each.tag == f"{_TEXT}p"]:
        return "\n".join(lines)
    # Some programs write the value alone.
    return next(filter(None, (cell.get(_OFFICE + name) for name in _VALUES)), "")


def _text_in(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        name = local_name(child)
        if name == "s":
            pieces.append(" " * min(_count(child, f"{_TEXT}c"), _MOST_SPACES))
        elif name != "annotation":
            pieces.append(_CHARACTERS.get(name) or _text_in(child))
        pieces.append(child.tail or "")
    return "".join(pieces)
