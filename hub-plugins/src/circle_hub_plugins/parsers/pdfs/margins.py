"""Page headers, footers and page numbers, which interrupt a sentence at a page break."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from .pages import PdfLine, PdfPage

_MARGIN = 0.15
_MOST_LINES = 3
_SAME_LEVEL = 0.003
_NEAR = 2
"""Left and right pages may differ, so look for a repeated line within this many pages."""
_NUMBER = re.compile(r"[0-9]{1,6}|^[ivxlc]+\b|\b[ivxlc]+$")


def running_lines(pages: list[PdfPage]) -> set[tuple[int, int]]:
    """The (page, line) indexes of the margin lines that nearby pages repeat.

    A repeat is at the same height and has the same text, except for a number that grows with the
    page.
    """
    alike: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for at in _outermost(page.lines):
            for key in _keys(page.lines[at].text, number):
                alike[key].append((number, at))
    running = set()
    for places in alike.values():
        for (number, at), (later, later_at) in pairwise(places):
            apart = abs(pages[number].lines[at].level - pages[later].lines[later_at].level)
            if 0 < later - number <= _NEAR and apart < _SAME_LEVEL:
                running |= {(number, at), (later, later_at)}
    return running


def _outermost(lines: list[PdfLine]) -> list[int]:
    upwards = sorted(range(len(lines)), key=lambda at: lines[at].level)
    foot = [at for at in upwards[:_MOST_LINES] if lines[at].level < _MARGIN]
    return foot + [at for at in upwards[-_MOST_LINES:] if lines[at].level > 1 - _MARGIN]


def _keys(text: str, page: int) -> Iterator[tuple[str, int]]:
    yield text, 0
    for found in list(_NUMBER.finditer(text))[-8:]:
        rest = f"{text[: found.start()]}\0{text[found.end() :]}"
        if not found[0].isdigit():
            yield rest, 0
            continue
        yield rest, int(found[0]) - page
        if found.start() == 0 or found.end() == len(text):
            # A page number beside the name of the chapter, which changes.
            yield "\0", int(found[0]) - page
