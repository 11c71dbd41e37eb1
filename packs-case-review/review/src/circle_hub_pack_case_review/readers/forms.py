"""Sheets that are forms: a case's fields as labels and values, over a table of its steps."""

from functools import partial

from circle_hub_contracts import Document, Sheet, Table

from ..cases import Place, Reading
from ..parameters import CaseParameters
from ..vocabulary import CaseRule, Column
from .names import PLAIN, Names, names_with
from .tables.headers import HEADER_ROWS, with_second_row
from .texts.lines import Line
from .texts.reader import read_sections


def read_forms(document: Document, parameters: CaseParameters) -> Reading | None:
    table, rule = document.table, parameters.case_rule
    if table is None or rule not in (CaseRule.AUTO, CaseRule.SECTIONS):
        return None
    names = names_with(parameters.columns)
    kinds = [_is_a_form(sheet, names) for sheet in table.sheets]
    if True not in kinds or (False in kinds and rule is CaseRule.AUTO):
        return None
    reading = Reading(CaseRule.SECTIONS, [])
    selector, key = partial(_selector, table), partial(_key, table)
    for index, sheet in enumerate(table.sheets):
        start = table.position(index, 0)
        rows = ([cell.strip() for cell in row] for row in sheet.rows if kinds[index])
        lines = [
            Line(position, " | ".join(filter(None, cells)), cells=cells)
            for position, cells in enumerate(rows, start)
            if any(cells)
        ]
        if cases := read_sections(lines, [], names, selector, key).cases:
            reading.cases.extend(cases)
        elif sheet.rows:
            reading.ignored.append(Place(table.selector(start), sheet.name))
    return reading if reading.cases else None


def _is_a_form(sheet: Sheet, names: Names) -> bool | None:
    """Whether a sheet is a form. False for an ordinary table, and None if it names no steps."""
    is_named = False
    for row, cells in enumerate(sheet.rows[:HEADER_ROWS]):
        meanings = [names(cell.strip()) for cell in cells if cell]
        roles = {meaning.role for meaning in meanings}
        names_a_case = not roles.isdisjoint((Column.TITLE, Column.AUTOID))
        if any(role is Column.STEPS and rank >= PLAIN for role, rank, _ in meanings):
            return is_named and not names_a_case and not with_second_row(sheet.rows, row - 1, names)
        is_named |= names_a_case and len(meanings) > 1
    return None


def _selector(table: Table, first: int, last: int) -> str:
    return table.selector(first)


def _key(table: Table, position: int) -> str:
    sheet, row = table.sheet_and_row(position)
    return f"@{sheet + 1}.{row + 1}"
