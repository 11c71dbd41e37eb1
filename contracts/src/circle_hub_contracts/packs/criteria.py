"""Approvals of judgment values, and the declared changes to a pack's criteria."""

from ..shape import Shape
from ..text import Term, Text


class Ruling(Shape):
    """Approves one value that a task's judgments may have for a requirement."""

    task: str
    """The task's name. In a manifest, write it without the pack's prefix."""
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
