"""A product's index: the entries that packs make from the documents that a team has indexed."""

from typing import Self

from pydantic import Field, model_validator

from ..shape import JsonObject, Shape
from ..text import Text
from .knowledge import Key


class IndexLayer(Shape):
    """One pack's entries for one document, as flat arrays."""

    kind: Key
    summary: JsonObject = Field(default_factory=dict)
    """Data about the whole document that the pack wants later, without reading it again."""
    keys: list[str] = Field(default_factory=list)
    selectors: list[str] = Field(default_factory=list)
    titles: list[str] = Field(default_factory=list)
    digests: list[str] = Field(default_factory=list)
    """Each entry's digest. Entries that the pack regards as duplicates have the same one."""
    lines: list[str] = Field(default_factory=list)
    """For each entry, the texts that may be commands, one per line.

    Texts that were marked as code begin with a backtick. The Hub files the entry under the commands
    that these texts name.
    """

    @model_validator(mode="after")
    def _is_even(self) -> Self:
        columns = (self.selectors, self.titles, self.digests, self.lines)
        if any(len(column) != len(self.keys) for column in columns):
            raise ValueError("the columns differ in length")
        return self


class IndexedDocument(Shape):
    id: str
    """An external id, or the first 16 digits of a file's digest."""
    name: str
    """An external id, or a file's path below the folder that was indexed."""
    ref: str | None = None
    title: str = ""
    summary: JsonObject = Field(default_factory=dict)
    problem: Text | None = None
    """Why the document has no entries, if it has none."""


class IndexedEntry(Shape):
    id: str
    ref: str
    title: str
    document: str
    digest: str = ""
    commands: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Each command that was asked for, with the entry's lines that name it."""


class Filed(Shape):
    entries: tuple[IndexedEntry, ...] = ()
    total: int = 0
    unplaced: int = 0
    """The number of entries that name no command of any build."""
    unreadable: tuple[IndexedDocument, ...] = ()


class Definition(Shape):
    ref: str
    usages: tuple[str, ...]


class Redefinition(Shape):
    """How a command changed between builds.

    An added one has no `old`, and a removed one no `new`.
    """

    old: Definition | None = None
    new: Definition | None = None


class BuildDifference(Shape):
    old_build: str
    commands: dict[str, Redefinition]


class KnownBuild(Shape):
    product: str
    product_names: tuple[str, ...]
    build: str
    line: str
    alias_of: str | None = None


class Linked(Shape):
    """The current content of a business system's document, which another document names by id."""

    id: str | None = None
    """The document's external id, if it was found."""
    text: str = ""
    is_absent: bool = False
    """Whether every system answered that the document does not exist.

    If this is False and `id` is None, it is unknown whether the document exists.
    """
