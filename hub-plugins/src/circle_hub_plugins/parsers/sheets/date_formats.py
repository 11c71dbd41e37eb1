"""What a spreadsheet shows for a day count under a format of dates and times."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

_FIELD = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|\[(?:h+|m+|s+)\]")
_HALVES = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_CHINESE = re.compile(r"\[\$[^-]*-(?:[0-9a-f]*[048c]04|zh[\w-]*)\]")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CHINESE_NUMBERS = (*"一二三四五六七八九十", "十一", "十二")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400
_LAST_DAY = 2_957_000


def is_date(tokens: Sequence[str]) -> bool:
    return any(_FIELD.fullmatch(token.lower()) for token in tokens)


def shown_date(
    days: float, tokens: Sequence[str], literal: Callable[[str], str], from_1904: bool
) -> str | None:
    """`None` for a number that is no date."""
    codes = [token.lower() for token in tokens]
    is_duration = any(code[0] == "[" and _FIELD.fullmatch(code) for code in codes)
    if abs(days) > _LAST_DAY or (days < 0 and not is_duration):
        return None
    decimals = min(codes.count("0"), 3) if "." in codes else 0
    ticks = round(abs(days) * _DAY * 10**decimals)
    seconds, rest = divmod(ticks, 10**decimals)
    day = _day(seconds // _DAY, from_1904)
    fraction = iter(f"{rest:0{decimals}}")
    chinese = any(map(_CHINESE.fullmatch, codes))
    in_halves = any(code in _HALVES for code in codes)
    minutes = _minute_fields(codes)
    pieces = ["-" if days < 0 else ""]
    for at, code in enumerate(codes):
        if code in _HALVES:
            pieces.append(_HALVES["上午/下午" if chinese else code][seconds % _DAY >= _DAY // 2])
        elif code == "0":
            pieces.append(next(fraction, "0"))
        elif not _FIELD.fullmatch(code):
            pieces.append(literal(tokens[at]))
        elif code[0] == "[":
            pieces.append(f"{seconds // _SECONDS[code[1]]:0{len(code) - 2}}")
        elif code[0] in "hs" or at in minutes:
            count = seconds // _SECONDS[code[0]] % (24 if code[0] == "h" else 60)
            count = (count % 12 or 12) if in_halves and code[0] == "h" else count
            pieces.append(f"{count:0{min(len(code), 2)}}")
        else:
            pieces.append(_of_day(day, code, chinese))
    return "".join(pieces).strip()


def _day(number: int, from_1904: bool) -> date:
    if from_1904:
        return date(1904, 1, 1) + timedelta(number)
    # Excel counts a 29 February 1900.
    return date(1899, 12, 30) + timedelta(number + (number < 60))


def _minute_fields(codes: list[str]) -> set[int]:
    """`m` is minutes after hours or before seconds, and else the month."""
    fields = [at for at, code in enumerate(codes) if _FIELD.fullmatch(code)]
    kinds = ["", *(codes[at].lstrip("[")[0] for at in fields), ""]
    return {
        at
        for order, at in enumerate(fields)
        if codes[at] in ("m", "mm") and (kinds[order] == "h" or kinds[order + 2] == "s")
    }


def _of_day(day: date, code: str, chinese: bool) -> str:
    kind, size = code[0], len(code)
    if kind == "y":
        return str(day.year)[0 if size > 2 else 2 :]
    if size <= 2:
        return f"{day.month if kind == 'm' else day.day:0{size}}"
    if kind == "m":
        name = f"{_CHINESE_NUMBERS[day.month - 1]}月" if chinese else _MONTHS[day.month - 1]
        return name[: {3: 3, 5: 1}.get(size)]
    if kind == "a" or chinese:
        lead = "星期" if size > 3 else "周" if kind == "d" else ""
        return lead + "一二三四五六日"[day.weekday()]
    return _WEEKDAYS[day.weekday()][: 3 if size == 3 else None]
