"""The tasks that come with the Hub. They are its own code, so no worker runs them."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
