"""The findings that count at the gate, where several users have reviewed the same cases."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from circle_hub_contracts import FindingEventKind as Event
from circle_hub_contracts import FindingStatus, Severity, TrackedFinding

_GRAVEST_FIRST = list(Severity)
_DECISIONS = (Event.DISMISSED, Event.CONFIRMED, Event.REOPENED)


@dataclass(frozen=True, slots=True)
class OwnedFinding:
    finding: TrackedFinding
    owner: str
    """The user whose decisions apply to it."""
    fault: str | None
    """For what code found, the digest that tells the fault from every other."""


def standing_findings(
    found: Iterable[OwnedFinding], is_admin: Callable[[str], bool]
) -> list[OwnedFinding]:
    """One entry for each finding, the most severe first. `found` has the latest round first.

    A member decides only on their own copy of a finding, so it is open if any owner's copy is.
    """
    latest: dict[tuple[str, str], OwnedFinding] = {}
    for each in found:
        known = latest.setdefault((each.owner, each.finding.key), each)
        if each.finding.history[-1].at > known.finding.history[-1].at:
            latest[each.owner, each.finding.key] = each
    copies: dict[object, dict[str, OwnedFinding]] = defaultdict(dict)
    for each in latest.values():
        # Separate reviews give the same fault different keys.
        f = each.finding
        name = (each.fault or (f.code, str(f.case), f.text.en)) if f.by == "code" else f.key
        copies[name].setdefault(each.owner, each)
    standing = (_standing([*each.values()], is_admin) for each in copies.values())
    return sorted(standing, key=lambda each: _GRAVEST_FIRST.index(each.finding.severity))


def _standing(copies: Sequence[OwnedFinding], is_admin: Callable[[str], bool]) -> OwnedFinding:
    still_open = [
        each
        for each in copies
        if each.finding.is_open_fault
        and not any(_closes(other.finding, each.finding, is_admin) for other in copies)
    ]
    closed = (each for each in copies if not each.finding.is_open_fault)
    if not still_open:
        return min(closed, key=lambda each: each.finding.status is FindingStatus.FIXED)
    return min(still_open, key=lambda each: _GRAVEST_FIRST.index(each.finding.severity))


def _closes(other: TrackedFinding, found: TrackedFinding, is_admin: Callable[[str], bool]) -> bool:
    """Whether what became of another owner's copy holds for this one too."""
    if other.status is FindingStatus.REFUTED:
        return not (found.verdict or found.is_confirmed)
    decided = [e for e in (*found.history, *other.history) if e.event in _DECISIONS]
    last = max(decided, key=lambda each: each.at, default=None)
    is_dismissed = other.status is FindingStatus.DISMISSED
    return bool(
        is_dismissed and last and last.event is Event.DISMISSED and is_admin(last.user or "")
    )
