"""The review of test cases. Other packs read cases with `read_cases`.

An extension's rules see them through `cases_of`, and its readers give them through `items_of`.
"""

from .cases import Case, Reading, Step
from .commands import command_lines
from .extending import CaseView, StepView, cases_of, items_of
from .gaps import categories_of
from .indexing import fingerprint, indexed_cases, results_of, unreadable_fact
from .parameters import CaseParameters
from .projection import linked_ids
from .readers import read_cases
from .requirements import key_of as requirement_key
from .requirements import named_by as requirements_named_by
from .rules.vague_expected import VAGUE_PATTERNS, vague_result
from .vocabulary import CaseRule

__all__ = [
    "VAGUE_PATTERNS",
    "Case",
    "CaseParameters",
    "CaseRule",
    "CaseView",
    "Reading",
    "Step",
    "StepView",
    "cases_of",
    "categories_of",
    "command_lines",
    "fingerprint",
    "indexed_cases",
    "items_of",
    "linked_ids",
    "read_cases",
    "requirement_key",
    "requirements_named_by",
    "results_of",
    "unreadable_fact",
    "vague_result",
]
