"""What a product pack returns for a build's name and for its files."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from ..documents import Document
from ..shape import Shape
from ..text import Text
from .grammar import Command, LineSyntax

Key = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]+$")]
PackSettings = dict[str, str]
"""The settings with which an admin extends a pack's tables."""


class BuildName(Shape):
    key: Key
    """The normalised name, which is the same for every spelling of one build."""
    line: Key
    order: tuple[Annotated[int, Field(ge=0, lt=2**53)], ...]
    """A sort key that is greater for a newer build.

    Leave it empty if the name gives no order. The build then comes after those imported before it.
    """
    twin: Key | None = None
    """The key of the same version number under the product's other name.

    That may be a different build, so the Hub only suggests it when this one is unknown.
    """


class CaseTemplate(Shape):
    """The categories of cases that a product's team expects, from its pack's table `coverage@1`."""

    words: dict[str, list[str]] = Field(default_factory=dict)
    """Each category with its keywords. Empty if the product has no template."""
    labels: dict[str, Text] = Field(default_factory=dict)

    def label(self, category: str) -> Text:
        return self.labels.get(category) or Text.plain(category)


class Filing(Shape):
    """Where a file belongs in a build."""

    producer: Key
    part: str = ""
    """A producer's files with the same `part` go to `hub_produce` together, and make one layer."""
    slot: str = ""
    """A later file for the same slot of a layer replaces the earlier."""
    is_document: bool = False
    """Whether the Hub parses the file. Runs get it as a source, and the producer its `document`."""
    stands_alone: bool = False
    """Whether the file can serve as a run's catalog when it is given as a source.

    The run's other sources that belong to the same layer are read with it.
    """


class BuildFile(Shape):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    slot: str = ""
    data: bytes = b""
    document: Document | None = None
    """Set instead of `data` if the file's `Filing` has `is_document`."""


class Entry(Shape):
    kind: Key
    """Such as `definition` or `behaviour`."""
    key: Key
    """Unique within the layer. For a command, it must be the command's name."""
    title: str = ""
    text: str = ""
    lines: tuple[int, int] | None = None
    """The entry's first and last line in the layer's document, counted from 1."""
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
    """One layer of a build's knowledge, as `hub_produce` returns it."""

    entries: tuple[Entry, ...]
    syntax: LineSyntax | None = None
    """If set, this layer is the build's catalog."""
    complete: bool = True
    """Set it to False if the catalog may lack commands. No command is then reported as missing."""
    repairs: tuple[Text, ...] = ()
    """The defects in the files that the producer worked around."""
    definition: str | None = None
    """The data that `hub_resolve` needs, if the pack checks command lines itself.

    Runs keep this text, so later versions of the pack must still be able to read it.
    """

    @model_validator(mode="after")
    def _has_unique_keys(self) -> Self:
        if len({entry.key for entry in self.entries}) != len(self.entries):
            raise ValueError("two entries have one key")
        if self.definition is not None and self.syntax is None:
            raise ValueError("a layer with a definition is a catalog, and needs a syntax")
        return self
