"""The installed packs, and calls to their hooks. No pack code runs in this process."""

from circle_hub_plugins.host import Files

from .hooks import Answerer, Packs, Parsed, Projected
from .installing import Installer, InstallRequest
from .roster import PACKS_SEEN
from .versions import BrokenPack, PackVersion

__all__ = [
    "PACKS_SEEN",
    "Answerer",
    "BrokenPack",
    "Files",
    "InstallRequest",
    "Installer",
    "PackVersion",
    "Packs",
    "Parsed",
    "Projected",
]
