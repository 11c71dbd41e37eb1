"""A line as words, and which of them may not be meant literally."""

import re
from typing import NamedTuple

from circle_hub_contracts import LineSyntax

_MAY_HOLD_A_PLACEHOLDER = re.compile(r"[<＜《\[【{|/$…*?\\]|\.\.|[xX][xX.]|[aA]\.[bB]")
_PLACEHOLDER = re.compile(r"[<＜《][^\W\d][^>＞》]*$|[<＜][^<>]+[>＞]|^\.{3}|\.{3}$|…")
_PERHAPS_A_PLACEHOLDER = re.compile(
    r"^[\[【{《]|\||^[\w-]+(/[\w-]+)+$|^\$[{\w]|^[?]$|^\d+\.\.\d+$|\\"
    r"|(^|\.)x+(\.|$)(?<=..)|^a\.b\.c\.d",
    re.IGNORECASE,
)


class Line(NamedTuple):
    words: list[str]
    literal: int
    """How many words come before the first one that may be a placeholder."""
    is_schematic: bool = False
    """A word surely is one, or the line can't be split: it is not a line that anyone would run."""


class Splitter:
    def __init__(self, syntax: LineSyntax) -> None:
        separators, escape = re.escape(syntax.separators), re.escape(syntax.escape)
        quotes = re.escape(syntax.quotes)
        escaped = f"{escape}.|" if escape else ""
        stretches = [
            f"{quote}(?:{escaped}[^{quote}{escape}])*+{quote}"
            for quote in map(re.escape, syntax.quotes)
        ]
        self._quoted = re.compile("|".join(stretches) or "(?!)")
        self._word = re.compile(f"(?:{'|'.join([*stretches, f'[^{separators}]'])})+")
        self._plain_word = re.compile(f"[^{separators}]+")
        self._special = re.compile(f"[{quotes}\n\r]|{_MAY_HOLD_A_PLACEHOLDER.pattern}")
        self._quotes = syntax.quotes
        self._escape = re.compile(f"{escape}(.)" if escape else "(?!)()")

    def split(self, text: str) -> Line:
        if not self._special.search(text):
            words = self._plain_word.findall(text)
            return Line(words, len(words))
        first_line, *more_lines = re.split("[\n\r]", text)
        raw = self._word.findall(first_line)
        sure = [self._is_placeholder(word) for word in raw]
        doubtful = (
            index
            for index, word in enumerate(raw)
            if sure[index] or _PERHAPS_A_PLACEHOLDER.search(word) or _PLACEHOLDER.search(word)
        )
        literal = next(doubtful, len(raw))
        words = [self._quoted.sub(self._unquoted, word) for word in raw]
        if more_lines:
            return Line([*words, "..."], literal, is_schematic=True)
        return Line(words, literal, any(sure))

    def _is_placeholder(self, word: str) -> bool:
        bare = self._quoted.sub("_", word)
        return any(quote in bare for quote in self._quotes) or bool(_PLACEHOLDER.search(bare))

    def _unquoted(self, stretch: re.Match[str]) -> str:
        return self._escape.sub(r"\1", stretch[0][1:-1])
