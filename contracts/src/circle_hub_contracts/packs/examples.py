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
    """The task's name: without the prefix for this pack's tasks, in full for another pack's."""
    result: JsonObject | None = None
    """The result to submit, or None for a task with no model.

    Write a file's name in a `ref` in place of its reference, and in an item's id in place of its
    document's id.
    """
    parameters: JsonObject = Field(default_factory=dict)
    reads: bool = True
    """Whether the items are read before the result is submitted."""
    same_author: bool = False
    """Whether the session and model are those of the step before."""


class Example(Shape):
    requirement: str
    fails_with: str | None = None
    """The expected code of the last step's error, violation or unknown state. None means a pass."""
    target: ExampleFile | None = None
    sources: tuple[ExampleFile, ...] = ()
    catalog: tuple[CommandAnswer, ...] = ()
    """The catalog's simulated answer for each command line in the example."""
    device: dict[str, tuple[Output, ...]] = Field(default_factory=dict)
    """Simulates the bed `example`: each line that it allows, with its successive outputs."""
    steps: tuple[ExampleStep, ...] = Field(min_length=1)


class ExampleCall(Shape):
    """A call of any hook. `pack check` makes it twice, and both results must be equal."""

    hook: str
    arguments: JsonObject = Field(default_factory=dict)
    """The arguments by name, as JSON. Give bytes as their UTF-8 text."""


class Examples(Shape):
    runs: tuple[Example, ...] = ()
    calls: tuple[ExampleCall, ...] = ()
    files: tuple[ExampleFile, ...] = ()
    """For an extension: sample files from which its format or reader must produce items."""
