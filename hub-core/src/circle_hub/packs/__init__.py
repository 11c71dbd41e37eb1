"""The installed packs, and calls to their hooks. No pack code runs in this process."""

from .hooks import Answerer, Packs, Parsed, Reading
from .versions import BrokenPack, Files, PackVersion

__all__ = ["Answerer", "BrokenPack", "Files", "PackVersion", "Packs", "Parsed", "Reading"]
