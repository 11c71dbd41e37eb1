"""A document's rounds: each check or draft of its lineage, with the runs that followed it."""

from dataclasses import dataclass

from circle_hub_contracts import RunState

from ..access import Caller
from ..runs import Run, RunFilter, RunRow, Runs
from ..wiring import wired
from .finding_counts import Counts, FindingCounts
from .run_search import ListedRun, RunSearch

ROUNDS_ON_A_PAGE = 10


@dataclass(frozen=True, slots=True)
class ShownRound:
    number: int
    run: ListedRun
    followers: list[ListedRun]
    """Its verifications, and the runs on their results."""
    counts: Counts | None
    is_current: bool


@dataclass(frozen=True, slots=True)
class Timeline:
    """The rows of a lineage that a viewer may read, oldest first."""

    rounds: list[tuple[int, RunRow]]
    """Each round with its number. The blocks of one round share a number."""
    followers: dict[str, list[RunRow]]
    current: RunRow

    @property
    def count(self) -> int:
        return self.rounds[-1][0]

    @property
    def later(self) -> RunRow | None:
        """The latest completed round that has taken the current one's place."""
        now = self.current
        found = (
            row
            for _, row in reversed(self.rounds)
            if row.created_at > now.created_at and row.state is RunState.COMPLETED
            if row.task == now.task and row.block in (None, now.block)
        )
        return next(found, None)


@wired
class Timelines:
    runs: Runs
    run_search: RunSearch
    finding_counts: FindingCounts

    def of(self, run: Run) -> Timeline:
        found = self.runs.index.rows(run.viewer, RunFilter(lineage=run.inputs.lineage))
        rounds: list[tuple[int, RunRow]] = []
        followers: dict[str, list[RunRow]] = {}
        round_of: dict[str, RunRow] = {}
        for row in sorted(found, key=lambda row: row.created_at):
            round_of[row.id] = first = round_of.get(row.takes or "", row)
            if first is not row:
                followers.setdefault(first.id, []).append(row)
                continue
            number, last = rounds[-1] if rounds else (0, None)
            rounds.append((number + (last is None or not _is_one_round(last, row)), row))
        return Timeline(rounds, followers, round_of[run.id])

    def page(self, caller: Caller, timeline: Timeline, number: int) -> list[ShownRound]:
        """One page of rounds, the latest first."""
        shown = timeline.rounds[::-1][(number - 1) * ROUNDS_ON_A_PAGE :][:ROUNDS_ON_A_PAGE]
        on_documents = RunFilter(ids=[r.id for _, r in shown if r.target and not r.takes])
        counts = self.finding_counts.of(caller.user, self.runs.find(caller.user, on_documents))
        rows = [each for _, row in shown for each in (row, *timeline.followers.get(row.id, ()))]
        listed = {each.row.id: each for each in self.run_search.listed(caller, rows)}
        return [
            ShownRound(
                round_number,
                listed[row.id],
                [listed[each.id] for each in timeline.followers.get(row.id, ())],
                counts.get(row.id),
                row is timeline.current,
            )
            for round_number, row in shown
        ]


def _is_one_round(earlier: RunRow, later: RunRow) -> bool:
    """Whether the later run continues the earlier one, or covers another block of its file."""
    blocks = {earlier.block, later.block} - {None}
    return earlier.successor == later.id or (len(blocks) == 2 and earlier.family == later.family)
