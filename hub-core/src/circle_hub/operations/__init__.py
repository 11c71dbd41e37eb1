"""What the command line and the runner ask of a Hub, whether it is here or on a server."""

from .dispatch import Operations
from .reviews import Reviews

__all__ = ["Operations", "Reviews"]
