"""Where a sheet's header is, and which column holds what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...cases.spelling import folded
from ...vocabulary import Column

HEADER_ROWS = 20

_NAMES = {
    Column.TITLE: ("用例标题", "用例名称", "标题", "Title", "Test Description"),
    Column.STEPS: (
        "步骤",
        "测试步骤",
        "用例步骤",
        "步骤描述",
        "操作步骤",
        "Steps",
        "Steps (Step)",
        "Test Steps",
    ),
    Column.EXPECTED: (
        "预期",
        "预期结果",
        "预测结果",
        "期望结果",
        "Expected",
        "Expected Result",
        "Expected Results",
        "Steps (Expected Result)",
    ),
    Column.PRECONDITION: ("前置条件", "前提条件", "Preconditions", "Precondition"),
    Column.PATH: (
        "所属模块",
        "用例目录",
        "项目/模块",
        "模块",
        "测试功能",
        "Module",
        "Section",
        "Section Hierarchy",
        "Feature",
    ),
    Column.AUTOID: ("用例编号", "测试用例编号", "ID", "Number", "Test Case #", "Test Case ID"),
    Column.PRIORITY: ("优先级", "用例等级", "Priority"),
    Column.DATA: ("测试数据", "Test Data"),
    Column.TAGS: ("标签", "Tags"),
}
_TRAILING_BRACKET = re.compile(r"(?<=.)[(\[【][^()\[\]【】]*[)\]】]\W*$")
_OUTER_MARKS = re.compile(r"^[\W_]+|[\W_]+$")
_LONGEST_NAME = 200


def _bare(name: str) -> str:
    return name.replace("_", "").replace("-", "")


_KNOWN = {_bare(folded(name)): column for column, names in _NAMES.items() for name in names}


@dataclass(frozen=True, slots=True)
class Header:
    row: int
    columns: dict[Column, int]
    names: dict[int, str]
    """The folded name of each of those columns."""

    def is_repeated_by(self, cells: list[str]) -> bool:
        same = (at < len(cells) and folded(cells[at]) == name for at, name in self.names.items())
        return all(same)


def find_header(rows: list[list[str]], chosen: Mapping[Column, str]) -> Header | None:
    """The first of the top rows that names two fields. `chosen` names replace the known ones."""
    overrides = {folded(name): column for column, name in chosen.items()}
    for row, cells in enumerate(rows[:HEADER_ROWS]):
        rivals: dict[Column, list[tuple[bool, bool, int]]] = {}
        for at, cell in enumerate(cells):
            name = folded(cell[:_LONGEST_NAME])
            whole = overrides.get(name) or _KNOWN.get(_bare(name))
            if column := whole or _loosely(name):
                rivals.setdefault(column, []).append((name in overrides, bool(whole), at))
        if len(rivals) >= 2 and (Column.TITLE in rivals or Column.AUTOID in rivals):
            columns = {column: _best(found, rows[row + 1 :]) for column, found in rivals.items()}
            return Header(row, columns, {at: folded(cells[at]) for at in columns.values()})
    return None


def _loosely(name: str) -> Column | None:
    for shorter in (name, _TRAILING_BRACKET.sub("", name)):
        if column := _KNOWN.get(_bare(_OUTER_MARKS.sub("", shorter))):
            return column
    return None


def _best(rivals: list[tuple[bool, bool, int]], rows: list[list[str]]) -> int:
    """The chosen column; else the fullest of the whole names; else the fullest of the rest."""
    if len(rivals) == 1:
        return rivals[0][2]
    filled: dict[int, list[int]] = {at: [] for _, _, at in rivals}
    for cells in rows:
        for at, cell in enumerate(cells):
            if at in filled and (text := cell.strip()):
                filled[at].append(len(text))

    def rank(rival: tuple[bool, bool, int]) -> tuple[bool, bool, bool, int, int]:
        is_chosen, is_whole, at = rival
        return is_chosen, bool(filled[at]), is_whole, len(filled[at]), sum(filled[at])

    return max(rivals, key=rank)[2]
