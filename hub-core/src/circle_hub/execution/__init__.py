"""Sending a pack's script to a bed, a line at a time, and recording all of it."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
