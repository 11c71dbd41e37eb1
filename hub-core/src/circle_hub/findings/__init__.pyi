from .decisions import (
    Decision,
    add_decisions,
    as_decided,
    decisions_of,
    dismissal,
    fault_digests,
    fault_traits,
    item_digest,
    last_decision,
)
from .keys import run_tail
from .matching import case_name, match_items
from .rechecks import with_rechecks
from .repeats import earlier_twin
from .round import ModelResult, Round
from .rulings import RuledValue, Rulings, ruled_value
from .shown import count_findings, finding_json, open_by_severity, summary_of
from .worklist import FINDINGS_ON_A_PAGE, FindingFilter, ListPosition, Worklist, shown_status

__all__ = [
    "FINDINGS_ON_A_PAGE",
    "Decision",
    "FindingFilter",
    "ListPosition",
    "ModelResult",
    "Round",
    "RuledValue",
    "Rulings",
    "Worklist",
    "add_decisions",
    "as_decided",
    "case_name",
    "count_findings",
    "decisions_of",
    "dismissal",
    "earlier_twin",
    "fault_digests",
    "fault_traits",
    "finding_json",
    "item_digest",
    "last_decision",
    "match_items",
    "open_by_severity",
    "ruled_value",
    "run_tail",
    "shown_status",
    "summary_of",
    "with_rechecks",
]
