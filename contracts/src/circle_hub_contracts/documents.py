"""The parsed form of a file. Everything after the parser sees only these shapes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from pydantic import Field

from .caching import cached_property
from .outline import Outline, lines_selector
from .problems import Problem
from .shape import Shape
from .text import Text


class Prose(Shape):
    text: str
    """The whole text. Its only line ending is the line feed, and it contains no NUL."""
    sections: Outline
    """The headings, with their `lines` and `last_lines`. Empty where the text has none."""
    pages: list[int] = Field(default_factory=list)
    """The first line of each page, counted from 1. Every page has at least one line."""
    unread_pages: list[int] = Field(default_factory=list)
    """The pages, from 1, whose content is missing from the text, such as scans."""
    running_lines: list[int] = Field(default_factory=list)
    """The lines that hold page headers, footers and page numbers. A quotation may skip them."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    def page_of(self, line: int) -> int:
        """The page that a line is on, counted from 1, or 0 if the text has no pages."""
        return bisect_right(self.pages, line)

    def selector(self, first: int, last: int) -> str:
        """The selector for a range of lines. It includes their pages if the text has pages."""
        if not self.pages:
            return lines_selector(first, last)
        pages = dict.fromkeys((self.page_of(first), self.page_of(last)))
        return f"page={'-'.join(map(str, pages))}&{lines_selector(first, last)}"


class Sheet(Shape):
    name: str
    rows: list[list[str]]
    """All rows and columns, even leading empty ones, so that numbers match the user's file."""
    merges: list[tuple[int, int, int, int]] = Field(default_factory=list)
    """Each merged range as its first row, first column, last row and last column, from 0."""
    lines: list[int] = Field(default_factory=list)
    """For a sheet that is a text file: the line, from 1, on which each row begins."""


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

    A *position* is a number that locates a place in a document: a line number (from 1) where there
    is `prose`, else a node's index, or a row's index counted over all sheets. An archive's
    positions are those of its members, one after another, counted from 0.
    """

    media_type: str
    title: str = ""
    outline: Outline | None = None
    prose: Prose | None = None
    table: Table | None = None
    members: "dict[str, Document]" = Field(default_factory=dict)
    unreadable: dict[str, Text] = Field(default_factory=dict)
    """The members of an archive that could not be read, each with the cause."""

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The document's first and last position."""
        if self.prose:
            text = self.prose.text
            return 1, text.count("\n") + (not text.endswith("\n"))
        if self.table:
            return 0, self.table.row_count - 1
        if self.members:
            name, member = next(reversed(self.members.items()))
            return 0, self.offsets[name] + member.extent[1]
        return 0, len(self.outline or ()) - 1

    def line_at(self, position: int) -> int | None:
        """The line of the file, or the row of the workbook, at a position. Both count from 1."""
        if self.prose:
            return position
        if self.table:
            sheet, row = self.table.sheet_and_row(position)
            lines = self.table.sheets[sheet].lines
            return lines[row] if row < len(lines) else row + 1
        return None

    @cached_property
    def offsets(self) -> dict[str, int]:
        """For each member, the number to add to its positions to get positions in the archive."""
        offsets = offsets_of(member.extent for member in self.members.values())
        return dict(zip(self.members, offsets, strict=True))


def offsets_of(extents: Iterable[tuple[int, int]]) -> Iterator[int]:
    """The offsets of members that have these first and last positions."""
    start = 0
    for first, last in extents:
        yield start - first
        start += last - first + 1


class Member(Shape):
    """One file of a target folder, as `hub_read_member` read it."""

    name: str
    """The file's path within the folder, separated by `/`."""
    reading: str | None = None
    """What `hub_read_member` returned. None if the file has no items or no parser reads it."""
    problem: Problem | None = None
    """Why the file could not be parsed or read."""
    extent: tuple[int, int] = (0, -1)
    """The file's first and last position, counted within the file."""


class Format(Shape):
    """A file format that a parser can read."""

    media_type: str
    suffixes: tuple[str, ...]
    """The file suffixes, in lower case and with the dot."""
