from .answers import BuildInfo, Change, Difference, Imported, LockedBuild, Skipped
from .importing import Incoming
from .index import Index, Indexed, KeptLayer, Snapshot
from .knowledge import Knowledge
from .products import settings_pointer
from .sync_report import SyncReport
from .syncing import Progress

__all__ = [
    "BuildInfo",
    "Change",
    "Difference",
    "Imported",
    "Incoming",
    "Index",
    "Indexed",
    "KeptLayer",
    "Knowledge",
    "LockedBuild",
    "Progress",
    "Skipped",
    "Snapshot",
    "SyncReport",
    "settings_pointer",
]
