"""The outcome of checking, in the shape in which it is stored. Fields are only ever added."""

from typing import Literal

from pydantic import JsonValue

from circle_hub_contracts import Fact, Shape, State, Violation


class CrossItem(Shape):
    """A fact or a judgment about the whole target."""

    id: str
    kind: Literal["fact", "judgment"]
    value: JsonValue
    state: State
    rests_on: tuple[str, ...] = ()


class Assessment(Shape):
    """The state of every requirement, for every item."""

    states: dict[str, str]
    """By requirement, one letter for each item's state, or one letter for the whole target."""
    reasons: dict[str, tuple[str, ...]]
    cross_item: tuple[CrossItem, ...] = ()
    violations: tuple[Violation, ...] = ()
    """The submission's violations. The target's own faults are its violated facts."""
    filled: int | None = None
    """If set, only the first `filled` items have states."""
    facts: tuple[Fact, ...] = ()
    """The facts that the pack's check added to those of the projection."""
