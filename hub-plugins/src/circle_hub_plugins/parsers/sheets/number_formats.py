"""What a spreadsheet shows for a value under a number format (ECMA-376 part 1, 18.8.31)."""

import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from math import isfinite

from .date_formats import is_date, shown_date

LONGEST_FORMAT = 255
"""Excel's own limit."""
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|g/通用格式|am/pm|a/p|上午/下午|e[+-]|a{3,4}'
    r"|y+|m+|d+|h+|s+|.",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_PLACES = ("0", "#", "?")
_GENERAL = ("general", "g/通用格式", "@")
_PADDING = {"0": "0", "#": "", "?": " "}
_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)


@dataclass(frozen=True, slots=True)
class _Section:
    """One of a format's parts between semicolons."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_date: bool

    def takes(self, value: float) -> bool:
        return not self.condition or bool(_COMPARISONS[self.condition[0]](value, self.condition[1]))


def general(value: float) -> str:
    return f"{value:.15g}".upper()


@lru_cache(maxsize=4096)
def shown_number(value: float, code: str, from_1904: bool = False) -> str:
    """The number as the spreadsheet shows it, without the padding that only aligns a column."""
    if code and not code.strip("0") and len(code) <= LONGEST_FORMAT and _is_count(value):
        # A fast path for zero-padded ids, whose values never repeat.
        return general(value).zfill(len(code))
    sections = [each for each in _sections(code)[:3] if "@" not in each.tokens]
    if not sections or not isfinite(value):
        return general(value)
    section, signed = _section_for(value, sections)
    if section.is_date:
        return shown_date(value, section.tokens, _literal, from_1904) or general(value)
    text = " ".join(_number(Decimal(general(abs(value))), list(section.tokens)).split())
    return f"-{text}" if signed and value < 0 and re.search("[1-9]", text) else text


def _is_count(value: float) -> bool:
    return 0 < value < 1e15 and value % 1 == 0


def shown_text(text: str, code: str) -> str:
    tokens = _sections(code)[-1].tokens
    if tokens.count("@") != 1:
        return text
    at = tokens.index("@")
    return _literals(tokens[:at]).lstrip() + text + _literals(tokens[at + 1 :]).rstrip()


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code if 0 < len(code) <= LONGEST_FORMAT else "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = []
    for tokens in parts:
        found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        condition = (found[1], float(found[2])) if found else None
        sections.append(_Section(tuple(tokens), condition, is_date(tokens)))
    return sections


def _section_for(value: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """The section for a value, and whether to add a minus. A negative section writes its own."""
    if any(each.condition for each in sections):
        section = next((each for each in sections if each.takes(value)), _sections("General")[0])
        sign, bound = section.condition or ("", 0)
        return section, not (sign in ("<", "<=") and bound <= 0)
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token.startswith('"'):
        return token.strip('"')
    if len(token) == 1:
        return token
    return {"\\": token[1], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _literals(tokens: list[str] | tuple[str, ...]) -> str:
    return "".join(map(_literal, tokens))


def _number(value: Decimal, tokens: list[str]) -> str:
    lowered = [token.lower() for token in tokens]
    if any(token in _GENERAL for token in lowered):
        plain = general(float(value))
        return "".join(plain if each.lower() in _GENERAL else _literal(each) for each in tokens)
    if not any(token in _PLACES for token in tokens):
        return _literals(tokens)
    value = value.scaleb(2 * tokens.count("%"))
    for at, token in enumerate(lowered):
        if token in ("e+", "e-"):
            return _scientific(value, tokens[:at], tokens[at], tokens[at + 1 :])
        if token == "/" and at and tokens[at - 1] in _PLACES:
            below = re.match(r"[1-9][0-9]*|[0#?]+", "".join(tokens[at + 1 :]))
            if below:
                return _fraction(value, tokens[:at], below[0], tokens[at + 1 + below.end() :])
    return _decimal(value, tokens)


def _around_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _count_places(tokens: list[str]) -> int:
    return sum(token in _PLACES for token in tokens)


def _rounded(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_EXACT)


def _decimal(value: Decimal, tokens: list[str]) -> str:
    kept: list[str] = []
    grouped = False
    for at, token in enumerate(tokens):
        if token != "," or not kept or kept[-1] not in _PLACES:
            kept.append(token)
        elif next((each for each in tokens[at:] if each != ","), "") in _PLACES:
            grouped = True
        else:  # A comma after the last digit divides the value by a thousand.
            value = value.scaleb(-3)
    before, after = _around_point(kept)
    whole, _, decimals = f"{_rounded(value, _count_places(after)):f}".partition(".")
    digits = iter(decimals.rstrip("0"))
    rest = "".join(
        next(digits, _PADDING[token]) if token in _PLACES else _literal(token) for token in after
    )
    point = "." if "." in kept and (decimals.strip("0") or "0" in after or not decimals) else ""
    return _integer(whole.lstrip("0"), before, grouped) + point + rest


def _integer(digits: str, tokens: list[str], grouped: bool = False) -> str:
    """Digits fill the places from the right, and the first place takes all that are left."""
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    pieces = [_literal(token) for token in tokens]
    if not places:
        return "".join(pieces) + digits
    written = 0
    for at in reversed(places):
        taken = digits if at == places[0] else digits[-1:]
        digits, pieces[at] = digits[: len(digits) - len(taken)], ""
        for digit in reversed(taken or _PADDING[tokens[at]]):
            comma = "," if grouped and written and written % 3 == 0 and digit != " " else ""
            pieces[at] = digit + comma + pieces[at]
            written += 1
    return "".join(pieces)


def _scientific(value: Decimal, mantissa: list[str], mark: str, exponent: list[str]) -> str:
    step, decimals = map(_count_places, _around_point(mantissa))
    step = max(step, 1)
    power = value.adjusted() // step * step if value else 0
    if _rounded(value.scaleb(-power), decimals) >= 10**step:
        power += step
    sign = "-" if power < 0 else mark[1].strip("-")
    digits = _integer(str(abs(power)), exponent)
    return f"{_decimal(value.scaleb(-power), mantissa)}{mark[0]}{sign}{digits}"


def _fraction(value: Decimal, before: list[str], below: str, after: list[str]) -> str:
    while before and before[-1] in _PLACES:
        before = before[:-1]
    if below[0] in _PLACES:
        nearest = Fraction(value).limit_denominator(10 ** len(below) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    else:
        numerator, denominator = int(_rounded(value * int(below), 0)), int(below)
    if not _count_places(before):
        return f"{_literals(before)}{numerator}/{denominator}{_literals(after)}"
    whole, numerator = divmod(numerator, denominator)
    part = f"{numerator}/{denominator}" if numerator else ""
    places = [token for token in before if token != ","]
    digits = "" if part and not whole else str(whole)
    return _integer(digits, places, "," in before) + part + _literals(after)
