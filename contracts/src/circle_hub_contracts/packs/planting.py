"""A copy of a document with known faults, by which a model is scored."""

from ..shape import Shape


class PlantedFault(Shape):
    kind: str
    about: str = ""
    """A description of the fault, for a person who reads the answer key."""
    spans: tuple[tuple[int, int], ...]
    """Ranges of positions in the copy. A finding that starts in one of them has found the fault."""
    absent_command: str | None = None
    """A planted line whose command should not exist in the build.

    The Hub checks that it doesn't.
    """


class Planted(Shape):
    suffix: str
    """The suffix of the copy's file, with the dot."""
    text: str
    positions: int
    """The number of positions in the copy (see `Document`)."""
    faults: tuple[PlantedFault, ...]
    skipped: tuple[str, ...] = ()
    """The kinds of fault that could not be planted anywhere in this document."""
