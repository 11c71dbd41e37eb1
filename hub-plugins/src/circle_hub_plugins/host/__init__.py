"""Finding packs and starting their workers. The Hub and the test kit both use this package."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
