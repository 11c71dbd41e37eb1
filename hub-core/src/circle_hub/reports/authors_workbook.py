"""The author's own xlsx file, with columns and sheets added.

Only the XML that must change is touched. A library that loads and saves a workbook would drop its
charts, its drawings and the values of its formulas.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from io import BytesIO
from itertools import count
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from circle_hub_contracts import Severity
from circle_hub_plugins.parsers import Original
from circle_hub_plugins.parsers.elements import Element, load_xml, local_name
from circle_hub_plugins.parsers.packages import Package

from ..wording import MESSAGES
from .cells import COLOURS, MOST_COLUMNS, Added, cell_text, column_widths, sheet_name

_ADDED_COLUMNS = 4
_LETTERS = re.compile("[A-Za-z]+")
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_WRAPPED, _HEADING = "wrapped", "heading"


class AuthorsWorkbook:
    @classmethod
    def of(cls, original: Original) -> "AuthorsWorkbook | None":
        """Open the workbook. None if the table is not really xlsx, whatever its suffix says."""
        if "spreadsheetml" not in original.media_type or not original.data.startswith(b"PK"):
            return None
        package = Package(original)
        main = package.main_part("xl/workbook.xml")
        return cls(package) if main.endswith(".xml") and main in package.entries else None

    def __init__(self, package: Package) -> None:
        self._package = package
        self._changed: dict[str, Element] = {}
        self._main = package.main_part("xl/workbook.xml")
        self._related = package.related(self._main)
        self._styles_part = package.part_of_kind(self._main, "styles", "xl/styles.xml")
        self._styles: dict[str | Severity, str] = {}

    def add_columns(self, added: Mapping[str, Added]) -> None:
        """Add columns to the sheets. `added` is keyed by sheet name."""
        for sheet in _child(self._part(self._main), "sheets"):
            related = self._related.get(sheet.get(_id_attribute(sheet), ""))
            own = added.get(sheet.get("name", ""))
            if own and own.rows and related and related.kind == "worksheet":
                self._add_columns(self._part(related.part), own)

    def add_sheet(self, title: str, rows: Sequence[Sequence[str]]) -> None:
        book = self._part(self._main)
        sheets, (folder, file) = _child(book, "sheets"), posixpath.split(self._main)
        relations = self._part(posixpath.join(folder, "_rels", f"{file}.rels"))
        taken = {*self._package.entries, *self._changed}
        key = next(
            name
            for name in (f"report{number}" for number in count(1))
            if posixpath.join(folder, f"worksheets/{name}.xml") not in taken
            and name not in self._related
        )
        part, attribute = posixpath.join(folder, f"worksheets/{key}.xml"), _id_attribute(sheets[0])
        kind = f"{etree.QName(attribute).namespace}/worksheet"
        _add(relations, "Relationship", Id=key, Type=kind, Target=f"worksheets/{key}.xml")
        types = self._part("[Content_Types].xml")
        _add(types, "Override", PartName=f"/{part}", ContentType=_SHEET_TYPE)
        name = sheet_name(title, (each.get("name", "") for each in sheets))
        number = 1 + max(int(each.get("sheetId", "0")) for each in sheets)
        _add(sheets, "sheet", name=name, sheetId=str(number)).set(attribute, key)

        space = etree.QName(book).namespace
        sheet = etree.Element(f"{{{space}}}worksheet", nsmap={None: space})  # type: ignore[dict-item]
        view = _add(_add(sheet, "sheetViews"), "sheetView", workbookViewId="0")
        _add(view, "pane", ySplit="1", topLeftCell="A2", activePane="bottomLeft", state="frozen")
        data = _add(sheet, "sheetData")
        _set_widths(sheet, column_widths(rows))
        for at, texts in enumerate(rows):
            row = _add(data, "row", r=str(at + 1))
            style = self._style(_WRAPPED if at else _HEADING)
            row[:] = [_cell(row, n, text, style) for n, text in enumerate(texts) if text]
        self._changed[part] = sheet

    def saved(self) -> bytes:
        entries = self._package.entries
        with ZipFile(file := BytesIO(), "w") as archive:
            for name in dict.fromkeys((*entries, *self._changed)):
                data = (
                    etree.tostring(self._changed[name], encoding="UTF-8", standalone=True)
                    if name in self._changed
                    else self._package.unpack(entries[name])
                )
                archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
        return file.getvalue()

    def _add_columns(self, sheet: Element, added: Added) -> None:
        data = _child(sheet, "sheetData")
        rows = _numbered(data)
        first = _first_free_column(sheet, added) if added.earlier is None else added.earlier
        ours = range(first, first + _ADDED_COLUMNS)
        if ours.stop > MOST_COLUMNS:
            raise MESSAGES.error("export_too_wide", limit=MOST_COLUMNS)
        for at in added.rows.keys() - rows.keys():
            rows[at] = _add(data, "row", r=str(at + 1))
        for at in added.rows if added.earlier is None else rows:
            row = rows[at]
            before = [c for c in row if local_name(c) == "c" and _column(c) < first]
            after = [c for c in row if local_name(c) != "c" or _column(c) >= ours.stop]
            styles = [self._style(_WRAPPED)] * _ADDED_COLUMNS
            if at == added.header:
                own = before[-1].get("s", "0") if before else "0"
                styles = [self._style(_HEADING) if own == "0" else own] * _ADDED_COLUMNS
            elif at in added.severities:
                styles[0] = self._style(added.severities[at])
            cells = zip(ours, added.rows.get(at, ()), styles, strict=False)
            row[:] = [*before, *(_cell(row, *each) for each in cells if each[1]), *after]
            row.attrib.pop("spans", "")
        data[:] = [rows[at] for at in sorted(rows)]
        widths = column_widths(added.rows.values())
        _set_widths(sheet, {first + column: width for column, width in widths.items()})
        for extent in sheet.findall("{*}dimension"):  # It is optional, and no longer true.
            sheet.remove(extent)

    def _style(self, name: str | Severity) -> str:
        """The index of one of our formats, which is added to the author's at its first use."""
        if name in self._styles or self._styles_part is None:
            return self._styles.get(name, "0")
        styles = self._part(self._styles_part)
        fonts, fills, formats = (styles.find(f"{{*}}{n}") for n in ("fonts", "fills", "cellXfs"))
        if fonts is None or fills is None or formats is None:
            return "0"
        # `quotePrefix` keeps a text from becoming a formula, even after it is edited.
        own = {"numFmtId": "0", "fontId": "0", "fillId": "0", "borderId": "0", "quotePrefix": "1"}
        if name == _HEADING:
            _add(_add(fonts, "font"), "b")
            own |= {"fontId": str(len(fonts) - 1), "applyFont": "1"}
        if isinstance(name, Severity):
            pattern = _add(_add(fills, "fill"), "patternFill", patternType="solid")
            _add(pattern, "fgColor", rgb=f"FF{COLOURS[name]}")
            own |= {"fillId": str(len(fills) - 1), "applyFill": "1"}
        added = _add(formats, "xf", applyAlignment="1", **own)
        _add(added, "alignment", wrapText="1", vertical="top")
        for each in (fonts, fills, formats):
            each.set("count", str(len(each)))
        return self._styles.setdefault(name, str(len(formats) - 1))

    def _part(self, name: str) -> Element:
        if name not in self._changed:
            self._changed[name] = load_xml(self._package.part(name))
        return self._changed[name]


def _numbered(data: Element) -> dict[int, Element]:
    """The rows by index from 0. Also fills in row and cell addresses that the file omits."""
    rows, number = {}, 0
    for row in data:
        number, column = int(row.get("r", number + 1)), -1
        row.set("r", str(number))
        rows[number - 1] = row
        for cell in row.findall("{*}c"):
            if cell.get("r") is None:
                cell.set("r", f"{get_column_letter(column + 2)}{number}")
            column = _column(cell)
    return rows


def _first_free_column(sheet: Element, added: Added) -> int:
    """The first unused column. Formulas with no value and merged cells in our way count as used."""
    formulas = (each.getparent() for each in sheet.iterfind("{*}sheetData/{*}row/{*}c/{*}f"))
    first = max([added.width, *(_column(cell) + 1 for cell in formulas if cell is not None)])
    for merged in sheet.iterfind("{*}mergeCells/{*}mergeCell"):
        _, top, right, bottom = range_boundaries(merged.get("ref", "A1"))
        is_wider = right and top and bottom and first < right <= MOST_COLUMNS - _ADDED_COLUMNS
        if is_wider and any(top <= at + 1 <= bottom for at in added.rows):  # type: ignore[operator]
            first = right or first
    return first


def _set_widths(sheet: Element, widths: Mapping[int, int]) -> None:
    """The ranges of columns may not overlap, so the author's are cut around ours."""
    if not widths:
        return
    columns = sheet.find("{*}cols")
    if columns is None:
        _child(sheet, "sheetData").addprevious(columns := _add(sheet, "cols"))
    first, last, kept = min(widths) + 1, max(widths) + 1, []
    for own in columns:
        low, high = int(own.get("min", "1")), int(own.get("max", "1"))
        for start, end in ((low, min(high, first - 1)), (max(low, last + 1), high)):
            if start <= end:
                kept.append(piece := deepcopy(own))
                piece.attrib.update({"min": str(start), "max": str(end)})
    for column, width in widths.items():
        at = str(column + 1)
        kept.append(_add(columns, "col", min=at, max=at, width=str(width), customWidth="1"))
    columns[:] = sorted(kept, key=lambda each: int(each.get("min", "1")))


def _cell(row: Element, column: int, text: str, style: str) -> Element:
    place = f"{get_column_letter(column + 1)}{row.get('r')}"
    cell = _add(row, "c", r=place, s=style, t="inlineStr")
    written = _add(_add(cell, "is"), "t")
    written.text = cell_text(text)
    written.set(_SPACE, "preserve")
    return cell


def _column(cell: Element) -> int:
    letters = _LETTERS.search(cell.get("r", ""))
    return column_index_from_string(letters[0]) - 1 if letters else 0


def _id_attribute(sheet: Element) -> str:
    """The name of the id attribute, whose namespace differs in the strict form of the format."""
    return next(str(name) for name in sheet.attrib if str(name).endswith("}id"))


def _child(parent: Element, name: str) -> Element:
    found = parent.find(f"{{*}}{name}")
    return _add(parent, name) if found is None else found


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)
