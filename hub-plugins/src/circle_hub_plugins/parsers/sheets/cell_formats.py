"""The cells of xlsx and xls whose format changes what is shown. calamine gives only values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from io import StringIO

from ..elements import load_xml
from ..original import Original
from ..packages import Package
from .number_formats import shown_number, shown_text

Rows = list[list[str]]

_YEAR_MONTH, _MONTH_DAY = 'yyyy"年"m"月"', 'm"月"d"日"'
_BUILT_IN = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict.fromkeys((5, 6), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8), "$#,##0.00;($#,##0.00)"),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"), 9)),
    **dict(enumerate(("d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"), 15)),
    **dict(enumerate(("h:mm", "h:mm:ss"), 20)),
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"), 45)),
    **dict(enumerate(("#,##0;(#,##0);-", "$#,##0;($#,##0);$ -"), 41)),
    **dict(enumerate(("#,##0.00;(#,##0.00);-", "$#,##0.00;($#,##0.00);$ -"), 43)),
    # These two depend on the locale of the user's computer, which the file does not record.
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd hh:mm",
    # Only East Asian editions have these. We show them as the Chinese edition does.
    **dict.fromkeys((27, 36, 50, 52, 57), _YEAR_MONTH),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), _MONTH_DAY),
    **dict(enumerate(("m-d-yy", f'yyyy"年"{_MONTH_DAY}', 'h"时"mm"分"', 'h"时"mm"分"ss"秒"'), 30)),
    **dict.fromkeys((34, 55), '上午/下午h"时"mm"分"'),
    **dict.fromkeys((35, 56), '上午/下午h"时"mm"分"ss"秒"'),
}
_CURRENCIES = (5, 6, 7, 8, 41, 42, 43, 44)
"""Built in, but a file may state them with its own currency."""
_PLAIN = ("", "general", "@")
_CELL = rb"<(?:\w+:)?c(\s[^<>]*+)(?<!/)>(?:\s*<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</[\w:]*f>)?)?"
_VALUE = re.compile(_CELL + rb"(?:\s*<(?:\w+:)?v>([^<]*))?")
_ATTRIBUTE = re.compile(rb"""\s([rst])=["'](\w{1,12})""")
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)((?:\s[^<>]*+)?)/?>")
_PLACE = re.compile(rb"([A-Z]{1,3})(\d{1,9})")


@lru_cache(maxsize=256)
def column_number(letters: bytes) -> int:
    """The number of the column with these letters, counted from 1."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def show_xlsx(package: Package, sheets: dict[str, Rows]) -> None:
    """Rewrites the formatted cells, and those that hold an error, in the rows of each sheet."""
    main = package.main_part("xl/workbook.xml")
    if not main.endswith(".xml"):
        return
    book, related = load_xml(package.part(main)), package.related(main)
    from_1904 = any(each.get("date1904") in ("1", "true") for each in book.iter("{*}workbookPr"))
    codes = _codes_by_style(package, package.part_of_kind(main, "styles", "xl/styles.xml"))
    styles = b"|".join(codes) or b"none"
    wanted = re.compile(rb""" (?:s=["'](?:%b)|t=["']e)["']""" % styles)
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        key = next((str(value) for name, value in sheet.items() if str(name).endswith("}id")), "")
        rows = sheets.get(sheet.get("name", ""))
        if not rows or key not in related:
            continue
        for row, column, said, value in _cells(package.part(related[key].part).data, wanted):
            if not (0 <= row < len(rows) and 0 <= column < len(rows[row])):
                continue
            kind, code = said.get(b"t", b"n"), codes.get(said.get(b"s", b""), "")
            if kind == b"e":
                rows[row][column] = value.decode(errors="replace").replace("\0", "")
            elif kind == b"n":
                with suppress(ValueError):
                    rows[row][column] = shown_number(float(value), code, from_1904)
            elif kind != b"b" and rows[row][column]:
                rows[row][column] = shown_text(rows[row][column], code)


def _codes_by_style(package: Package, part: str | None) -> dict[bytes, str]:
    if part is None:
        return {}
    styles = load_xml(package.part(part))
    codes = {str(number): code for number, code in _BUILT_IN.items()}
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[each.get("numFmtId", "")] = each.get("formatCode", "")
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % at: code for at, code in enumerate(used) if code.lower() not in _PLAIN}


def _cells(
    markup: bytes, wanted: re.Pattern[bytes]
) -> Iterator[tuple[int, int, dict[bytes, bytes], bytes]]:
    """The row, column, attributes and value of the wanted cells. A search skips all the others."""
    counted: dict[int, tuple[int, int]] | None = None
    searched_to = 0
    for found in wanted.finditer(markup):
        start, searched_to = markup.rfind(b"<", searched_to, found.start()), found.start()
        if start < 0 or not (cell := _VALUE.match(markup, start)):
            continue
        said = dict(_ATTRIBUTE.findall(cell[1]))
        if place := _PLACE.fullmatch(said.get(b"r", b"")):
            yield int(place[2]) - 1, column_number(place[1]) - 1, said, cell[2] or b""
        else:
            counted = _counted_places(markup) if counted is None else counted
            yield *counted.get(start, (-1, -1)), said, cell[2] or b""


def _counted_places(markup: bytes) -> dict[int, tuple[int, int]]:
    """Each cell's place, by its offset. A row or cell with no stated place follows the last one."""
    places, row, column = {}, 0, 0
    for tag in _ROW_OR_CELL.finditer(markup):
        stated = dict(_ATTRIBUTE.findall(tag[2])).get(b"r", b"")
        if tag[1] == b"row":
            row, column = int(stated) if stated.isdigit() else row + 1, 0
        else:
            place = _PLACE.fullmatch(stated)
            column = column_number(place[1]) if place else column + 1
            places[tag.start()] = row - 1, column - 1
    return places


def show_xls(original: Original, sheets: dict[str, Rows]) -> None:
    """Like `show_xlsx`, for xls files."""
    import xlrd  # type: ignore[import-untyped]

    try:
        book = xlrd.open_workbook(
            file_contents=original.data,
            formatting_info=True,
            logfile=StringIO(),
            ragged_rows=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        )
        stated = {key: each.format_str or "" for key, each in book.format_map.items()}
        formats = stated | _BUILT_IN | {key: stated[key] for key in _CURRENCIES}
        codes = [formats.get(xf.format_key, "").replace("\0", "") for xf in book.xf_list]
        for name in book.sheet_names():
            rows = sheets.get(name, [])
            for row, cells in zip(rows, book.sheet_by_name(name).get_rows(), strict=False):
                for column, cell in enumerate(cells[: len(row)]):
                    if cell.ctype == xlrd.XL_CELL_ERROR:
                        row[column] = xlrd.error_text_from_code.get(cell.value, "")
                    elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                        row[column] = shown_number(cell.value, codes[cell.xf_index], book.datemode)
                    elif cell.ctype == xlrd.XL_CELL_TEXT and row[column]:
                        row[column] = shown_text(row[column], codes[cell.xf_index])
    except MemoryError:
        raise
    except Exception as error:  # xlrd raises errors of any type on a damaged file.
        raise original.failed("parse_damaged", cause=repr(error)[:200]) from None
