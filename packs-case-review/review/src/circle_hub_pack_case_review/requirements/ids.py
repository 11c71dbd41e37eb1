"""The ids of requirements, in the ways that people type them."""

import re
from collections.abc import Iterable, Iterator

from ..cases.spelling import narrow

_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-") | {0xA0: " ", 0x3000: " "}
_DIGITS = r"\d{1,12}(?:[._-]\d{1,9}){0,8}"
_PREFIX = (
    r"(?:[A-Za-z][A-Za-z0-9]{0,19}[-_.]){1,5}[A-Za-z]{0,8}|[A-Za-z]{1,12}"
    r"|(?i:REQ|N?FR|US|SRS?) |需求[-_ ]?"
)
_END = r"(?![A-Za-z0-9]|[._-]\d)"
ID = rf"(?<![A-Za-z0-9])(?:{_PREFIX}){_DIGITS}[a-z]?{_END}"
NUMBER = rf"(?<![A-Za-z0-9.]){_DIGITS}{_END}"

_ANY = re.compile(
    rf"(?P<id>{ID}|(?:^|(?<=#)|(?<=§)){NUMBER})"
    rf"(?: ?(?:~|\.\.|to|至|到) ?(?P<last>{ID}|{NUMBER}))?"
)
_ADDRESS = re.compile(r"https?://\S*/(?=[^\s/])")
_PART = re.compile(r"\d{1,30}|[^\W\d_]+")
_LAST_NUMBER = re.compile(r"(.*?)(\d{1,12})")
_NOTHING = {"", "n a", "na", "none", "no", "null", "tbd", "无", "暂无", "不涉及", "待定"}
_LONGEST_RANGE = 200
_LONGEST_NAME = 100


def typed(text: str) -> str:
    """Undo the changes that a Chinese keyboard, a word processor or Markdown makes to an id."""
    return narrow(text).translate(_DASHES).replace("\\", "").strip()


def key_of(name: str) -> str:
    """A key that is the same for `REQ-001`, `req_1` and `REQ1`. `1.10` is not `1.1`."""
    parts = _PART.findall(typed(name).casefold())
    return " ".join(str(int(each)) if each.isdecimal() else each for each in parts)


def family_of(key: str) -> str:
    """The key's first word, such as `req`. Empty for a bare number."""
    first = key.partition(" ")[0]
    return "" if first.isdecimal() else first


def says_nothing(text: str) -> bool:
    return key_of(text) in _NOTHING


def mentions(text: str) -> list[str]:
    """The ids in one of a case's requirements, such as `REQ-1: Sign in`, a link or a range."""
    plain = _ADDRESS.sub(" #", typed(text))
    return [each for found in _ANY.finditer(plain) for each in _spanned(found["id"], found["last"])]


def named_by(texts: Iterable[str]) -> dict[str, str]:
    """One case's requirements, by key. If none of them has an id, their texts are used instead."""
    said = [text for text in texts if not says_nothing(text)]
    ids = [each for text in said for each in mentions(text)]
    return {key_of(each): each[:_LONGEST_NAME] for each in ids or said}


def _spanned(first: str, last: str | None) -> Iterator[str]:
    yield first
    start, end = _LAST_NUMBER.fullmatch(first), _LAST_NUMBER.fullmatch(last or "")
    is_range = start and end and key_of(end[1]) in ("", key_of(start[1]))
    if start and end and is_range and 0 < int(end[2]) - int(start[2]) <= _LONGEST_RANGE:
        for number in range(int(start[2]) + 1, int(end[2]) + 1):
            yield f"{start[1]}{number:0{len(start[2])}}"
    elif last and not last.isdecimal():
        yield last
