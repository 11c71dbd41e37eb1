"""Showing that nothing was changed, and that nothing is lost: seals, bundles and backups."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
