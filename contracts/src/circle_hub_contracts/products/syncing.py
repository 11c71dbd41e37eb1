"""How a product pack plans the sync of its knowledge. The Hub does the reading."""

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
"""Listings by external id. A listing that could not be read is empty, and the Hub reports it."""


class PlannedFile(Shape):
    id: str
    """An external id."""
    name: str
    version: str = ""
    """The Hub reads the file again when this value changes."""


class PlannedBuild(Shape):
    """A build to sync. Set one of `catalog`, `alias_of` and `skipped`."""

    name: str
    catalog: PlannedFile | None = None
    shelves: tuple[str, ...] = ()
    alias_of: str | None = None
    is_released: bool = True
    """A line's pointer moves only to a released build."""
    skipped: Text | None = None


class SyncPlan(Shape):
    to_list: tuple[str, ...] = ()
    """External ids whose listings the pack needs first. If set, the rest of the plan is ignored."""
    builds: tuple[PlannedBuild, ...] = ()
    """List each build before its aliases."""
    shelves: dict[str, tuple[PlannedFile, ...]] = Field(default_factory=dict)
    """Documents that several builds share, under a name of the pack's choice."""
    gaps: tuple[Text, ...] = ()
