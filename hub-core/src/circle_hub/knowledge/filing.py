"""The commands that code finds in a text. Where it would have to guess, it finds none."""

import re
from collections.abc import Iterator, Sequence

from .catalog import Catalog

_MARKED = re.compile(r"`([^`\n]+)`|\*\*([^*\n]+)\*\*")
_NUMBERING = re.compile(r"^[\d.\s]+")
_STARTS_AN_ARGUMENT = tuple("<[{(")
_WORDS_LOOKED_AT = 32


def commands_in(catalog: Catalog, title: str, lines: Sequence[str]) -> list[str]:
    """The commands that the heading names, or that begin a line, code span or bold text."""
    found = (_command(catalog, text, is_code) for text, is_code in _candidates(title, lines))
    return list(dict.fromkeys(name for name in found if name))


def _candidates(title: str, lines: Sequence[str]) -> Iterator[tuple[str, bool]]:
    yield _NUMBERING.sub("", title.replace("`", "").replace("*", "")), False
    in_fence = False
    for line in lines:
        if line.lstrip().startswith(("```", "~~~")):
            in_fence = not in_fence
            continue
        yield line, in_fence
        if not in_fence and ("`" in line or "**" in line):
            yield from ((code or bold, bool(code)) for code, bold in _MARKED.findall(line))


def _command(catalog: Catalog, text: str, is_code: bool) -> str | None:
    words = catalog.locate(text)[0].words if is_code else text.split(maxsplit=_WORDS_LOOKED_AT)
    name = catalog.paths.longest(words)
    if name is None or is_code or " " in name:
        return name
    # Outside code, a name of one word may be just a word: "Set the value to 1".
    return name if len(words) == 1 or words[1].startswith(_STARTS_AN_ARGUMENT) else None
