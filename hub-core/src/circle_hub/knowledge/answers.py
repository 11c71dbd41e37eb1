"""The values that this package returns to the layers above it."""

from circle_hub_contracts import Shape, Text


class LockedBuild(Shape):
    product: str
    build: str
    root: str
    """The full digest."""
    index: str | None = None
    """The digest of the stored `Snapshot`, for a task that reads the product's index."""
    sources: tuple[str, ...] = ()
    """For a root that was made from the run's own sources: the digests of the documents.
    `product` is then the pack that read them, and `build` the name of a file."""

    @property
    def is_uploaded(self) -> bool:
        return bool(self.sources)


class ProductInfo(Shape):
    product: str
    names: tuple[str, ...]
    pack: str
    declared: bool
    builds: int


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
    """Whether it is its line's current build."""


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
