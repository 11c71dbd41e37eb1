"""A copy of a document with known faults, by which a model is scored."""

from ..shape import Shape


class PlantedFault(Shape):
    kind: str
    about: str = ""
    """For a person who reads the key."""
    spans: tuple[tuple[int, int], ...]
    """First and last positions in the copy. A finding that begins in one has found the fault."""
    absent_command: str | None = None
    """A line that was planted as one whose command the build lacks. The core checks that."""


class Planted(Shape):
    suffix: str
    """Of the copy's file, with the dot."""
    text: str
    positions: int
    """How many the copy has."""
    faults: tuple[PlantedFault, ...]
    skipped: tuple[str, ...] = ()
    """The kinds for which the document has no place."""
