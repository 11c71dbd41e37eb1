"""What a parser makes of bytes. Everything after the parser sees only these shapes."""

from bisect import bisect_right
from itertools import accumulate

from pydantic import Field

from .caching import cached_property
from .outline import Outline, lines_selector
from .shape import Shape
from .text import Text


class Prose(Shape):
    text: str
    """Lines end in a line feed and in nothing else. No NUL."""
    sections: Outline
    """The headings, with their `lines` and `last_lines`. Empty where the text has none."""
    pages: list[int] = Field(default_factory=list)
    """For a text with pages: the line, from 1, on which each begins. Each has at least one."""
    unread_pages: list[int] = Field(default_factory=list)
    """The pages, from 1, whose content is missing from the text, such as scans."""
    running_lines: list[int] = Field(default_factory=list)
    """The lines of running heads, feet and page numbers, which a quotation may pass over."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    def page_of(self, line: int) -> int:
        """From 1; 0 where the text has no pages."""
        return bisect_right(self.pages, line)

    def selector(self, first: int, last: int) -> str:
        """Of some lines, after their pages where the text has any."""
        if not self.pages:
            return lines_selector(first, last)
        pages = dict.fromkeys((self.page_of(first), self.page_of(last)))
        return f"page={'-'.join(map(str, pages))}&{lines_selector(first, last)}"


class Sheet(Shape):
    name: str
    rows: list[list[str]]
    """From the first row and column, empty ones too, so that numbers are the user's."""
    merges: list[tuple[int, int, int, int]] = Field(default_factory=list)
    """First row, first column, last row and last column, from 0."""


class Table(Shape):
    sheets: list[Sheet]

    @cached_property
    def _rows_before(self) -> list[int]:
        return [0, *accumulate(len(sheet.rows) for sheet in self.sheets)]

    def position(self, sheet: int, row: int) -> int:
        """A row's position in the document; `sheet` and `row` count from 0."""
        return self._rows_before[sheet] + row

    def sheet_and_row(self, position: int) -> tuple[int, int]:
        sheet = bisect_right(self._rows_before, position) - 1
        return sheet, position - self._rows_before[sheet]

    def selector(self, position: int) -> str:
        sheet, row = self.sheet_and_row(position)
        return f"row={sheet + 1}.{row + 1}"

    @property
    def row_count(self) -> int:
        return self._rows_before[-1]


class Document(Shape):
    """An outline, a text, a table or an archive. Markdown is both a text and an outline.

    A *position* orders the places of a document: a line number (from 1) where there is `prose`,
    else a node's index, or a row's index counted over all sheets.
    """

    media_type: str
    title: str = ""
    outline: Outline | None = None
    prose: Prose | None = None
    table: Table | None = None
    members: "dict[str, Document]" = Field(default_factory=dict)
    unreadable: dict[str, Text] = Field(default_factory=dict)
    """The members of an archive that could not be read, each with the cause."""

    @property
    def extent(self) -> tuple[int, int]:
        """Its first and last position."""
        if self.prose:
            return 1, len(self.prose.lines)
        if self.table:
            return 0, self.table.row_count - 1
        return 0, len(self.outline or ()) - 1


class Format(Shape):
    """What a parser declares."""

    media_type: str
    suffixes: tuple[str, ...]
    """In lower case, with the dot."""
