"""The vocabulary, codes, shapes and references that the Hub and its packs share."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
