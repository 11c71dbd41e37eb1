from .dispatch import Operations
from .reviews import Reviews

__all__ = ["Operations", "Reviews"]
