"""A test case, whatever file it came from."""

from .case import Branch, Case, Place, Reading, Step, joined

__all__ = ["Branch", "Case", "Place", "Reading", "Step", "joined"]
