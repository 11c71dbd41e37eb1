"""The counts of many runs' findings, kept so that a page need not open each run again."""

from collections.abc import Sequence
from dataclasses import dataclass

from circle_hub_contracts import Language, Severity, Text

from ..findings import decisions_of, open_by_severity, summary_of
from ..records import ShapeStore, Store, User
from ..runs import FindingLists, Runs, RunSummary, Verifications
from ..wiring import wired


@dataclass(frozen=True, slots=True)
class Counts:
    summary: Text
    open: dict[Severity, int]
    """The open faults by severity, the most severe first."""

    def has_open(self, least: Severity) -> bool:
        order = list(Severity)
        return any(order.index(each) <= order.index(least) for each in self.open)


@wired
class FindingCounts:
    store: Store
    shapes: ShapeStore
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists

    def of(self, viewer: User, rounds: Sequence[RunSummary]) -> dict[str, Counts]:
        """The counts by run id. A draft's counts include its verifications."""
        verified = self.runs.index.followers(viewer, [run.id for run in rounds])
        overruled = self.verifications.overrulings()
        decided = {
            owner: len(decisions_of(self.store, owner))
            for owner in {run.inputs.waiver_of for run in rounds}
        }

        def counted(run: RunSummary) -> Counts:
            standing = sorted(each for each in verified.get(run.id, ()) if each not in overruled)
            version = (run.revision.number, standing, decided[run.inputs.waiver_of])
            key = f"finding-counts/{run.id}/{viewer.id}/{version}"
            return self.shapes.derived(key, lambda: (self._counted(run), 1_000))

        return {run.id: counted(run) for run in rounds}

    def _counted(self, run: RunSummary) -> Counts:
        found = self.finding_lists.of(self.runs.open(run)).shown
        summary = Text(zh=summary_of(found, Language.ZH), en=summary_of(found, Language.EN))
        return Counts(summary, open_by_severity(found))
