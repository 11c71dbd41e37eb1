"""From a document to test cases."""

from .case import Case, Place, Reading, Step
from .rules import read_cases

__all__ = ["Case", "Place", "Reading", "Step", "read_cases"]
