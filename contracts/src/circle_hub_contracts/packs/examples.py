"""The examples by which a pack shows that each of its checks can pass, and can fail."""

from pydantic import Field

from ..products.devices import Output
from ..runs import CommandAnswer
from ..shape import JsonObject, Shape


class ExampleFile(Shape):
    name: str
    text: str
    group: str | None = None


class ExampleStep(Shape):
    """One run. Each step after the first has the result of the one before as its target."""

    task: str
    """Without the pack's prefix; another pack's task has its full name."""
    result: JsonObject | None = None
    """None for a task with no model. In a `ref`, a file's name stands for its reference, and in
    an item's id for its document's."""
    parameters: JsonObject = Field(default_factory=dict)
    reads: bool = True
    """Whether the items are read before the result is submitted."""
    same_author: bool = False
    """Whether the session and model are those of the step before."""


class Example(Shape):
    requirement: str
    fails_with: str | None = None
    """The code of the last step's error, violation or reason for unknown. None: it passes."""
    target: ExampleFile | None = None
    sources: tuple[ExampleFile, ...] = ()
    catalog: tuple[CommandAnswer, ...] = ()
    """What a build would say of each command line that the example holds."""
    device: dict[str, tuple[Output, ...]] = Field(default_factory=dict)
    """For the bed `example`: each line that it allows, with its outputs in turn."""
    steps: tuple[ExampleStep, ...] = Field(min_length=1)


class ExampleCall(Shape):
    """Any hook with its arguments, by name. Two calls must give one result."""

    hook: str
    arguments: JsonObject = Field(default_factory=dict)
    """As JSON; bytes as their UTF-8 text."""


class Examples(Shape):
    runs: tuple[Example, ...] = ()
    calls: tuple[ExampleCall, ...] = ()
    files: tuple[ExampleFile, ...] = ()
    """For an extension: files in which the extended pack finds items with its format or reader."""
