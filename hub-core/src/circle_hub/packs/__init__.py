"""The installed packs, and calls to their hooks. No pack code runs in this process."""

from circle_hub_plugins.host import Files

from .extended_reading import ExtendedReading
from .extension_facts import extended_task, requirement_id
from .fetching import own_wheels
from .folder_reading import FILES_READ, BatchMemo
from .hooks import Answerer, Packs, Parsed, Projected
from .installing import Installer, InstallRequest
from .roster import PACKS_SEEN
from .versions import ASSIGNABLE_KINDS, BrokenPack, Extension, PackVersion

__all__ = [
    "ASSIGNABLE_KINDS",
    "FILES_READ",
    "PACKS_SEEN",
    "Answerer",
    "BatchMemo",
    "BrokenPack",
    "ExtendedReading",
    "Extension",
    "Files",
    "InstallRequest",
    "Installer",
    "PackVersion",
    "Packs",
    "Parsed",
    "Projected",
    "extended_task",
    "own_wheels",
    "requirement_id",
]
