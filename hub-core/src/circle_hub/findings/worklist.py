"""A run's findings as a filtered worklist, whose order does not change with decisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from circle_hub_contracts import Items, Severity, TrackedFinding, cached_property

FINDINGS_ON_A_PAGE = 100
LEAD = "lead"
_GRAVEST_FIRST = list(Severity)


def shown_status(finding: TrackedFinding) -> str:
    """The status to show. Open leads get their own, since they are not counted as open."""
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
    """A finding's position in the filtered list, even if it no longer matches the filter."""

    finding: TrackedFinding
    number: int | None
    """Its number in the list, from 1. None if it does not match the filter."""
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
        """For each filter field, how many findings each value would match, given the others."""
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
        """The most severe first, then in document order."""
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
