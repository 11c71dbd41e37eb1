"""What the command line and the runner ask of a Hub, whether it is here or on a server."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
