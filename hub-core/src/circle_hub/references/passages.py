"""Cutting documents into the passages that search finds, and text into terms."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from circle_hub_contracts import Prose

from .browsing import title_of
from .places import Place
from .scripts import CJK

_PASSAGE = 700
_LONGEST_TERM = 40
_IS_CJK = re.compile(f"[{CJK}]")
_RUNS = re.compile(rf"((?:(?=\w)[{CJK}])+)|([^\W_{CJK}]+)")


@dataclass(frozen=True, slots=True)
class Searchable:
    place: Place
    title: str
    heading: str
    """The title, on the passage that opens a section."""
    text: str


def words(text: str) -> list[str]:
    """Split into words and runs of CJK characters, normalized for width and letter case."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return [run or word[:_LONGEST_TERM] for run, word in _RUNS.findall(folded)]


def terms(text: str, *, of_query: bool = False) -> list[str]:
    """The search terms. Chinese has no word breaks, so it is split into bigrams and characters."""
    found: list[str] = []
    for word in words(text):
        if len(word) == 1 or not _IS_CJK.match(word):
            found.append(word)
            continue
        found += (word[at : at + 2] for at in range(len(word) - 1))
        if not of_query:
            found += word
    return found


def passages(whole: Place) -> Iterator[Searchable]:
    for place in whole.leaves():
        document = place.document
        if document.prose:
            yield from _of_prose(place, document.prose)
            continue
        flat = place.content.flat
        for position in dict.fromkeys(flat.positions):
            texts = [flat.units[unit] for unit in flat.units_in(position, position)]
            title = title_of(texts[0])
            yield Searchable(place.between(position, position), title, "", "\n".join(texts))


def _of_prose(place: Place, prose: Prose) -> Iterator[Searchable]:
    headings = dict(zip(prose.sections.lines, prose.sections.texts, strict=True))
    title, first, size = place.document.title, 1, 0
    for number, line in enumerate(prose.lines, 1):
        title = title_of(headings.get(number, title))
        size += len(line) + 1
        ends_here = size >= 2 * _PASSAGE or (size >= _PASSAGE and not line.strip())
        if ends_here or number + 1 in headings or number == len(prose.lines):
            text = "\n".join(prose.lines[first - 1 : number])
            if text.strip():
                yield Searchable(place.between(first, number), title, headings.get(first, ""), text)
            first, size = number + 1, 0
