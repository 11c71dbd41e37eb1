"""All that is known about the builds of the products: trees, catalogs and manuals."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
