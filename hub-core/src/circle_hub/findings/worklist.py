"""A run's findings as a person works through them: filtered, in an order that decisions keep."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from circle_hub_contracts import Items, Severity, TrackedFinding, cached_property

FINDINGS_ON_A_PAGE = 100
LEAD = "lead"
_GRAVEST_FIRST = list(Severity)


def shown_status(finding: TrackedFinding) -> str:
    """An open lead has a status of its own here, since no count has it among the open ones."""
    return LEAD if finding.is_open and finding.is_lead else finding.status.value


@dataclass(frozen=True, slots=True)
class FindingFilter:
    """Each field that is given narrows the list."""

    status: str = ""
    severity: str = ""
    change: str = ""
    code: str = ""

    def fits(self, finding: TrackedFinding) -> bool:
        wanted = (self.status, self.severity, self.change, self.code)
        has = _facets(finding).values()
        return all(want in ("", value) for want, value in zip(wanted, has, strict=True))


@dataclass(frozen=True, slots=True)
class ListPosition:
    """Where a finding stands among those that fit, or would stand if it still fitted."""

    finding: TrackedFinding
    number: int | None
    """From 1. None if it does not fit."""
    previous: TrackedFinding | None
    next: TrackedFinding | None
    nearest: TrackedFinding | None
    """The row to come back to in the list: its own, else the next, else the last."""
    page: int


@dataclass(frozen=True)
class Worklist:
    findings: Sequence[TrackedFinding]
    items: Items
    wanted: FindingFilter

    @cached_property
    def fitting(self) -> list[TrackedFinding]:
        return [each for each in self._ordered if self.wanted.fits(each)]

    @property
    def pages(self) -> int:
        return _page_of(max(len(self.fitting) - 1, 0))

    def page(self, number: int) -> list[TrackedFinding]:
        return self.fitting[(number - 1) * FINDINGS_ON_A_PAGE : number * FINDINGS_ON_A_PAGE]

    def counts(self) -> dict[str, Counter[str]]:
        """For each field of the filter, how many each value would leave, with the others kept."""
        counted = {}
        for name in asdict(self.wanted):
            others = replace(self.wanted, **{name: ""})
            counted[name] = Counter(_facets(f)[name] for f in self._ordered if others.fits(f))
        return counted

    def place_of(self, key: str) -> ListPosition | None:
        at = next((at for at, each in enumerate(self._ordered) if each.key == key), None)
        if at is None:
            return None
        finding, fitting = self._ordered[at], self.fitting
        before, fits = sum(map(self.wanted.fits, self._ordered[:at])), self.wanted.fits(finding)
        nearest = max(min(before, len(fitting) - 1), 0)
        return ListPosition(
            finding,
            number=before + 1 if fits else None,
            previous=fitting[before - 1] if before else None,
            next=fitting[before + fits] if before + fits < len(fitting) else None,
            nearest=fitting[nearest] if fitting else None,
            page=_page_of(nearest),
        )

    @cached_property
    def _ordered(self) -> list[TrackedFinding]:
        """The gravest first, then as their cases stand in the document."""
        index = self.items.index
        return sorted(
            self.findings,
            key=lambda f: (_GRAVEST_FIRST.index(f.severity), index.get(f.item or "", -1)),
        )


def _facets(finding: TrackedFinding) -> dict[str, str]:
    return {
        "status": shown_status(finding),
        "severity": finding.severity.value,
        "change": finding.change.value,
        "code": finding.code,
    }


def _page_of(index: int) -> int:
    return index // FINDINGS_ON_A_PAGE + 1
