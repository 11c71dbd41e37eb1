"""What this package tells the layers above it."""

from circle_hub_contracts import Shape, Text


class Lock(Shape):
    product: str
    build: str
    root: str
    """The full digest."""
    index: str | None = None
    """An object, for a task that reads the product's index: its `Snapshot`."""


class BuildInfo(Shape):
    product: str
    build: str
    line: str
    root: str
    """A `tree:` reference."""
    alias_of: str | None
    commands: int
    documents: int
    current: bool
    """Its line points to it."""


class Skipped(Shape):
    name: str
    cause: Text


class Imported(Shape):
    build: BuildInfo
    changed: tuple[str, ...]
    """The layers that are new or different."""
    repairs: tuple[Text, ...]
    skipped: tuple[Skipped, ...]


class Change(Shape):
    command: str
    changes: tuple[Text, ...]


class Difference(Shape):
    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[Change, ...]
