"""The report as a workbook: the author's own rows with added columns, then the report's tables."""

import io
import json
import re
from collections.abc import Sequence
from itertools import chain, count

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.worksheet import Worksheet

from circle_hub_contracts import PackKind, Severity, Table

from ..wording import MESSAGES
from .chart import header_row
from .dossier import Dossier, Note

_LONGEST_CELL = 32_767
_LONGEST_NAME = 31
_MOST_COLUMNS = 16_384
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NOT_IN_A_NAME = re.compile(r"[\\/*?:\[\]\x00-\x1f\ufffe\uffff]|^'|'$")
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_HEADING = Font(bold=True)
_FILLS = {
    severity: PatternFill("solid", fgColor=colour)
    for severity, colour in zip(Severity, ("FBC9C4", "FDDCB5", "FBF0B8", "DFE6EE"), strict=True)
}


def workbook(dossier: Dossier) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    if dossier.document and dossier.document.table:
        _own_rows(book, dossier, dossier.document.table)
    title, *columns = MESSAGES.say(dossier.language, "export_sheet").split("|")
    texts = dossier.chart.outline.texts
    listed = [[texts[n.node], *_added(dossier, [n]), n.annotation.ref] for n in dossier.notes]
    _fill(_sheet(book, title), [columns, *listed], 0)
    for table in dossier.report.tables:
        rows = [[_plain(cell) for cell in row] for row in table.rows]
        _fill(_sheet(book, table.title), [table.columns, *rows], 0)
    if dossier.extensions:
        title = PackKind.EXTENSION.label.to(dossier.language).capitalize()
        _fill(_sheet(book, title), [[title], *([each] for each in dossier.extensions)], 0)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _own_rows(book: Workbook, dossier: Dossier, table: Table) -> None:
    by_position: dict[int | None, list[Note]] = {}
    for note in dossier.notes:
        by_position.setdefault(note.position, []).append(note)
    titles = MESSAGES.say(dossier.language, "export_sheet").split("|")[2:-1]
    for number, source in enumerate(table.sheets):
        header, start = header_row(table, number, dossier.items), table.position(number, 0)
        width = max(map(len, source.rows), default=0)
        if width + len(titles) > _MOST_COLUMNS:
            raise MESSAGES.error("export_too_wide", limit=_MOST_COLUMNS)
        rows = [[*cells, *[""] * (width - len(cells))] for cells in source.rows]
        noted = {row: on for row in range(len(rows)) if (on := by_position.get(start + row))}
        for row, cells in enumerate(rows):
            cells += titles if row == header else _added(dossier, noted.get(row, []))
        sheet = _sheet(book, source.name or dossier.name)
        _fill(sheet, rows, header)
        for row, notes in noted.items():
            sheet.cell(row + 1, width + 1).fill = _FILLS[notes[0].severity]
        # Not `merge_cells`, which makes an object for every cell of a range, however large.
        sheet.merged_cells = MultiCellRange(
            {
                CellRange(None, left + 1, top + 1, min(right + 1, width), bottom + 1)
                for top, left, bottom, right in source.merges
                if left < width
            }
        )


def _added(dossier: Dossier, notes: list[Note]) -> list[str]:
    return [
        "\n".join(note.annotation.label for note in notes),
        "\n".join(note.severity.label.to(dossier.language) for note in notes),
        "\n".join(note.annotation.text for note in notes),
        "\n".join(dossier.quoted(each) for note in notes for each in note.evidence),
    ]


def _sheet(book: Workbook, name: str) -> Worksheet:
    """Excel keeps the name History for itself, and ignores letter case in names."""
    taken = {"history", *map(str.casefold, book.sheetnames)}
    titles = (
        _NOT_IN_A_NAME.sub("_", _first_units(name or "_", _LONGEST_NAME - len(suffix))) + suffix
        for suffix in chain([""], (f" ({number})" for number in count(2)))
    )
    sheet: Worksheet = book.create_sheet(next(t for t in titles if t.casefold() not in taken))
    return sheet


def _first_units(text: str, units: int) -> str:
    """Excel counts UTF-16 units, of which an emoji has two. Half of one is dropped."""
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")


def _cell_text(text: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if _first_units(escaped, _LONGEST_CELL) == escaped:
        return escaped
    return _first_units(escaped, _LONGEST_CELL - 1) + "…"


def _fill(sheet: Worksheet, rows: Sequence[Sequence[str]], header: int | None) -> None:
    widths: dict[int, int] = {}
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells, 1):
            if not text:
                continue
            cell = sheet.cell(row + 1, column, _cell_text(text))
            cell.data_type = "s"  # Never a formula; with the prefix, not even once it is edited.
            cell.alignment = _WRAPPED
            if text[0] in "=+-@":
                cell.quotePrefix = True
            if row == header:
                cell.font = _HEADING
            widths[column] = max(widths.get(column, 0), len(text[:60].encode(errors="replace")))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(max(width, 8), 48) + 2
    if header is not None and header < 5:
        sheet.freeze_panes = f"A{header + 2}"


def _plain(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
