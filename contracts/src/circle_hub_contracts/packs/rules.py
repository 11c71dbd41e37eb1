"""A rule as people look it up: what it finds, why that matters, and examples."""

from pydantic import Field

from ..shape import Shape
from ..text import Text
from ..vocabulary import Severity


class RuleExample(Shape):
    """Two versions of one file. The rule finds something in `bad`, and nothing in `good`."""

    name: str
    """The file's name, which decides its format."""
    bad: str
    good: str
    beside: dict[str, str] = Field(default_factory=dict)
    """Other files, by name. With any, the example is a folder."""
    requirements: dict[str, str] = Field(default_factory=dict)
    """Files by name, which both versions are given as `--requirements`."""


class Rule(Shape):
    code: str
    """`<pack>.<code>`, which its facts have."""
    title: Text
    severity: Severity = Severity.MINOR
    gives_leads: bool = False
    """It is never sure: all its facts are leads."""
    on_by_default: bool = True
    explanation: Text
    examples: tuple[RuleExample, ...] = ()
    """`pack check` plays them, and wants at least one."""
