"""Numbered lists inside one cell."""

import re
from typing import NamedTuple

from ...cases.spelling import LIST_NUMBER


class Entry(NamedTuple):
    number: int | None
    text: str


def split_list(cell: str) -> list[Entry]:
    """Split at the lines where the number rises. A list that starts again stays in its entry."""
    outer: list[re.Match[str]] = []
    inner: re.Match[str] | None = None
    for mark in LIST_NUMBER.finditer(cell):
        if not outer:
            outer.append(mark)
        elif _number(mark) > _number(outer[-1]) and not _continues(inner, mark, outer[-1]):
            outer.append(mark)
            inner = None
        else:
            inner = mark
    ends = [*(mark.start() for mark in outer), len(cell)]
    lead = cell[: ends[0]].strip()
    return ([Entry(None, lead)] if lead else []) + [
        Entry(_number(mark), cell[mark.end() : end].strip())
        for mark, end in zip(outer, ends[1:], strict=True)
    ]


def _continues(inner: re.Match[str] | None, mark: re.Match[str], outer: re.Match[str]) -> bool:
    """Where both lists could go on, the way in which the number is written decides."""
    if inner is None or _number(mark) != _number(inner) + 1:
        return False
    return _style(mark) != _style(outer) or _style(inner) == _style(outer)


def _number(mark: re.Match[str]) -> int:
    return int(mark["number"])


def _style(mark: re.Match[str]) -> tuple[str, str]:
    return mark["open"], mark["close"]
