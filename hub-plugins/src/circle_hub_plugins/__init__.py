"""The pack SDK. The shapes that hooks take and give are in `circle_hub_contracts`."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
