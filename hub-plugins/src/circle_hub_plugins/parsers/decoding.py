"""Bytes to text."""

import re
from math import inf

from .formats import SUFFIXES
from .original import Original

_ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_LONE = re.compile(r"(?<![^\x00-\x7f])[^\x00-\x7f](?![^\x00-\x7f])")
_WINDOWS_PUNCTUATION = "€…‘’“”•–—™\xa0©«®°±·»"
"""The signs that have the same byte in the Windows code pages for Latin letters."""
_WINDOWS_TEXT = re.compile(rb"[\t\n\r -~%s]*" % _WINDOWS_PUNCTUATION.encode("cp1252"))


def text_of(original: Original) -> str:
    """The file's text, with no byte order mark and no NUL. Line ends are as they were."""
    try:
        text = original.data.decode()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 with no byte order mark may well be valid UTF-8.
        text = _guessed(original)
    text = text.removeprefix("\ufeff").replace("\0", "")
    if not text or text.isspace():
        raise original.failed("parse_empty")
    return text


def _guessed(original: Original) -> str:
    from charset_normalizer import from_bytes

    # Turn off the library's heuristics, which would read UTF-8 full of symbols as GB18030.
    matches = from_bytes(
        original.data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is not None and not (match.encoding == "gb18030" and _swallows_letters(str(match))):
        return str(match)
    # Excel saves an English CSV file so. Accented letters would depend on the unknown code page.
    if _WINDOWS_TEXT.fullmatch(original.data):
        return original.data.decode("cp1252")
    raise original.failed("parse_not_text", suffixes=SUFFIXES)


def _swallows_letters(text: str) -> bool:
    """Whether Western text was read as GB18030, which turns the `’s` of `user’s` into one 抯."""
    coded = (each.encode("gb18030") for each in _LONE.findall(text))
    joined = sum(len(each) == 2 and each[1:].isascii() for each in coded)
    return 2 * joined >= len(text) - len(text.encode("ascii", "ignore")) > 0


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
