"""The rows below a header: a case is a row, with the rows that continue it."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from circle_hub_plugins import without_html

from ...cases import Branch, Case, Place, Reading
from ...cases.spelling import narrow, spaceless
from ...vocabulary import Column
from ..filling import Filler, branch_after, path_of
from ..names import OTHER, Aside, Role, served
from ..numbering import split_list
from .headers import Header, Rows

_TELLS_A_CASE = (Column.AUTOID, Column.PATH, Column.PRIORITY)
_BODY = (Column.STEPS, Column.EXPECTED)
_READ_APART = (*_TELLS_A_CASE, *_BODY, Column.TITLE, Column.DATA)
_DIGITS = re.compile(r"\d{1,9}")
_MOST_PADDING = 200


@dataclass(frozen=True, slots=True)
class Grid:
    """A sheet, or a table in a text."""

    rows: Rows
    start: int
    """The position of its first row in the document."""
    selector: Callable[[int], str]
    """Gives the selector for a position."""
    key: Callable[[int], str]
    """Gives the key of the case that begins in a row."""
    path: tuple[str, ...] = ()
    merges: Sequence[tuple[int, int, int, int]] = ()


@dataclass(slots=True)
class _Row:
    number: int
    """The row's index, counted from 0."""
    own: list[str]
    """The row's own cells, padded to the header's width, plus a blank one for missing columns."""
    cells: list[str]
    """The row's cells, including the values of merged cells that begin in a row above."""
    filled: int
    is_banner: bool
    """Whether the row is a single cell that is merged across several fields."""


class _ShortRow(list[str]):
    """A row far shorter than its header. Padding each such row would take quadratic memory."""

    def __getitem__(self, at: Any) -> Any:
        return super().__getitem__(at) if 0 <= at < len(self) else ""


def _rows(grid: Grid, header: Header) -> Iterator[_Row]:
    rows, width = grid.rows, len(header.roles) + 1
    fields = [at for at, role in enumerate(header.roles) if isinstance(role, Column)]
    merged: dict[int, dict[int, str]] = {}
    banners = set()
    for top, left, bottom, right in grid.merges:
        if not header.row < top < len(rows) or left >= len(rows[top]):
            continue
        if sum(left <= at <= right for at in fields) > 1:
            banners.add(top)
            continue
        for row in range(top + 1, min(bottom + 1, len(rows))):
            merged.setdefault(row, {})[left] = without_html(rows[top][left].strip())
    for number in range(header.row + 1, len(rows)):
        own = [without_html(cell.strip()) if "<" in cell else cell.strip() for cell in rows[number]]
        if filled := len(own) - own.count(""):
            lacking, above = width - len(own), merged.get(number)
            is_padded = above or lacking <= _MOST_PADDING
            cells = own = own + [""] * lacking if is_padded else _ShortRow(own)
            if above:
                cells = [text or above.get(at, "") for at, text in enumerate(own)]
            yield _Row(number, own, cells, filled, filled == 1 and number in banners)


def add_body(filler: Filler, header: Header, cells: Sequence[str]) -> None:
    """A row's steps, results and data."""
    for step in header.numbered:
        texts = (cells[step[role]] if role in step else "" for role in (*_BODY, Column.DATA))
        filler.add_steps(*texts)
    steps, results = (_one_of(filler, header, cells, role) for role in _BODY)
    data = "\n".join([cells[at] for at in header.columns.get(Column.DATA, ()) if cells[at]])
    if steps or results or data:
        filler.add_steps(steps, results, data)


def _one_of(filler: Filler, header: Header, cells: Sequence[str], role: Role) -> str:
    """The first filled cell among a role's columns.

    Other cells that differ from it are kept too.
    """
    found = ""
    for at in header.columns.get(role, ()):
        if not found:
            found = cells[at]
        elif cells[at]:
            entries = split_list(found)
            if spaceless(entries[0].text) not in spaceless(cells[at]):
                filler.add(Aside.REMARK, header.names[at], cells[at])
    return found


class RowReader:
    def __init__(self, grid: Grid, header: Header, reading: Reading) -> None:
        self._grid, self._header, self._reading = grid, header, reading
        self._id, self._path, self._priority = map(self._column, _TELLS_A_CASE)
        self._title = self._column(Column.TITLE) if header.has(Column.TITLE) else self._id
        self._steps = self._column(Column.STEPS)
        self._step_number = self._column(Aside.STEP_NUMBER)
        self._body = [at for at, role in enumerate(header.roles) if role in _BODY]
        self._details = [
            (at, role, header.names[at])
            for at, role in enumerate(header.roles)
            if role not in _READ_APART and (isinstance(role, Column) or served(role) == OTHER)
        ]
        self._rows = list(_rows(grid, header))
        self._groups = self._nested_groups()
        self._branch = reading.cases[-1].branch if reading.cases else Branch()
        self._titles_repeat: bool | None = None

    def _column(self, role: Role) -> int:
        at = self._header.first(role)
        return -1 if at is None else at

    def read(self) -> None:
        reading, title = self._reading, self._title
        lone_titles_are_sections = self._lone_titles_are_sections()
        name = self._header.names[title].casefold()[:1]
        filler: Filler | None = None
        fillers = []
        first = last = None
        for row in self._rows:
            own = row.own
            is_section = row.is_banner or (lone_titles_are_sections and row.filled == 1)
            has_body = not row.is_banner and any(map(own.__getitem__, self._body))
            autoid = narrow(own[self._id])
            if own[title][:1].casefold() == name and self._header.is_repeated_by(own):
                reading.ignored.append(self._place(row))
                continue
            if own[title] and not is_section:
                if filler and first and last and self._is_shared_steps(row):
                    filler.add_steps(own[title], "")
                    self._extend(filler, row, own)
                elif filler and first and last and has_body and self._goes_on(first, last, row):
                    self._extend(filler, row, own)
                else:
                    first, filler = row, self._begin(row)
                    fillers.append(filler)
            elif filler and (
                (row.cells[title] and not own[title])
                or (autoid in ("", filler.case.autoid) and (has_body or self._adds_a_detail(row)))
            ):
                self._extend(filler, row, own)
            elif not (self._groups and row.own[self._path] and not has_body):
                filler = None
                reading.outside.append(self._place(row))
                if has_body and autoid:
                    reading.untitled.append(self._place(row))
            last = row
        reading.cases.extend(each.finish() for each in fillers)

    def _adds_a_detail(self, row: _Row) -> bool:
        """A step that has only its number or its data does not end the case."""
        data = self._header.columns.get(Column.DATA, ())
        return not row.is_banner and (
            row.own[self._step_number].isdecimal() or any(row.own[at] for at in data if at)
        )

    def _is_shared_steps(self, row: _Row) -> bool:
        """Azure DevOps lists shared steps as a work item of their own, in the midst of a case."""
        return bool(row.own[self._step_number]) and "Shared Steps" in row.own

    def _goes_on(self, first: _Row, last: _Row, row: _Row) -> bool:
        """Whether a row that repeats its case's title is the next step, not a second case."""
        if row.own[self._title] != first.own[self._title] or self._header.numbered:
            return False
        if any(row.own[at] not in ("", first.cells[at]) for at in (self._id, self._path)):
            return False
        before, now = (_DIGITS.search(each.own[self._step_number]) for each in (last, row))
        if now:
            return before is None or int(now[0]) > int(before[0])
        earlier, steps = (split_list(each.own[self._steps]) for each in (last, row))
        if earlier and steps and steps[0].number and earlier[-1].number:
            return steps[0].number > earlier[-1].number
        is_copy = row.own[self._steps] == first.own[self._steps] and (
            first is last or all(row.own[at] == first.own[at] for at in self._body)
        )
        if is_copy or len(steps) > 1 or len(earlier) > 1:
            return False
        return bool(first.own[self._id]) or self._is_a_step_a_row()

    def _is_a_step_a_row(self) -> bool:
        """Whether each step has its own row. With no ids, that needs titles that usually repeat."""
        if self._titles_repeat is None:
            titles = [row.own[self._title] for row in self._rows]
            repeated = [a for a, b in itertools.pairwise(titles) if a and a == b]
            self._titles_repeat = len(repeated) > 1 and 3 * len(repeated) >= len(titles)
        return self._titles_repeat

    def _lone_titles_are_sections(self) -> bool:
        """Whether a lone title names a section: true if all fuller rows have an id or such."""
        header = self._header
        if not header.has(Column.TITLE):
            return True
        if any(isinstance(role, Column) for role in header.roles[: self._title]):
            return False
        titled = [row.cells for row in self._rows if row.own[self._title] and row.filled > 1]
        tellers = (self._id, self._path, self._priority)
        return bool(titled) and any(all(cells[at] for cells in titled) for at in tellers)

    def _nested_groups(self) -> dict[str, tuple[str, str]]:
        """Each group's name and parent, by its id, where a table lists its groups as Qase does."""
        own, parent = self._column(Aside.GROUP_ID), self._column(Aside.PARENT_ID)
        return {
            row.own[own]: (row.own[self._path], row.own[parent])
            for row in (reversed(self._rows) if own >= 0 else ())
            if row.own[own]
        }

    def _place(self, row: _Row) -> Place:
        selector = self._grid.selector(self._grid.start + row.number)
        return Place(selector, " | ".join(filter(None, row.own)))

    def _path_of(self, cells: list[str]) -> list[str]:
        header = self._header
        path = path_of(cells[self._path], header.names[self._path]) if cells[self._path] else []
        if self._groups:
            group, above = cells[self._column(Aside.GROUP_ID)], {}
            while group in self._groups and group not in above:
                above[group], group = self._groups[group]
            path = [name for name in reversed(above.values()) if name] or path
        levels = header.columns.get(Aside.SUBGROUP, ())
        return [*self._grid.path, *path, *(cells[at] for at in levels if cells[at])]

    def _begin(self, row: _Row) -> Filler:
        cells, position = row.cells, self._grid.start + row.number
        self._branch = branch_after(self._branch, self._path_of(cells), position, row.number + 1)
        case = Case(
            key=self._grid.key(row.number),
            selector=self._grid.selector(position),
            first=position,
            last=position,
            size=1,
            branch=self._branch,
            title=cells[self._title],
            priority=cells[self._priority],
            autoid=narrow(cells[self._id]),
        )
        self._fill(filler := Filler(case), cells)
        return filler

    def _extend(self, filler: Filler, row: _Row, cells: list[str]) -> None:
        filler.case.last = self._grid.start + row.number
        filler.selector = self._grid.selector(filler.case.last)
        self._fill(filler, cells)

    def _fill(self, filler: Filler, cells: list[str]) -> None:
        for at, role, name in self._details:
            if cells[at]:
                filler.add(role, name, cells[at])
        add_body(filler, self._header, cells)
