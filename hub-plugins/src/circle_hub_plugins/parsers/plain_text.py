"""Plain text. A line that begins with `#` and a space is a heading."""

import re
from collections.abc import Iterator

from circle_hub_contracts import Document

from .decoding import text_of, with_line_feeds
from .original import Original
from .sections import Heading, text_document

_HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)", re.MULTILINE)


def read(original: Original) -> Document:
    text = with_line_feeds(text_of(original))
    return text_document(original, text, _headings(text))


def _headings(text: str) -> Iterator[Heading]:
    line, counted_to = 1, 0
    for match in _HEADING.finditer(text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        yield Heading(line, len(match[1]), match[2].strip())
