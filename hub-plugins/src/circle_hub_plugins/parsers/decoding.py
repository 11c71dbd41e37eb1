"""Bytes to text."""

from math import inf

from .formats import SUFFIXES
from .original import Original

_ENCODINGS = ["utf_8", "utf_16", "gb18030"]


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
    if match is None:
        raise original.failed("parse_not_text", suffixes=SUFFIXES)
    return str(match)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
