"""Numbered lists inside one cell."""

import re
import unicodedata
from typing import NamedTuple

_NUMBER = re.compile(
    r"^(?P<open>[^\S\n]*(?:[(（]|(?P<square>[\[【])|(?P<word>(?i:step) ?|步骤))?)"
    r"(?P<number>\d{1,3}|(?P<circled>[①-⑳]))"
    r"(?P<close>(?(square)[\]】]|(?:[.．](?!\d)|[、)）]|(?(word)(?:[:：]|$)|(?(circled)|(?!)))))"
    r"[^\S\n]*)",
    re.MULTILINE,
)
_RUN_ON = re.compile(
    r"(?<=[\s;；。])(?:(?P<plain>\d{1,2})(?:[.)] |[.．](?=[^\x00-\x7f])|[、）])"
    r"|[(（](?P<round>\d{1,2})[)）]|(?P<circled>[①-⑳]))|\[(?P<square>\d{1,2})\]"
)


class Entry(NamedTuple):
    number: int | None
    text: str


def split_list(cell: str) -> list[Entry]:
    """Split at the lines where the number rises. A list that starts again stays in its entry."""
    outer: list[re.Match[str]] = []
    inner: re.Match[str] | None = None
    if "\n" not in cell:
        if not (first := _NUMBER.match(cell)):
            return [Entry(None, text)] if (text := cell.strip()) else []
        cell = _one_a_line(cell, first)
    for mark in _NUMBER.finditer(cell):
        if not outer:
            outer.append(mark)
        elif mark["circled"] and not outer[-1]["circled"]:
            continue  # Below `1.`, circled numbers are the step's own points.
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


def _one_a_line(line: str, first: re.Match[str]) -> str:
    """`1. a 2. b` with a line break before each number that follows the one before it."""
    cuts, wanted = [0], _number(first) + 1
    kind = next((each for each in ("square", "circled") if first[each]), "plain")
    kinds = (kind, "round") if first["open"].endswith(("(", "（")) else (kind,)
    for mark in _RUN_ON.finditer(line, first.end()):
        if any(mark[each] and _value(mark[each]) == wanted for each in kinds):
            cuts.append(mark.start())
            wanted += 1
    return "\n".join(line[a:b] for a, b in zip(cuts, [*cuts[1:], len(line)], strict=True))


def _continues(inner: re.Match[str] | None, mark: re.Match[str], outer: re.Match[str]) -> bool:
    """Whether an item continues the inner list. If both lists fit, the number's style decides."""
    if inner is None or _number(mark) != _number(inner) + 1:
        return False
    return _style(mark) != _style(outer) or _style(inner) == _style(outer)


def _number(mark: re.Match[str]) -> int:
    return _value(mark["number"])


def _value(digits: str) -> int:
    return int(unicodedata.normalize("NFKC", digits))


def _style(mark: re.Match[str]) -> tuple[str, str]:
    return mark["open"], mark["close"]
