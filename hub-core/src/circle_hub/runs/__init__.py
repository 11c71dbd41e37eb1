"""The run engine. It knows items, sources, requirements and claims, and no particular task."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
