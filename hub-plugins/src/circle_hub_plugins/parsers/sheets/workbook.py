"""xlsx and xls."""

import datetime
import re
from io import BytesIO
from operator import itemgetter

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from circle_hub_contracts import Document, Sheet, Table

from ..decoding import with_line_feeds
from ..original import Original
from ..packages import Package
from . import ods
from .cell_formats import column_number, show_xls, show_xlsx
from .number_formats import general
from .sheet_limits import check_sheet_size

_CELL_PLACE = re.compile(rb'<(?:\w+:)?c (?>[^<>]*?\br="([A-Z]{1,3})(\d{1,9})")[^<>]*+(?<!/)>')
_WEB_PAGE = re.compile(rb"(?is)[^<]{0,20}<(?:!doctype html|html|meta|table).*?<tr")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def read(original: Original) -> Document:
    if _WEB_PAGE.match(original.data):  # Some trackers export a web page and name it .xls.
        from .. import web_page

        return web_page.read(original)
    package = Package(original) if original.data.startswith(b"PK") else None
    if package and "content.xml" in package.entries:  # An ods under another suffix.
        return ods.read(original)
    if package:
        _check_sheet_sizes(original, package)
    elif _ENCRYPTED_STREAM in original.data:
        raise original.failed("parse_encrypted")
    sheets, row_count = [], 0
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(original.data))
        for index in range(len(workbook.sheet_names)):
            sheet = workbook.get_sheet_by_index(index)
            last_row, last_column = sheet.end or (-1, -1)
            row_count += last_row + 1
            check_sheet_size(original, row_count, last_column + 1)
            sheets.append(_sheet(sheet))
    except PasswordError:
        raise original.failed("parse_encrypted") from None
    except BaseException as error:
        # On a damaged file the library may panic. That is not an `Exception`, and can't be
        # imported.
        if not isinstance(error, CalamineError | OSError) and "Panic" not in type(error).__name__:
            raise
        raise original.failed("parse_damaged", cause=str(error)[:200]) from None
    if not row_count:
        raise original.failed("parse_empty")
    rows = {sheet.name: sheet.rows for sheet in sheets}
    if package:
        show_xlsx(package, rows)
    else:
        show_xls(original, rows)
    return Document(media_type=original.media_type, table=Table(sheets=sheets))


def _check_sheet_sizes(original: Original, package: Package) -> None:
    """Check sizes before the library allocates a sheet: one distant cell can make it huge."""
    for name, entry in package.entries.items():
        markup = package.unpack(entry) if name.startswith("xl/worksheets/") else b""
        original.check_piece_count(markup.count(b"</row>"), 2)
        if cells := _CELL_PLACE.findall(markup):
            rows = max(map(int, set(map(itemgetter(1), cells))))
            check_sheet_size(
                original, rows, max(map(column_number, set(map(itemgetter(0), cells))))
            )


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
        return general(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
