"""Who has ruled a judgment acceptable, and how a pack's criteria changed."""

from ..shape import Shape
from ..text import Term, Text


class Ruling(Shape):
    """A judgment's shape (task, requirement and value) is acceptable."""

    task: str
    """In a manifest, without the pack's prefix."""
    requirement: str
    value: str
    by: str
    at: str
    """An ISO 8601 date or time."""
    why: Text


class Direction(Term):
    STRICTER = "stricter", "更严", "stricter"
    LOOSER = "looser", "更宽", "looser"
    DIFFERENT = "different", "不同", "different"


class CriterionChange(Shape):
    version: str
    """The version that made the change."""
    direction: Direction
    what: Text
