"""Whether one word fits one typed value."""

import ipaddress
import re
from collections.abc import Callable

from circle_hub_contracts import CommandReason, LineSyntax, Value, ValueType

Test = Callable[[str], CommandReason | None]
"""Returns `None` if the word fits, or else why it does not or can't be checked."""

DOUBTS = (CommandReason.TYPE_NOT_UNDERSTOOD, CommandReason.ABBREVIATION)

_INTEGER = re.compile(r"[+-]?[0-9]{1,4000}")
_NUMBER = re.compile(
    r"[+-]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf(inity)?|0x[0-9a-f.]+(p[+-]?[0-9]+)?)",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"[0-9]{1,3}(\.[0-9]{1,3}){3}")
_LONGEST_PREFIX = 128


def test_for(value: Value, syntax: LineSyntax) -> Test | None:
    """`None` for a value that takes any word."""
    if value.type is ValueType.NOT_UNDERSTOOD:
        return lambda _: CommandReason.TYPE_NOT_UNDERSTOOD
    if value.choices:
        return _choice_test(value.choices, syntax)
    tests = [test for make in (_type_test, _length_test, _pattern_test) if (test := make(value))]
    if len(tests) < 2:
        return tests[0] if tests else None
    return lambda word: next((fault for test in tests if (fault := test(word))), None)


def count_in(word: str) -> int | None:
    return int(word) if _INTEGER.fullmatch(word) else None


def _choice_test(choices: tuple[str, ...], syntax: LineSyntax) -> Test:
    allowed = frozenset(each if syntax.case_counts else each.lower() for each in choices)

    def test(word: str) -> CommandReason | None:
        word = word if syntax.case_counts else word.lower()
        if word in allowed:
            return None
        if syntax.abbreviations and word and any(each.startswith(word) for each in allowed):
            return CommandReason.ABBREVIATION
        return CommandReason.BAD_VALUE

    return test


def _type_test(value: Value) -> Test | None:
    lowest = float("-inf") if value.lowest is None else value.lowest
    highest = float("inf") if value.highest is None else value.highest

    def integer(word: str) -> CommandReason | None:
        if not _INTEGER.fullmatch(word):
            return CommandReason.BAD_VALUE
        return None if lowest <= int(word) <= highest else CommandReason.OUT_OF_RANGE

    def number(word: str) -> CommandReason | None:
        if not _NUMBER.fullmatch(word):
            return CommandReason.BAD_VALUE
        fits = "x" in word.lower() or lowest <= float(word) <= highest
        return None if fits else CommandReason.OUT_OF_RANGE

    if value.type in _ADDRESSES:
        fits = _ADDRESSES[value.type]
        return lambda word: None if fits(word) else CommandReason.BAD_VALUE
    return {ValueType.INTEGER: integer, ValueType.NUMBER: number}.get(value.type)


def _length_test(value: Value) -> Test | None:
    if (longest := value.longest) is None:
        return None
    return lambda word: None if len(word) <= longest else CommandReason.OUT_OF_RANGE


def _pattern_test(value: Value) -> Test | None:
    if (validator := value.pattern_validator()) is None:
        return None
    return lambda word: None if validator.isinstance_python(word) else CommandReason.BAD_VALUE


def _is_ipv4(word: str) -> bool:
    # `ipaddress` refuses leading zeros, which many products take.
    return bool(_DOTTED.fullmatch(word)) and all(int(part) < 256 for part in word.split("."))


def _is_ip(word: str) -> bool:
    try:
        return _is_ipv4(word) or bool(ipaddress.IPv6Address(word))
    except ValueError:
        return False


def _is_netmask(word: str) -> bool:
    length = count_in(word.removeprefix("/"))
    return _is_ip(word) if length is None else 0 <= length <= _LONGEST_PREFIX


_ADDRESSES = {
    ValueType.IP_ADDRESS: _is_ip,
    ValueType.IPV4_ADDRESS: _is_ipv4,
    ValueType.NETMASK: _is_netmask,
}
