"""A team's own rules, which need no code. They are passed in the run parameter `rules`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from ..shape import Shape
from ..vocabulary import Severity

RULES_PARAMETER = "rules"
OTHER_FIELD = "other."
"""The prefix for the name of a column that the pack has no field for."""
CHECKS = ("required", "pattern", "forbid", "one_of", "unique", "max_length", "max_count")

_Text = Annotated[str, StringConstraints(pattern=r"\S", max_length=1_000)]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


_Texts = Annotated[tuple[_Text, ...], BeforeValidator(_listed), Field(min_length=1)]


class RuleScope(Shape):
    """The items that a rule is for. Each key that is given must fit, with any of its values."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    tag: _Texts | None = None
    path: _Texts | None = None
    priority: _Texts | None = None


class HouseRule(Shape):
    """With a `field`, a new rule. Without one, a change to the rule that has this `id`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str = Field(pattern=r"^(?:[a-z0-9-]+\.)?\w[\w-]*$", max_length=80)
    enabled: bool = True
    severity: Severity | None = None
    when: RuleScope | None = None
    message: _Text | None = None
    field: _Text | None = None
    required: bool = False
    pattern: _Text | None = None
    """A regular expression that must match somewhere in each value."""
    forbid: _Text | tuple[_Text, ...] | None = None
    """What no value may contain: a regular expression, or a list of words."""
    one_of: _Texts | None = None
    unique: bool = False
    max_length: int | None = Field(default=None, ge=1, strict=True)
    max_count: int | None = Field(default=None, ge=0, strict=True)

    @property
    def name(self) -> str:
        """The rule's id without a pack's prefix."""
        return self.id.rpartition(".")[2]

    @property
    def code(self) -> str:
        return f"house.{self.name}"

    @property
    def checks(self) -> list[str]:
        given = [name for name in CHECKS if getattr(self, name)]
        return given + ["max_count"] * (self.max_count == 0)
