"""The review of test cases. Other packs read cases with `read_cases`."""

from .cases import Case, Reading, Step, read_cases
from .parameters import CaseParameters
from .vocabulary import CaseRule

__all__ = ["Case", "CaseParameters", "CaseRule", "Reading", "Step", "read_cases"]
