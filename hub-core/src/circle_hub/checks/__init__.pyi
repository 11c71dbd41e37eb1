from .assessment import Assessment
from .house_rules import (
    rule_problems,
    rules_for,
    rules_in_force,
    weakened_rules,
    with_rules_of,
    without_rules_of,
)
from .independence import distinct, is_independent
from .marks import marks
from .partitions import after_final, blocking, is_undecided, partition, partitions
from .progress import ReadProgress, Spot, unread_items
from .result import CheckedResult, ResultChecker
from .schemas import violations_of, with_defaults
from .states import BY_LETTER, Situation, assess, with_facts_as_now, worst_state
from .verdicts import Verdict, badness, worst, worst_fields, worst_of_each_draft

__all__ = [
    "BY_LETTER",
    "Assessment",
    "CheckedResult",
    "ReadProgress",
    "ResultChecker",
    "Situation",
    "Spot",
    "Verdict",
    "after_final",
    "assess",
    "badness",
    "blocking",
    "distinct",
    "is_independent",
    "is_undecided",
    "marks",
    "partition",
    "partitions",
    "rule_problems",
    "rules_for",
    "rules_in_force",
    "unread_items",
    "violations_of",
    "weakened_rules",
    "with_defaults",
    "with_facts_as_now",
    "with_rules_of",
    "without_rules_of",
    "worst",
    "worst_fields",
    "worst_of_each_draft",
    "worst_state",
]
