"""The rules for a drafter's answers on earlier findings."""

from collections.abc import Sequence
from dataclasses import replace

from circle_hub_contracts import FindingStatus, TrackedFinding

from ..checks import CheckedResult
from ..wording import MESSAGES


def with_rechecks(
    result: CheckedResult, field: str | None, carried: Sequence[TrackedFinding]
) -> CheckedResult:
    """Give each recheck its finding's key and item. Refuse unknown or repeated keys."""
    known = {
        each.key: each
        for each in carried
        if each.by == "model" and each.status is not FindingStatus.FIXED and not each.case.unread
    }
    claims, errors, seen = [], list(result.errors), set()
    for claim in result.claims:
        key = (
            claim.value.get("finding")
            if claim.field == field and isinstance(claim.value, dict)
            else None
        )
        if not isinstance(key, str) or not isinstance(claim.value, dict):
            claims.append(claim)
            continue
        if key not in known or key in seen:
            due = ", ".join([each.key for each in known.values() if each.needs_recheck][:20]) or "-"
            message = "recheck_repeated" if key in seen else "recheck_unknown"
            errors.append(MESSAGES.problem(message, f"{claim.at}/finding", key=key[:80], due=due))
        # A quotation that failed its check is already reported, so it is not reported again.
        shown = (c for c in claim.citations if not c.holds or (c.in_target and not c.absent))
        if claim.value.get("value") == "fixed" and not any(shown):
            errors.append(MESSAGES.problem("fix_not_shown", f"{claim.at}/evidence", key=key[:80]))
        seen.add(key)
        claims.append(
            claim.model_copy(update={"id": key, "item": known[key].item if key in known else None})
        )
    return replace(result, claims=tuple(claims), errors=tuple(errors))
