"""The numbers and bullets that Word puts before list items and headings."""

import re
from dataclasses import dataclass

from ..elements import Element
from .styles import Styles, number_of, style_of, value_of

_LEVELS = 9
_LONGEST_LABEL = 100
_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L")),
    *((40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_SERIES = {
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
}


@dataclass(frozen=True, slots=True)
class _Level:
    start: int
    form: str
    pattern: str
    """Such as `%1.%2`, where `%1` is the number of the first level."""
    style: str
    restarts_after: int | None
    """The deepest level, from 1, whose items make this one start again; `None` for all above."""
    is_all_decimal: bool

    @classmethod
    def of(cls, level: Element) -> "_Level":
        return cls(
            number_of(level.find("{*}start")) or 0,
            value_of(next(level.iter("{*}numFmt"), None)),
            value_of(level.find("{*}lvlText"))[:_LONGEST_LABEL],
            value_of(level.find("{*}pStyle")),
            number_of(level.find("{*}lvlRestart")),
            level.find("{*}isLgl") is not None,
        )


@dataclass(frozen=True, slots=True)
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]
    """The counters. Lists with the same definition share them, and so continue each other."""
    restarts: dict[int, int]
    """By level, the number at which the list restarts. An entry is removed once it is used."""


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = {} if root is None else _lists(root)

    def next_label(self, paragraph: Element) -> str:
        """The paragraph's number or bullet with its indent, if any. Call it in document order."""
        if not self._lists:
            return ""
        found = self._lists.get(value_of(self._property(paragraph, "numId")))
        if found is None:
            return ""
        depth = number_of(self._property(paragraph, "ilvl"))
        if depth is None:
            style = style_of(paragraph)
            depth = next((at for at, each in found.levels.items() if each.style == style != ""), 0)
        if (level := found.levels.get(depth)) is None:
            return ""
        _count(found, depth)

        def number(mark: re.Match[str]) -> str:
            at = int(mark[1]) - 1
            other = found.levels.get(at, level)
            form = "decimal" if level.is_all_decimal else other.form
            return _written(found.counts.get(at, other.start), form)

        label = "-" if level.form == "bullet" else re.sub("%([1-9])", number, level.pattern)
        return f"{'  ' * depth}{label.strip()} " if label.strip() else ""

    def _property(self, paragraph: Element, name: str) -> Element | None:
        return self._styles.of_paragraph(paragraph, f"{{*}}pPr/{{*}}numPr/{{*}}{name}")


def _count(found: _List, depth: int) -> None:
    counts = found.counts
    for at, level in found.levels.items():
        if at < depth:
            counts.setdefault(at, found.restarts.pop(at, level.start))
        elif at == depth:
            counts[at] = found.restarts.pop(at, counts.get(at, level.start - 1) + 1)
        elif level.restarts_after is None or depth < level.restarts_after:
            counts.pop(at, None)


def _levels(element: Element) -> dict[int, _Level]:
    found = ((number_of(each, "ilvl") or 0, each) for each in element.iter("{*}lvl"))
    return {depth: _Level.of(each) for depth, each in found if depth < _LEVELS}


def _lists(root: Element) -> dict[str, _List]:
    elements = {value_of(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
    defined = {key: _List(_levels(each), {}, {}) for key, each in elements.items()}
    by_style = {value_of(each.find("{*}styleLink")): defined[key] for key, each in elements.items()}
    for key, each in elements.items():
        if style := value_of(each.find("{*}numStyleLink")):
            defined[key] = by_style.get(style, defined[key])
    lists = {}
    for each in root.iterfind("{*}num"):
        if definition := defined.get(value_of(each.find("{*}abstractNumId"))):
            restarts = {
                number_of(override, "ilvl") or 0: start
                for override in each.iterfind("{*}lvlOverride")
                if (start := number_of(override.find("{*}startOverride"))) is not None
            }
            levels = definition.levels | _levels(each)
            lists[value_of(each, "numId")] = _List(levels, definition.counts, restarts)
    return lists


def _written(number: int, form: str) -> str:
    if form in ("none", "bullet"):
        return ""
    if 0 < number <= len(_SERIES.get(form, "")):
        return _SERIES[form][number - 1]
    if form.endswith("Letter") and 0 < number < 800:
        text = chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for worth, letters in _ROMAN:
            times, number = divmod(number, worth)
            text += letters * times
    elif "Counting" in form and 0 < number < 100:
        digits, (tens, ones) = ("", *"一二三四五六七八九"), divmod(number, 10)
        text = (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]
    else:
        text = f"{number:0{2 if form == 'decimalZero' else 1}}"
    return text.lower() if form.startswith("lower") else text
