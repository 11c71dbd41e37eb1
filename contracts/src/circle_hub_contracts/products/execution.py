"""The dynamic layer: the lines that a pack wants sent, and what became of them."""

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
    """So many attempts must give a result, and none may give the other."""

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
    """The pack's own. `hub_expect` gets it back with the device's output."""


class Routine(Shape):
    """An item's lines. They are sent up to the first that does not pass; the cleanup always is."""

    item: str
    title: str
    lines: tuple[ScriptLine, ...]


class Script(Shape):
    routines: tuple[Routine, ...]


class Trial(Shape):
    """One sending of one line."""

    attempt: int
    state: State
    reason: Reason | None = None
    output: Output | None = None
    ref: str = ""
    """Its place in the transcript."""


class LineResult(Shape):
    """What the attempts say together."""

    item: str
    number: int
    """Its index among the routine's lines."""
    line: ScriptLine
    state: State
    reason: Reason | None = None
    trials: tuple[Trial, ...] = ()


class Execution(Shape):
    bed: str
    repetition: Repetition
    halted: Reason | None = None
    """Why it ended before its last line."""
    is_bed_blocked: bool = False
    lines: tuple[LineResult, ...] = ()
