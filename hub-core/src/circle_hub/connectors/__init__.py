"""Reading the business systems. Packs describe requests; only this package sends them."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
