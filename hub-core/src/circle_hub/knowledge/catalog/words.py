"""A line as words, and which of them may not be meant literally."""

import re
from typing import NamedTuple

from circle_hub_contracts import LineSyntax

_PLACEHOLDER = re.compile(r"[<＜《][^\W\d][^>＞》]*$|[<＜][^<>]+[>＞]|^\.{3}|\.{3}$|…")
_PERHAPS_A_PLACEHOLDER = re.compile(
    r"""^《 | \| | ^[\w-]+(/[\w-]+)+$ | ^\$[{\w] | ^[?]$ | ^\d+\.\.\d+$
    | \\ | ^x{3,}$ | \.x+(\.|$) | ^a\.b\.c\.d""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENS, _CLOSES = tuple("[【{"), tuple("]】}")
# Most lines hold none of these, and need none of the patterns above.
_TELLING_CHARACTER = re.compile(r"[<＜《\]】}|/$…?\\\n\r]")
_TELLING_TEXT = re.compile(r"\.[.xb]|xxx")


class Line(NamedTuple):
    words: list[str]
    literal: int
    """How many words come before the first one that may be a placeholder."""
    is_schematic: bool = False
    """The line has a definite placeholder or can't be split, so it is not meant to be run."""


class Splitter:
    def __init__(self, syntax: LineSyntax) -> None:
        separators, escape = re.escape(syntax.separators), re.escape(syntax.escape)
        escaped = f"{escape}.|" if escape else ""
        stretches = [
            f"{quote}(?:{escaped}[^{quote}{escape}])*+{quote}"
            for quote in map(re.escape, syntax.quotes)
        ]
        self._quoted = re.compile("|".join(stretches) or "(?!)")
        self._word = re.compile(f"(?:{'|'.join([*stretches, f'[^{separators}]'])})+")
        self._unquoted_word = re.compile(f"[^{separators}]+")
        self._quote = re.compile(f"[{re.escape(syntax.quotes)}]" if syntax.quotes else "(?!)")
        self._escape = re.compile(f"{escape}(.)" if escape else "(?!)()")

    def split(self, text: str) -> Line:
        is_plain = not (_TELLING_CHARACTER.search(text) or _TELLING_TEXT.search(text.lower()))
        if is_plain and not self._quote.search(text):
            words = self._unquoted_word.findall(text)
            return Line(words, len(words))
        first_line, *more_lines = text.replace("\r", "\n").split("\n")
        raw = self._word.findall(first_line)
        words = [self._quoted.sub(self._unquoted, word) for word in raw]
        if is_plain and not self._quote.search(self._quoted.sub("", text)):
            return Line(words, len(words))
        sure = [self._is_placeholder(word) for word in raw]
        literal = _first_doubtful(raw, sure)
        if more_lines:
            return Line([*words, "..."], literal, is_schematic=True)
        return Line(words, literal, any(sure))

    def _is_placeholder(self, word: str) -> bool:
        bare = self._quoted.sub("_", word)
        return bool(self._quote.search(bare) or _PLACEHOLDER.search(bare))

    def _unquoted(self, stretch: re.Match[str]) -> str:
        inside = stretch[0][1:-1]
        return self._escape.sub(r"\1", inside) if self._escape.search(inside) else inside


def _first_doubtful(words: list[str], sure: list[bool]) -> int:
    last_closing = max((at for at, word in enumerate(words) if word.endswith(_CLOSES)), default=-1)
    for at, word in enumerate(words):
        is_bracketed = at <= last_closing and word.startswith(_OPENS)
        is_like_one = _PERHAPS_A_PLACEHOLDER.search(word) or _PLACEHOLDER.search(word)
        if sure[at] or is_bracketed or is_like_one:
            return at
    return len(words)
