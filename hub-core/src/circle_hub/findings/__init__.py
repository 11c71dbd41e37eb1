"""Findings from round to round: their keys, their matching, and what people decide on them."""

from .decisions import (
    Decision,
    add_decisions,
    decisions_of,
    dismissal,
    fault_digests,
    fault_traits,
    item_digest,
    waived,
)
from .keys import run_tail
from .matching import case_name, match_items
from .rechecks import with_rechecks
from .repeats import earlier_twin
from .round import ModelResult, Round
from .rulings import RuledValue, Rulings, ruled_value
from .shown import count_findings, finding_json, summary_of

__all__ = [
    "Decision",
    "ModelResult",
    "Round",
    "RuledValue",
    "Rulings",
    "add_decisions",
    "case_name",
    "count_findings",
    "decisions_of",
    "dismissal",
    "earlier_twin",
    "fault_digests",
    "fault_traits",
    "finding_json",
    "item_digest",
    "match_items",
    "ruled_value",
    "run_tail",
    "summary_of",
    "waived",
    "with_rechecks",
]
