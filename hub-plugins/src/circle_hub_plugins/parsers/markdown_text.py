"""Markdown as a text with sections alone, which takes a tenth of the time that its outline does."""

import re

from circle_hub_contracts import Document, Limits

from .decoding import text_of, with_line_feeds
from .formats import MARKDOWN, parse
from .original import Original
from .sections import Heading, text_document

__all__ = ["FRONT_MATTER", "MARKDOWN", "read_text_only", "with_outline"]

FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:#.*\n|\n){0,20}[\w -]+[:：].*\n(?:.*\n){0,300}?---[ \t]*(?:\n|\Z)"
)
_HEADING = re.compile(r"\n(#{1,6})(?:[ \t]+(.*))?(?=\n)")
_CLOSING = re.compile(r"(?:^|[ \t])#+$")
_NEEDS_THE_PARSER = re.compile(
    r"""\n(?: \ {0,3}(?:```|~~~)                   # code
        | \ {0,3}<(?!!--[^\n]*-->)                 # HTML, unless it is a comment of one line
        | \ {1,3}\#                                # a heading, unless a list item holds it
        | (?<=[^\n]\n)\ {0,3}(?:=+|-+)[ \t]*\n     # a heading by its underline
    )""",
    re.VERBOSE,
)


def read_text_only(original: Original) -> Document:
    """The same document as the Markdown parser gives, except that the outline may be missing."""
    text = with_line_feeds(text_of(original))
    front = FRONT_MATTER.match(text)
    start = front.end() if front else 0
    body = f"\n{text[start:]}\n"
    if _NEEDS_THE_PARSER.search(body):
        return parse(original)
    headings, line, at = [], text.count("\n", 0, start), 0
    for found in _HEADING.finditer(body):
        line, at = line + body.count("\n", at, found.start() + 1), found.start() + 1
        title = _CLOSING.sub("", (found[2] or "").rstrip(" \t")).strip(" \t")
        headings.append(Heading(line, len(found[1]), title))
    return text_document(original, text, headings)


def with_outline(document: Document) -> Document:
    """Add the outline to a Markdown document, which `hub_read_member` may receive without one."""
    if document.media_type != MARKDOWN or document.outline is not None or not document.prose:
        return document
    return parse(Original(document.prose.text.encode(), "", MARKDOWN, Limits()))
