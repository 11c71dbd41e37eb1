"""What a product pack makes of a build's name and of its files."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from ..documents import Document
from ..shape import Shape
from ..text import Text
from .grammar import Command, LineSyntax

Key = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]+$")]
PackSettings = dict[str, str]
"""What an admin has added to a pack's tables."""


class BuildName(Shape):
    key: Key
    """The same for every spelling of one build."""
    line: Key
    order: tuple[Annotated[int, Field(ge=0, lt=2**53)], ...]
    """Greater for a newer build. Empty where the name doesn't tell: the build then comes after
    those that were imported before it."""
    twin: Key | None = None
    """The key of the same numbers under the product's other name. It may be another build, so
    it is only mentioned when this one is unknown."""


class CaseTemplate(Shape):
    """The categories of cases that a product's team asks for: its pack's table `coverage@1`."""

    words: dict[str, list[str]] = Field(default_factory=dict)
    """Each category with the words that show it. Empty where the product has no template."""
    labels: dict[str, Text] = Field(default_factory=dict)

    def label(self, category: str) -> Text:
        return self.labels.get(category) or Text.plain(category)


class Filing(Shape):
    """Where a file belongs in a build."""

    producer: Key
    part: str = ""
    """A producer's files with one `part` are produced together, and make one layer."""
    slot: str = ""
    """A later file for the same slot of a layer replaces the earlier."""
    is_document: bool = False
    """It is read as it is: runs get it as a source, and the producer gets its `document`."""
    stands_alone: bool = False
    """As a run's source it is the run's catalog, with the other sources of its layer."""


class BuildFile(Shape):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    slot: str = ""
    data: bytes = b""
    document: Document | None = None
    """Instead of `data`, for a file that is filed as a document."""


class Entry(Shape):
    kind: Key
    """Such as `definition` or `behaviour`."""
    key: Key
    """Unique in its layer. A command's is its name."""
    title: str = ""
    text: str = ""
    lines: tuple[int, int] | None = None
    """The first and last of its own lines in its layer's document, from 1."""
    command: Command | None = None

    @classmethod
    def defining(cls, command: Command, text: str = "") -> Self:
        return cls(kind="definition", key=command.name, text=text, command=command)

    @model_validator(mode="after")
    def _is_named_for_its_command(self) -> Self:
        if self.command and self.key != self.command.name:
            raise ValueError("the key of a command's entry must be its name")
        return self


class Produced(Shape):
    """One layer of a root."""

    entries: tuple[Entry, ...]
    syntax: LineSyntax | None = None
    """The layer that has one is the build's catalog."""
    complete: bool = True
    """False for a catalog that may lack commands: none is then called missing."""
    repairs: tuple[Text, ...] = ()
    """What was wrong with the files, and read all the same."""
    definition: str | None = None
    """For a catalog whose pack answers claims itself: what `hub_resolve` needs for that. Runs keep
    it, so later versions of the pack must still read it."""

    @model_validator(mode="after")
    def _has_unique_keys(self) -> Self:
        if len({entry.key for entry in self.entries}) != len(self.entries):
            raise ValueError("two entries have one key")
        if self.definition is not None and self.syntax is None:
            raise ValueError("a layer with a definition is a catalog, and needs a syntax")
        return self
