"""Execution on a device: the lines that a pack wants sent, and their results."""

from typing import Self

from pydantic import Field, model_validator

from ..codes import Reason
from ..shape import JsonObject, Shape
from ..text import Term
from ..vocabulary import State
from .devices import Output


class Repetition(Shape):
    times: int = Field(ge=1)
    agree: int = Field(ge=1)
    """How many attempts must give the same result. No attempt may give the opposite one."""

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.agree > self.times:
            raise ValueError("more attempts must agree than are made")
        return self


class Phase(Term):
    SETUP = "setup", "准备", "setup"
    STEP = "step", "步骤", "step"
    CLEANUP = "cleanup", "清理", "cleanup"


class ScriptLine(Shape):
    phase: Phase
    text: str
    expectation: JsonObject = Field(default_factory=dict)
    """Any data that the pack chooses.

    The Hub passes it to `hub_expect` with the device's output.
    """


class Routine(Shape):
    """An item's lines.

    The Hub stops at the first that doesn't pass, but always sends the cleanup.
    """

    item: str
    title: str
    lines: tuple[ScriptLine, ...]


class Script(Shape):
    routines: tuple[Routine, ...]


class Trial(Shape):
    """The result of sending one line once."""

    attempt: int
    state: State
    reason: Reason | None = None
    output: Output | None = None
    ref: str = ""
    """A reference to this trial's place in the transcript."""


class LineResult(Shape):
    """The combined result of all attempts at one line."""

    item: str
    number: int
    """The line's index among the routine's lines."""
    line: ScriptLine
    state: State
    reason: Reason | None = None
    trials: tuple[Trial, ...] = ()


class Execution(Shape):
    bed: str
    repetition: Repetition
    halted: Reason | None = None
    """Why the execution stopped before its last line, if it did."""
    is_bed_blocked: bool = False
    lines: tuple[LineResult, ...] = ()
