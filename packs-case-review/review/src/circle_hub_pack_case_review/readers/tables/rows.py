"""The rule `table`: a case is a row, with the rows that continue it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from circle_hub_contracts import Document, HubError, Limits, Sheet, Table

from ...cases import Branch, Case, Place, Reading, Step, joined
from ...cases.spelling import folded, listed_tags, spaceless
from ...parameters import CaseParameters
from ...vocabulary import CaseRule, Column
from ...wording import MESSAGES
from .headers import HEADER_ROWS, Header, find_header
from .numbering import split_list

_PATH_SEPARATOR = re.compile(r"\s>\s")
_DEEPEST = Limits().depth
_TELLS_A_CASE = (Column.AUTOID, Column.PATH, Column.PRIORITY)


@dataclass(frozen=True, slots=True)
class _Row:
    number: int
    """From 0."""
    cells: list[str]
    """Those that are not blank."""
    own: dict[Column, str]
    merged: dict[Column, str]
    """What merged cells that begin in a row above give to this one."""
    is_banner: bool
    """Its one cell is merged over several fields."""


def read_table(document: Document, parameters: CaseParameters) -> Reading | None:
    table, chosen = document.table, parameters.columns
    if table is None:
        return None
    if parameters.case_rule not in (CaseRule.AUTO, CaseRule.TABLE):
        raise MESSAGES.error("rule_does_not_fit", rule=parameters.case_rule.value)
    headers = [find_header(sheet.rows, chosen) for sheet in table.sheets]
    found = [header for header in headers if header]
    if not found:
        raise _no_header(table)
    for column, name in chosen.items():
        if all(folded(name) not in header.names.values() for header in found):
            raise MESSAGES.error("column_missing", name=name, field=column.value)
    reading = Reading(CaseRule.TABLE, [])
    for index, (sheet, header) in enumerate(zip(table.sheets, headers, strict=True)):
        if header:
            _SheetReader(table, index, header, reading, names_sheet=len(found) > 1).read()
        elif sheet.rows:
            reading.ignored.append(Place(table.selector(table.position(index, 0)), sheet.name))
    if not reading.cases:
        raise MESSAGES.error("no_rows", row=found[0].row + 1)
    return reading


def _no_header(table: Table) -> HubError:
    top = (cells for sheet in table.sheets for cells in sheet.rows[:HEADER_ROWS])
    widest: list[str] = max(top, key=lambda cells: sum(map(bool, cells)), default=[])
    return MESSAGES.error("no_header", rows=HEADER_ROWS, seen=" | ".join(widest)[:300])


def _rows(sheet: Sheet, header: Header) -> Iterator[_Row]:
    merged: dict[int, dict[Column, str]] = {}
    banners = set()
    for top, left, bottom, right in sheet.merges:
        if not header.row < top < len(sheet.rows) or left >= len(sheet.rows[top]):
            continue
        if sum(left <= at <= right for at in header.columns.values()) > 1:
            banners.add(top)
            continue
        for column, at in header.columns.items():
            if at == left:
                for row in range(top + 1, min(bottom + 1, len(sheet.rows))):
                    merged.setdefault(row, {})[column] = sheet.rows[top][at].strip()
    for number in range(header.row + 1, len(sheet.rows)):
        texts = [cell.strip() for cell in sheet.rows[number]]
        if cells := [text for text in texts if text]:
            own = {
                column: texts[at]
                for column, at in header.columns.items()
                if at < len(texts) and texts[at]
            }
            is_banner = len(cells) == 1 and number in banners
            yield _Row(number, cells, own, merged.get(number, {}), is_banner)


class _SheetReader:
    def __init__(
        self, table: Table, index: int, header: Header, reading: Reading, *, names_sheet: bool
    ) -> None:
        self._table, self._index, self._header, self._reading = table, index, header, reading
        self._sheet = table.sheets[index]
        self._top = (self._sheet.name.strip(),) if names_sheet else ()
        self._title = Column.TITLE if Column.TITLE in header.columns else Column.AUTOID
        self._branch = Branch()
        self._tags: set[str] = set()
        self._seen: dict[int, tuple[list[str], set[str]]] = {}
        """By identity, each of the current case's lists of results, with its texts made plain."""

    def read(self) -> None:
        reading = self._reading
        rows = list(_rows(self._sheet, self._header))
        lone_titles_are_sections = self._lone_titles_are_sections(rows)
        case = None
        for row in rows:
            is_section = row.is_banner or (lone_titles_are_sections and len(row.cells) == 1)
            has_body = not row.is_banner and not row.own.keys().isdisjoint(
                (Column.STEPS, Column.EXPECTED)
            )
            autoid = row.own.get(Column.AUTOID)
            if self._header.is_repeated_by(self._sheet.rows[row.number]):
                reading.ignored.append(self._place(row))
            elif self._title in row.own and not is_section:
                case = self._begin(row)
                reading.cases.append(case)
            elif case and (
                self._title in row.merged or (has_body and autoid in (None, case.autoid))
            ):
                self._extend(case, row, row.own)
            else:
                case = None
                reading.outside.append(self._place(row))
                if has_body and autoid:
                    reading.untitled.append(self._place(row))

    def _lone_titles_are_sections(self, rows: list[_Row]) -> bool:
        """A title alone in its row names a section where every fuller row has an id or the like."""
        if self._title is Column.AUTOID:
            return True
        if self._header.columns[self._title] != min(self._header.columns.values()):
            return False
        titled = [row.merged | row.own for row in rows if self._title in row.own and row.cells[1:]]
        return bool(titled) and any(all(key in row for row in titled) for key in _TELLS_A_CASE)

    def _position(self, row: _Row) -> int:
        return self._table.position(self._index, row.number)

    def _place(self, row: _Row) -> Place:
        return Place(self._table.selector(self._position(row)), " | ".join(row.cells))

    def _begin(self, row: _Row) -> Case:
        values, position = row.merged | row.own, self._position(row)
        self._seen.clear()
        self._tags.clear()
        case = Case(
            key=f"@{self._index + 1}.{row.number + 1}",
            selector=self._table.selector(position),
            first=position,
            last=position,
            size=1,
            branch=self._branch_of(values.get(Column.PATH, ""), position),
            title=values[self._title],
            priority=values.get(Column.PRIORITY, ""),
            autoid=values.get(Column.AUTOID, ""),
        )
        self._extend(case, row, values)
        return case

    def _branch_of(self, module: str, position: int) -> Branch:
        # A slash separates modules only in a path that begins with one: `TCP/IP` is one module.
        names = module.split("/") if module.startswith("/") else _PATH_SEPARATOR.split(module)
        path = tuple(name for each in (*self._top, *names) if (name := each.strip()))
        if len(path) > _DEEPEST:
            row = self._table.sheet_and_row(position)[1] + 1
            raise MESSAGES.error("path_too_deep", row=row, depth=_DEEPEST)
        if path != self._branch.path:
            above = self._branch
            starts = tuple(
                above.starts[level]
                if above.path[: level + 1] == path[: level + 1]
                else (position, name)
                for level, name in enumerate(path)
            )
            self._branch = Branch(path, starts)
        return self._branch

    def _extend(self, case: Case, row: _Row, values: Mapping[Column, str]) -> None:
        case.last = self._position(row)
        case.precondition = _added(case.precondition, values.get(Column.PRECONDITION, ""))
        case.data = _added(case.data, values.get(Column.DATA, ""))
        tags = dict.fromkeys(listed_tags(values.get(Column.TAGS, "")))
        case.tags += tuple(tag for tag in tags if tag not in self._tags)
        self._tags.update(tags)
        entries = split_list(values.get(Column.STEPS, ""))
        steps = [Step(text, [], number) for number, text in entries]
        numbered = {step.number: step for step in steps if step.number is not None}
        nearest = steps or case.steps[-1:]
        unpaired = nearest[0].expected if len(nearest) == 1 else case.expected
        for number, text in split_list(values.get(Column.EXPECTED, "")):
            if text:
                results = numbered[number].expected if number in numbered else unpaired
                # Results with numbers of their own may well be alike: `1. OK`, `2. OK`.
                is_paired = results is case.expected and number is not None and bool(steps)
                seen = self._seen.setdefault(id(results), (results, set()))[1]
                if not is_paired and spaceless(text) in seen:
                    case.repeated_results += (Place(self._table.selector(case.last), text),)
                seen.add(spaceless(text))
                results.append(text)
                case.size += 1
        case.steps += [step for step in steps if step.text or step.expected]
        case.size += len(steps)


def _added(text: str, more: str) -> str:
    return text if more == text else joined(text, more)
