"""A text and its headings as a `Prose`."""

from collections.abc import Iterable
from typing import NamedTuple

from circle_hub_contracts import Document, Outline, Prose

from .growing import GrowingOutline
from .original import Original


class Heading(NamedTuple):
    line: int
    """The heading's line, counted from 1."""
    level: int
    text: str


def text_document(
    original: Original, text: str, headings: Iterable[Heading], outline: Outline | None = None
) -> Document:
    """Each section runs to the next heading of its own level or a higher one."""
    tree = GrowingOutline(original.limits)
    last_line = text.removesuffix("\n").count("\n") + 1
    original.check_piece_count(last_line)
    unclosed: list[tuple[int, int]] = []
    for heading in headings:
        while unclosed and unclosed[-1][0] >= heading.level:
            tree.last_lines[unclosed.pop()[1]] = heading.line - 1
        unclosed.append(
            (heading.level, tree.add(unclosed[-1][1] if unclosed else -1, heading.text))
        )
        tree.lines.append(heading.line)
        tree.last_lines.append(last_line)
    return Document(
        media_type=original.media_type,
        title=tree.texts[0] if tree.texts else "",
        prose=Prose(text=text, sections=tree.outline()),
        outline=outline,
    )


class GrowingText:
    """Builds the text of a formatted document. Each block or table row becomes one line."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._headings: list[Heading] = []

    def add(self, text: str) -> None:
        self._lines += [line.rstrip() for line in text.splitlines() if line.strip()]

    def add_heading(self, level: int, text: str) -> None:
        if text := " ".join(text.split()):
            self._lines.append(text)
            self._headings.append(Heading(len(self._lines), level, text))

    def add_row(self, cells: Iterable[str]) -> None:
        texts = [" ".join(cell.split()) for cell in cells]
        if any(texts):
            self._lines.append(f"| {' | '.join(texts)} |")

    def document(self, original: Original) -> Document:
        if not self._lines:
            raise original.failed("parse_no_text")
        return text_document(original, "\n".join(self._lines) + "\n", self._headings)
