"""The installed packs, and calls to their hooks. No pack code runs in this process."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
