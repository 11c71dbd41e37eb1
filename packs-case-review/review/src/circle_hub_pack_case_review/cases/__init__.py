"""A test case, whatever file it came from."""

from .case import Branch, Case, Place, Reading, Step, joined
from .remembering import remember, remembered

__all__ = ["Branch", "Case", "Place", "Reading", "Step", "joined", "remember", "remembered"]
