"""The report as a workbook: the author's sheets with added columns, then the report's tables."""

import io
import json
from collections.abc import Iterator, Sequence

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.worksheet import Worksheet

from circle_hub_contracts import Language, PackKind, Sheet, Table

from ..wording import MESSAGES
from .authors_workbook import AuthorsWorkbook
from .cells import COLOURS, MOST_COLUMNS, Added, cell_text, column_widths, sheet_name
from .report_data import Note, ReportData
from .target_map import header_row

Rows = Sequence[Sequence[str]]

_WRAPPED = Alignment(wrap_text=True, vertical="top")
_HEADING = Font(bold=True)


def workbook(report_data: ReportData) -> bytes:
    table = report_data.document.table if report_data.document else None
    sheets = list(_sheets(report_data, table)) if table else []
    if table and report_data.original and (own := AuthorsWorkbook.of(report_data.original())):
        own.add_columns({sheet.name: added for sheet, added in sheets})
        for title, rows in _tables(report_data):
            own.add_sheet(title, rows)
        return own.saved()
    book, file = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    for sheet, added in sheets:
        _copy(
            book.create_sheet(sheet_name(sheet.name or report_data.name, book.sheetnames)),
            sheet,
            added,
        )
    for title, rows in _tables(report_data):
        _fill(book.create_sheet(sheet_name(title, book.sheetnames)), rows, 0)
    book.save(file)
    return file.getvalue()


def _tables(report_data: ReportData) -> Iterator[tuple[str, Rows]]:
    title, *columns = MESSAGES.say(report_data.language, "export_sheet").split("|")

    def place(note: Note) -> str:
        file = report_data.file_and_line(note)[0] if report_data.is_folder else ""
        text = report_data.chart.outline.texts[note.node]
        return file if file.endswith(text) else ": ".join(filter(None, (file, text)))

    listed = [[place(n), *_texts(report_data, [n]), n.annotation.ref] for n in report_data.notes]
    yield title, [columns, *listed]
    for table in report_data.report.tables:
        yield table.title, [table.columns, *([_plain(cell) for cell in row] for row in table.rows)]
    if report_data.extensions:
        title = PackKind.EXTENSION.label.to(report_data.language).capitalize()
        yield title, [[title], *([each] for each in report_data.extensions)]


def _sheets(report_data: ReportData, table: Table) -> Iterator[tuple[Sheet, Added]]:
    by_position: dict[int | None, list[Note]] = {}
    for note in report_data.notes:
        by_position.setdefault(note.position, []).append(note)
    for number, sheet in enumerate(table.sheets):
        header, start = header_row(table, number, report_data.items), table.position(number, 0)
        width = max(map(len, sheet.rows), default=0)
        added = Added(width, None if header is None else _earlier(sheet.rows[header]), header)
        for row in range(len(sheet.rows)):
            if row == header:
                added.rows[row] = _titles(report_data.language)
            elif notes := by_position.get(start + row):
                added.rows[row], added.severities[row] = (
                    _texts(report_data, notes),
                    notes[0].severity,
                )
        yield sheet, added


def _titles(language: Language) -> list[str]:
    return MESSAGES.say(language, "export_sheet").split("|")[2:-1]


def _earlier(header: list[str]) -> int | None:
    """Where an earlier report's columns begin, so that a resubmitted copy has them replaced."""
    places = (
        at
        for titles in map(_titles, Language)
        for at in range(len(header))
        if header[at : at + len(titles)] == titles
    )
    return next(places, None)


def _texts(report_data: ReportData, notes: list[Note]) -> list[str]:
    return [
        "\n".join(note.annotation.label for note in notes),
        "\n".join(note.severity.label.to(report_data.language) for note in notes),
        "\n".join(note.annotation.text for note in notes),
        "\n".join(report_data.quoted(each) for note in notes for each in note.evidence),
    ]


def _copy(sheet: Worksheet, source: Sheet, added: Added) -> None:
    """Copy a table that was not xlsx, for which only the cell texts are known."""
    width, first = added.width, added.width if added.earlier is None else added.earlier
    blank = [""] * len(_titles(Language.EN))
    if first + len(blank) > MOST_COLUMNS:
        raise MESSAGES.error("export_too_wide", limit=MOST_COLUMNS)
    rows = [[*cells, *[""] * (width - len(cells))] for cells in source.rows]
    for row, cells in enumerate(rows):
        cells[first : first + len(blank)] = added.rows.get(row, blank)
    _fill(sheet, rows, added.header)
    for row, severity in added.severities.items():
        sheet.cell(row + 1, first + 1).fill = PatternFill("solid", fgColor=COLOURS[severity])
    # Not `merge_cells`, which makes an object for every cell of a range, however large.
    sheet.merged_cells = MultiCellRange(
        {
            CellRange(None, left + 1, top + 1, min(right + 1, width), bottom + 1)
            for top, left, bottom, right in source.merges
            if left < width
        }
    )


def _fill(sheet: Worksheet, rows: Rows, header: int | None) -> None:
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells, 1):
            if not text:
                continue
            cell = sheet.cell(row + 1, column, cell_text(text))
            cell.data_type = "s"  # Never a formula. The quote prefix keeps it so after an edit.
            cell.alignment = _WRAPPED
            if text[0] in "=+-@":
                cell.quotePrefix = True
            if row == header:
                cell.font = _HEADING
    for column, width in column_widths(rows).items():
        sheet.column_dimensions[get_column_letter(column + 1)].width = width
    if header is not None and header < 5:
        sheet.freeze_panes = f"A{header + 2}"


def _plain(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
