"""xlsx and xls."""

import datetime
import re
from io import BytesIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from circle_hub_contracts import Document, Sheet, Table

from .decoding import with_line_feeds
from .original import Original
from .packages import Package

_CELLS_PER_NODE = 40
_CELL_PLACE = re.compile(rb'<(?:\w+:)?c (?>[^<>]*?\br="([A-Z]{1,3})(\d{1,9})")[^<>]*+(?<!/)>')
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def read(original: Original) -> Document:
    if original.data.startswith(b"PK"):
        _hold_extents(original)
    elif _ENCRYPTED_STREAM in original.data:
        raise original.failed("parse_encrypted")
    sheets, row_count = [], 0
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(original.data))
        for index in range(len(workbook.sheet_names)):
            sheet = workbook.get_sheet_by_index(index)
            last_row, last_column = sheet.end or (-1, -1)
            row_count += last_row + 1
            _hold(original, row_count, last_column + 1)
            sheets.append(_sheet(sheet))
    except PasswordError:
        raise original.failed("parse_encrypted") from None
    except BaseException as error:
        # The library's own panic on a damaged file is no `Exception`, and can't be imported.
        if not isinstance(error, CalamineError | OSError) and "Panic" not in type(error).__name__:
            raise
        raise original.failed("parse_damaged", cause=str(error)[:200]) from None
    if not row_count:
        raise original.failed("parse_empty")
    return Document(media_type=original.media_type, table=Table(sheets=sheets))


def _hold_extents(original: Original) -> None:
    """Before the library fills a sheet's whole rectangle, which one far cell can make huge."""
    package = Package(original)
    for name, entry in package.entries.items():
        markup = package.unpack(entry) if name.startswith("xl/worksheets/") else b""
        original.hold_pieces(markup.count(b"</row>"), 2)
        if cells := _CELL_PLACE.findall(markup):
            letters = max({column for column, _ in cells}, key=lambda each: (len(each), each))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            _hold(original, max(int(row) for _, row in cells), columns)


def _hold(original: Original, rows: int, columns: int) -> None:
    original.limits.hold("nodes", max(rows, rows * columns // _CELLS_PER_NODE))


def _sheet(sheet: CalamineSheet) -> Sheet:
    rows = sheet.to_python(skip_empty_area=False) if sheet.end else []
    return Sheet(
        name=sheet.name.replace("\0", ""),
        rows=[[_shown(cell) for cell in row] for row in rows],
        merges=[(*first, *last) for first, last in sheet.merged_cell_ranges or ()],
    )


def _shown(cell: object) -> str:
    """A cell as a spreadsheet shows it in the General format; dates are ISO 8601."""
    if isinstance(cell, str):
        return with_line_feeds(cell).replace("\0", "")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
