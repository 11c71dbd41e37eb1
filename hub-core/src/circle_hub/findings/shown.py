"""Findings in the form that is shown to people and agents."""

from collections import Counter
from collections.abc import Iterable

from circle_hub_contracts import (
    FindingChange,
    FindingStatus,
    JsonObject,
    Language,
    Severity,
    TrackedFinding,
)

from ..wording import MESSAGES


def finding_json(finding: TrackedFinding, language: Language) -> JsonObject:
    case = finding.case
    marks: JsonObject = {
        "verdict": finding.verdict,
        "lead": finding.is_lead,
        "confirmed": finding.is_confirmed,
        "not_rechecked": finding.is_open and finding.needs_recheck,
        "unchecked": finding.is_unchecked,
        "fix_awaits_verifier": finding.is_open and finding.fix is not None,
    }
    return {
        **finding.model_dump(
            mode="json", include={"key", "code", "severity", "by", "status", "change"}
        ),
        "case": {"autoid": case.autoid, "title": case.title}
        | case.model_dump(include={"file", "deleted"}, exclude_defaults=True),
        "ref": finding.ref,
        "text": finding.text.to(language),
        "history": [
            each.model_dump(mode="json", exclude_defaults=True) for each in finding.history
        ],
        **{name: value for name, value in marks.items() if value},
    }


def count_findings(findings: Iterable[TrackedFinding]) -> dict[str, int]:
    """Count the findings. Open ones are split into `still_open`, `new`, `reopened` and `leads`."""
    counted = Counter[str]()
    for each in findings:
        if each.is_open and each.is_lead:
            counted["leads"] += 1
        elif each.is_open:
            counted[
                "still_open" if each.change is FindingChange.UNCHANGED else each.change.value
            ] += 1
        elif each.status is not FindingStatus.FIXED or each.change is FindingChange.FIXED:
            counted["unchecked" if each.is_unchecked else each.status.value] += 1
    names = ("fixed", "still_open", "new", "reopened", "refuted", "dismissed")
    rare = (name for name in ("unchecked", "leads") if counted[name])
    return {name: counted[name] for name in (*names, *rare)}


def open_by_severity(findings: Iterable[TrackedFinding]) -> dict[Severity, int]:
    """Count the open faults by severity, the most severe first. Leads are not counted."""
    counted = Counter(each.severity for each in findings if each.is_open_fault)
    return {severity: counted[severity] for severity in Severity if severity in counted}


def summary_of(findings: Iterable[TrackedFinding], language: Language) -> str:
    """Such as "3 fixed, 2 still open, 1 new"."""
    counts = count_findings(findings)
    more = (
        MESSAGES.say(language, f"summary_{name}", count=counts[name])
        for name in ("reopened", "refuted", "dismissed", "unchecked", "leads")
        if counts.get(name)
    )
    return MESSAGES.say(language, "findings_summary", **counts) + "".join(more)
