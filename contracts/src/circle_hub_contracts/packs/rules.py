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
    """Other files, by name. If there are any, the example is checked as a folder."""
    requirements: dict[str, str] = Field(default_factory=dict)
    """Files, by name, that are passed as `--requirements` with both versions."""


class Rule(Shape):
    code: str
    """The code of the rule's facts, in the form `<pack>.<code>`."""
    title: Text
    severity: Severity = Severity.MINOR
    gives_leads: bool = False
    """Whether the rule can only suspect a fault, so that all its facts are leads."""
    on_by_default: bool = True
    explanation: Text
    examples: tuple[RuleExample, ...] = ()
    """`pack check` runs these examples, and requires at least one."""
