"""The rule `table`, for workbooks and delimited text."""

import re
from functools import partial

from circle_hub_contracts import Document, HubError, Table

from ...cases import Place, Reading
from ...cases.spelling import folded
from ...parameters import CaseParameters
from ...vocabulary import CaseRule, Column
from ..absence import no_cases, unfit
from ..doubt import guessed, is_prose, unrecognised
from ..names import Aside, Role, names_with
from .headers import HEADER_ROWS, Header, Rows, filled_columns, find_header, header_at, sample
from .rows import Grid, RowReader

_OF_CASES = re.compile("title|test|case|scenario|condition|用例|标题|测试|条件", re.IGNORECASE)


def read_table(document: Document, parameters: CaseParameters) -> Reading | None:
    table = document.table
    if table is None:
        return None
    if parameters.case_rule not in (CaseRule.AUTO, CaseRule.TABLE):
        raise unfit("rule_does_not_fit", rule=parameters.case_rule.value)
    names = names_with(parameters.columns)
    headers = {
        index: header
        for index, sheet in enumerate(table.sheets)
        if (header := find_header(sheet.rows, names)) and names_cases(header, parameters)
    }
    # Beside sheets of cases, one with no steps and no results is an index or a list of defects.
    if with_body := {index: header for index, header in headers.items() if has_body(header)}:
        headers = with_body | {
            index: header
            for index, header in headers.items()
            if doubted(table.sheets[index].rows, header)
            and _same_start(header, next(iter(with_body.values())))
        }
    if not headers:
        raise _no_header(table, parameters)
    written = {folded(name) for header in headers.values() for name in header.written}
    for column, name in parameters.columns.items():
        if folded(name) not in written:
            raise unfit("column_missing", name=name, field=column.value)
    reading = Reading(CaseRule.TABLE, [])
    for index, sheet in enumerate(table.sheets):
        start = table.position(index, 0)
        if index in headers:
            path = (sheet.name.strip(),) if len(headers) > 1 and sheet.name.strip() else ()
            key = partial(_key, index)
            grid = Grid(sheet.rows, start, table.selector, key, path, sheet.merges)
            read_grid(grid, headers[index], reading, parameters)
        elif sheet.rows:
            reading.ignored.append(Place(table.selector(start), sheet.name))
    if not reading.cases:
        raise no_cases("no_rows", row=next(iter(headers.values())).row + 1)
    return reading


def names_cases(header: Header, parameters: CaseParameters) -> bool:
    """Whether a table with no steps lists cases. Ids and names alone could list anything."""
    if not header.has(Column.TITLE) and not header.has(Column.AUTOID):
        return False
    is_asked_for = bool(parameters.columns) or parameters.case_rule is CaseRule.TABLE
    return has_body(header) or is_asked_for or any(map(_OF_CASES.search, header.written))


def has_body(header: Header) -> bool:
    return header.has(Column.STEPS) or header.has(Column.EXPECTED)


def read_grid(grid: Grid, header: Header, reading: Reading, parameters: CaseParameters) -> None:
    """Adds its cases to the reading, unless a column that was not recognised may hold steps."""
    before = len(reading.cases)
    RowReader(grid, header, reading).read()
    if parameters.case_rule is CaseRule.AUTO and (guess := doubted(grid.rows, header)):
        if any(case.has_result for case in reading.cases[before:]):
            guess.pop(Column.EXPECTED, None)
        if guess:
            raise unrecognised(guess, parameters.columns, CaseRule.TABLE.value)
    filled = filled_columns(grid.rows, header.row)
    for at, (name, field) in enumerate(header.served().items()):
        is_named = at < len(header.written) and header.written[at]
        if is_named or (at in filled and sample(grid.rows, header.row, at)):
            reading.columns.setdefault(name, field)


def _key(sheet: int, row: int) -> str:
    return f"@{sheet + 1}.{row + 1}"


def _same_start(header: Header, other: Header) -> bool:
    return header.names[:2] == other.names[:2]


def doubted(rows: Rows, header: Header) -> dict[Column, str]:
    """For the title, the steps or the results, where missing: a column that may hold them."""
    wanted = (Column.TITLE, Column.STEPS, Column.EXPECTED)
    missing = [column for column in wanted if not header.has(column)]
    open_roles: list[Role] = [Aside.UNKNOWN]
    if not has_body(header):
        open_roles.append(Aside.REMARK)
        # If there is a precondition column too, the description is not taken for steps.
        if not header.has(Column.PRECONDITION):
            open_roles.append(Column.DESCRIPTION)
    filled = filled_columns(rows, header.row) if missing else ()
    prose = {
        name: texts
        for at, name in enumerate(header.written)
        if at in filled and name and header.roles[at] in open_roles
        if is_prose(texts := sample(rows, header.row, at))
    }
    if header.has(Column.AUTOID) and Column.TITLE in missing and len(prose) < len(missing):
        missing.remove(Column.TITLE)
    return guessed(missing, prose)


def _no_header(table: Table, parameters: CaseParameters) -> HubError:
    tops = [
        (sheet.rows, row) for sheet in table.sheets for row in range(len(sheet.rows[:HEADER_ROWS]))
    ]
    if not tops:
        return no_cases("no_header", rows=HEADER_ROWS, seen="")
    names = names_with(parameters.columns)
    rows, row = max(tops, key=lambda top: sum(map(bool, top[0][top[1]])))
    header = header_at(rows, row, names)
    guess = doubted(rows, header)
    # Columns that were known by their content alone must be named too, or the header is not found.
    for column in (Column.STEPS, Column.EXPECTED):
        at = header.first(column)
        if (
            at is not None
            and at < len(header.written)
            and header.written[at]
            and names(header.written[at]).role is not column
        ):
            guess[column] = header.written[at]
    mended = find_header(rows, names_with(parameters.columns | guess))
    if (
        guess
        and mended
        and not doubted(rows, mended)
        and (mended.has(Column.TITLE) or mended.has(Column.AUTOID))
    ):
        return unrecognised(guess, parameters.columns, "")
    return no_cases("no_header", rows=HEADER_ROWS, seen=" | ".join(rows[row])[:300])
