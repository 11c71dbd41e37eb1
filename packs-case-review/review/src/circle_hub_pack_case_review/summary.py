"""The cross-item fact that counts the cases."""

from collections import Counter

from circle_hub_contracts import Fact, JsonObject, State

from .cases import Case
from .facts import shortened
from .vocabulary import CaseRule, PackCode
from .wording import MESSAGES

_LISTED = 30
_OTHERS = "…"


def summary_fact(cases: list[Case], rule: CaseRule) -> Fact:
    # A map's paths all begin with its root, which is no branch.
    level = 0 if rule in (CaseRule.TABLE, CaseRule.RECORDS) or cases[0].file else 1
    branches: Counter[str] = Counter()
    for path, count in Counter(case.branch.path for case in cases).items():
        branches[path[min(level, len(path) - 1)] if path else ""] += count
    negative = sum(case.negative for case in cases if case.tags)
    return Fact(
        id=PackCode.SUMMARY.value,
        code=PackCode.SUMMARY.value,
        state=State.SATISFIED,
        cross_item=True,
        message=MESSAGES.text(
            "summary", cases=len(cases), branches=len(branches), negative=negative
        ),
        data={
            "cases": len(cases),
            "negative": negative,
            "by_branch": _largest(branches),
            "by_priority": _largest(Counter(case.priority for case in cases if case.priority)),
            "without_priority": sum(not case.priority for case in cases),
            "by_tag": _largest(Counter(tag for case in cases for tag in case.tags)),
        },
    )


def _largest(counts: Counter[str]) -> JsonObject:
    """The largest counts, and the sum of the rest."""
    listed: Counter[str] = Counter()
    for rank, (name, count) in enumerate(counts.most_common()):
        listed[shortened(name, 40) if rank < _LISTED else _OTHERS] += count
    return dict(listed)
