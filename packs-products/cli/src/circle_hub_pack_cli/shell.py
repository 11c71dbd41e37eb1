"""A line of shell as the simple commands in it. Nothing is expanded, or run."""

import re
import shlex
from collections.abc import Iterator

_PROMPT = re.compile(r"(?:\[[^]]*\]|[\w@:~/.()-]*)[$#>%]\s+")
_PIECE = (
    r"""'[^']*+'|"(?:\\.|[^"\\])*+"|\$\([^()]*\)|<[^\W\d][\w .-]*(?<! )>|\\."""
    r"""|[^\s'"|;&<>\\]"""
)
_TOKEN = re.compile(
    rf"(?P<comment>#[^\n]*)|(?P<word>(?!\d>)(?:{_PIECE})++)"
    r"|(?P<redirection>[\d&]?(?:>>?|<{1,3})&?)|(?P<end>[|;&\n]+)|(?P<open>\S)",
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"<[^<>]+>|\$[{(\w]|\{\{|\.{3}|…|^\[.*|.*\]$")
_BEFORE_A_PROGRAM = re.compile(r"sudo|time|env|nohup|exec|\w+=.*", re.DOTALL)
UNREAD = "..."
"""The last word of a command whose quotation marks don't close."""


def is_placeholder(word: str) -> bool:
    return _PLACEHOLDER.search(word) is not None


def without_prompt(line: str) -> str:
    line = line.strip().strip("`").strip()
    prompt = _PROMPT.match(line)
    return line[prompt.end() :] if prompt else line


def simple_commands(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    is_redirected = False
    for token in _TOKEN.finditer(without_prompt(line).replace("\\\n", " ")):
        if token["open"]:
            words.append(UNREAD)
            break
        if token["end"] and words:
            yield words
            words = []
        elif token["word"] and not is_redirected:
            is_prefix = not words and _BEFORE_A_PROGRAM.fullmatch(token[0])
            words += [] if is_prefix else [_unquoted(token[0])]
        is_redirected = bool(token["redirection"])
    if words:
        yield words


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:  # A lone quotation mark inside `$(...)`.
        return word
