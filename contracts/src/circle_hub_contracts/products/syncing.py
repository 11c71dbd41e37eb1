"""How a product pack plans the sync of its knowledge. The core does the reading."""

from pydantic import Field

from ..shape import Shape
from ..text import Term, Text
from .systems import Listed


class SyncStatus(Term):
    PRODUCED = "produced", "已生成", "produced"
    ALIAS = "alias", "别名", "alias"
    SKIPPED = "skipped", "已跳过", "skipped"
    FAILED = "failed", "失败", "failed"


Listings = dict[str, tuple[Listed, ...]]
"""By external id. One that could not be read is empty, and the core reports it."""


class PlannedFile(Shape):
    id: str
    """An external id."""
    name: str
    version: str = ""
    """It is read again when this changes."""


class PlannedBuild(Shape):
    """It has a `catalog`, is an alias, or has a reason to be skipped."""

    name: str
    catalog: PlannedFile | None = None
    shelves: tuple[str, ...] = ()
    alias_of: str | None = None
    is_released: bool = True
    """A line's pointer moves only to a released build."""
    skipped: Text | None = None


class SyncPlan(Shape):
    to_list: tuple[str, ...] = ()
    """External ids whose listings the pack needs first. The rest is then ignored."""
    builds: tuple[PlannedBuild, ...] = ()
    """A build comes before its aliases."""
    shelves: dict[str, tuple[PlannedFile, ...]] = Field(default_factory=dict)
    """Documents that several builds share, under a name of the pack's choice."""
    gaps: tuple[Text, ...] = ()
