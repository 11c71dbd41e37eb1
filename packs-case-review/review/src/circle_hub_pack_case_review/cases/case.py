"""A test case, whatever file it came from."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from circle_hub_contracts import Problem

from ..vocabulary import CaseRule

_EXPECTED = attrgetter("expected")
_NONE = ("", "无", "/")


class Place(NamedTuple):
    selector: str
    text: str


@dataclass(frozen=True, slots=True)
class Branch:
    """What the cases of one group share."""

    path: tuple[str, ...] = ()
    starts: tuple[tuple[int, str], ...] = ()
    """The position and text of each level of the group, blank ones too. Blocks are cut there."""
    tags: tuple[str, ...] = ()
    preconditions: tuple[str, ...] = ()


@dataclass(slots=True)
class Step:
    text: str
    expected: list[str]
    number: int | None = None
    """Its list number, where that was taken off the text."""


@dataclass(slots=True)
class Case:
    """A test case. One reader fills it in, and nothing changes it afterwards."""

    key: str
    """The part of the case's id that follows the document's id."""
    selector: str
    first: int
    last: int
    size: int
    """The case's size, in nodes."""
    branch: Branch
    title: str
    priority: str = ""
    tags: tuple[str, ...] = ()
    precondition: str = ""
    data: str = ""
    autoid: str = ""
    description: str = ""
    postcondition: str = ""
    requirements: tuple[str, ...] = ()
    other: dict[str, str] = field(default_factory=dict)
    """The remaining columns or fields, by their names."""
    file: str = ""
    """Its file's path, where the target is a folder."""
    inferred: bool = False
    steps: list[Step] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)
    repeated_results: tuple[Place, ...] = ()
    blank_results: tuple[Place, ...] = ()
    has_pictured_result: bool = False
    remembered: dict[str, str] | None = None
    """What the rules worked out when its file was read: see `remembering`."""

    @property
    def negative(self) -> bool:
        return any(tag.casefold() == "negative" for tag in self.tags)

    @property
    def results(self) -> list[str]:
        """Its steps' results, then its own."""
        return [result for step in self.steps for result in step.expected] + self.expected

    @property
    def has_steps(self) -> bool:
        return bool(self.steps)

    @property
    def has_result(self) -> bool:
        return bool(self.expected or self.has_pictured_result) or any(map(_EXPECTED, self.steps))


@dataclass(frozen=True, slots=True)
class Reading:
    """The cases that one rule found in a document, with its remarks."""

    rule: CaseRule
    cases: list[Case]
    ignored: list[Place] = field(default_factory=list)
    outside: list[Place] = field(default_factory=list)
    untitled: list[Place] = field(default_factory=list)
    """Rows of `outside` that have an id and steps, and lack only a title."""
    columns: dict[str, str | None] = field(default_factory=dict)
    """Each header or key, with the field that it became; None where it is left out."""
    skipped: list[str] = field(default_factory=list)
    """The files of a folder that hold no cases."""
    unreadable: dict[str, Problem] = field(default_factory=dict)
    """The files that may hold cases but could not be read, each with the cause."""


def joined(*texts: str) -> str:
    """Join preconditions or data, one per line, dropping entries that only say "none"."""
    return "\n".join([text for each in texts if (text := each.strip()) not in _NONE])
