"""The product's commands in a case's step. Only code counts: text in backticks."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from .judging import Judge

_CODE = re.compile(r"```(?:\w*\n)?(?P<block>.*?)```|`(?P<span>[^`]+)`", re.DOTALL)
_PROMPT = re.compile(r"[\w@:~/.()-]*[#>$]\s*")


def commands_in(judge: Judge, text: str) -> Iterator[str]:
    for code in _CODE.finditer(text):
        for line in (code["block"] or code["span"] or "").replace("\\\n", " ").split("\n"):
            line = line.strip()
            if line and (judge.runs_a_program(line) or _has_a_synopsis(judge, line)):
                yield line


def _has_a_synopsis(judge: Judge, line: str) -> bool:
    """Backticks also hold values, and other programs' commands."""
    prompt = _PROMPT.match(line)
    words = line[prompt.end() if prompt else 0 :].lower().split()
    if len(words) < 2:
        return words in judge.synopses
    if words[0] in judge.first_words:
        return True
    meant = get_close_matches(words[0][:100], judge.first_words, 3, 0.75)
    return any(name[0] in meant and name[1:2] == words[1:2] for name in judge.synopses)
