"""The review of test cases. Other packs read cases with `read_cases`."""

from .cases import Case, Reading, Step
from .commands import command_lines
from .gaps import categories_of
from .indexing import fingerprint, indexed_cases, results_of, unreadable_fact
from .parameters import CaseParameters
from .projection import linked_ids
from .readers import read_cases
from .vocabulary import CaseRule

__all__ = [
    "Case",
    "CaseParameters",
    "CaseRule",
    "Reading",
    "Step",
    "categories_of",
    "command_lines",
    "fingerprint",
    "indexed_cases",
    "linked_ids",
    "read_cases",
    "results_of",
    "unreadable_fact",
]
