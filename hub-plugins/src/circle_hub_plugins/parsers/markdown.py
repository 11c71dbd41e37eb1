"""Markdown: a text with sections, and an outline of its headings, lists and paragraphs."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from circle_hub_contracts import PARAGRAPH, Document, Limits, Outline

from .decoding import text_of, with_line_feeds
from .growing import GrowingOutline
from .markdown_text import FRONT_MATTER
from .original import Original
from .sections import Heading, text_document

_LEAD_IN = re.compile(r".*[:：][*_]{0,2}|\*\*[^*]+\*\*")
"""A line such as `Notes:` or `**Notes**`, to which the block after it belongs."""
_FIELD_LINE = re.compile(
    r"^ *(?=[*_]{0,2}\w[\w ]{0,20}\*{0,2}(?:：|:(?![^\s*_])).*$(?!\n *(?:=+|-+) *$))", re.MULTILINE
)
"""The start of a line such as `Owner: me`, unless a heading's underline follows."""
_OWN_BLOCK = "<!--\ufdd0-->"
_VERBATIM = ("fence", "code_block", "html_block", "blockquote_open")


def read(original: Original) -> Document:
    text = with_line_feeds(text_of(original))
    original.check_piece_count(text.count("\n"))
    lines = text.split("\n")
    original.limits.hold("nodes", len(lines) - lines.count(""))
    reader = _Reader(lines, original.limits)
    reader.take(_blocks(text, original.limits))
    return text_document(original, text, reader.headings, reader.outline())


def _blocks(text: str, limits: Limits) -> list[Token]:
    if front_matter := FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    # CommonMark joins such a line to the list item above, but writers mean it as a separate one. A
    # comment at its start makes it a block without changing any line number.
    text = _FIELD_LINE.sub(rf"\g<0>{_OWN_BLOCK}", text)
    return _parser(limits.depth).parse(text)


@cache
def _parser(depth: int) -> MarkdownIt:
    # The library silently drops deeper content, so our own depth limit must trigger first.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * depth + 8})
    return parser.disable(["inline", "text_join"])


def _inline(token: Token) -> str:
    return token.content.replace(_OWN_BLOCK, "")


class _Reader:
    def __init__(self, lines: list[str], limits: Limits) -> None:
        self.headings: list[Heading] = []
        self._lines = lines
        self._tree = GrowingOutline(limits)
        self._sections: list[tuple[int, int]] = []
        self._list_parents: list[int] = []
        self._items: list[int] = []
        self._lead_in: int | None = None

    def take(self, tokens: list[Token]) -> None:
        quoted_to = 0
        for index, token in enumerate(tokens):
            kind = token.type
            if token.level >= quoted_to > 0:
                continue
            quoted_to = token.level + 1 if kind == "blockquote_open" else 0
            first, end = token.map or (0, 0)
            if kind == "heading_open" and not self._items:
                self._heading(
                    Heading(first + 1, int(token.tag[1]), _inline(tokens[index + 1])), end
                )
            elif kind in ("paragraph_open", "heading_open"):
                self._paragraph(_inline(tokens[index + 1]), first, end)
            elif kind == "html_block" and token.content.lstrip().startswith(_OWN_BLOCK):
                self._line(self._container(), self._lines[first].strip(), first)
            elif kind in _VERBATIM:
                self._verbatim("\n".join(self._lines[first:end]).strip(), first, end)
            elif kind.endswith("_list_open"):
                self._list_parents.append(self._owner())
            elif kind.endswith("_list_close"):
                self._list_parents.pop()
            elif kind == "list_item_open":
                self._items.append(self._add(self._list_parents[-1], "", first, first + 1))
            elif kind == "list_item_close":
                self._items.pop()
                self._lead_in = None

    def outline(self) -> Outline:
        parents, last_lines = self._tree.parents, self._tree.last_lines
        for node in reversed(range(len(parents))):
            if (parent := parents[node]) >= 0:
                last_lines[parent] = max(last_lines[parent], last_lines[node])
        return self._tree.outline()

    def _heading(self, heading: Heading, end: int) -> None:
        while self._sections and self._sections[-1][0] >= heading.level:
            self._sections.pop()
        node = self._add(self._container(), heading.text, heading.line - 1, end)
        self._sections.append((heading.level, node))
        self.headings.append(heading)

    def _paragraph(self, text: str, first: int, end: int) -> None:
        if self._continues_item(text, end):
            return
        owner = self._owner()
        for line, said in enumerate(text.split("\n"), first):
            if _LEAD_IN.fullmatch(said.strip()):
                owner = self._line(self._container(), said.strip(), line)
            else:
                self._line(owner, said.strip(), line)

    def _line(self, parent: int, text: str, line: int) -> int:
        node = self._add(parent, text, line, line + 1)
        self._tree.mark(node, PARAGRAPH)
        if _LEAD_IN.fullmatch(text):
            self._lead_in = node
        return node

    def _verbatim(self, text: str, first: int, end: int) -> None:
        if not self._continues_item(text, end):
            self._tree.mark(self._add(self._owner(), text, first, end), PARAGRAPH)

    def _continues_item(self, text: str, end: int) -> bool:
        """A list item's text is all that comes in it before its first nested list."""
        texts = self._tree.texts
        if not self._items or self._items[-1] != len(texts) - 1:
            return False
        texts[-1] = f"{texts[-1]}\n{text}" if texts[-1] else text
        self._tree.last_lines[-1] = end
        return True

    def _container(self) -> int:
        if self._items:
            return self._items[-1]
        return self._sections[-1][1] if self._sections else -1

    def _owner(self) -> int:
        return self._container() if self._lead_in is None else self._lead_in

    def _add(self, parent: int, text: str, first: int, end: int) -> int:
        self._lead_in = None
        self._tree.lines.append(first + 1)
        self._tree.last_lines.append(end)
        return self._tree.add(parent, text)
