"""A text and its headings as a `Prose`."""

from collections.abc import Iterable
from typing import NamedTuple

from circle_hub_contracts import Document, Outline, Prose

from .growing import GrowingOutline
from .original import Original


class Heading(NamedTuple):
    line: int
    """From 1."""
    level: int
    text: str


def text_document(
    original: Original, text: str, headings: Iterable[Heading], outline: Outline | None = None
) -> Document:
    """Each section runs to the next heading of its own level or a higher one."""
    tree = GrowingOutline(original.limits)
    last_line = text.removesuffix("\n").count("\n") + 1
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
