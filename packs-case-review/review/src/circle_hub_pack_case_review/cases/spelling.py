"""Normalising texts, so that meaningless differences are ignored."""

import re
import unicodedata

_LIST_NUMBER = (
    r"(?P<open>[^\S\n]*[(（]?)(?P<number>\d{1,3})(?P<close>(?:[.．](?!\d)|[、)）])[^\S\n]*)"
)
LIST_NUMBER = re.compile(f"^{_LIST_NUMBER}", re.MULTILINE)
_NUMBERED_LINE = re.compile(f"\n{_LIST_NUMBER}")  # Far quicker to search for than `^`.
# It begins with the space itself, so that the search skips all other characters.
_IDLE_SPACE = re.compile(r" (?:(?<![A-Za-z0-9] )|(?![A-Za-z0-9]))")
_DECORATION = " *_-•.。!！;；,，()（）[]【】<>"
_TAG_SEPARATOR = re.compile(r"[,，;；、\n]")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def narrow(text: str) -> str:
    """Convert full-width characters, so `ＴＣ－１２` becomes `TC-12`. The length stays the same."""
    return text if text.isascii() else text.translate(_NARROW)


def spaceless(text: str) -> str:
    """Remove white space, except one space between Latin words: `1 23` is not `12 3`."""
    return _IDLE_SPACE.sub("", " ".join(text.split()))


def unnumbered(text: str) -> str:
    return _NUMBERED_LINE.sub("\n", f"\n{text}")[1:]


def plain(text: str) -> str:
    return spaceless(unnumbered(text))


def bare(text: str) -> str:
    """One line, without its list mark, Markdown emphasis, brackets and closing punctuation."""
    return " ".join(unnumbered(text.replace("\\", "")).split()).strip(_DECORATION)


def folded(text: str) -> str:
    """A key that ignores letter case, character width and white space."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def listed_tags(text: str) -> list[str]:
    return [tag for each in _TAG_SEPARATOR.split(text) if (tag := each.strip())]
