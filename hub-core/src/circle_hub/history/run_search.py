"""Searching runs a page at a time, labelled in their packs' own terms."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from circle_hub_contracts import JsonObject, RunState, Severity, Text

from ..access import Caller
from ..builtin import built_in_packs
from ..findings import decisions_of
from ..packs import Packs, PackVersion
from ..records import Accounts, Store
from ..runs import PackCalls, RunFilter, RunIndex, RunRow, Runs
from ..wiring import wired
from .finding_counts import Counts, FindingCounts

RUNS_ON_A_PAGE = 50
LATEST_DOCUMENTS = 500


@dataclass(frozen=True, slots=True)
class Grade:
    """One field of an outcome."""

    field: str
    value: str
    name: Text
    meaning: Text | None
    tone: Literal["bad", "middling", "good", ""]
    """How good the value is on the pack's scale. Empty if there is no scale."""


@dataclass(frozen=True, slots=True)
class ListedRun:
    row: RunRow
    owner: str
    task: Text
    outcome: list[Grade]
    waits_for: Text | None
    """The next task, if it has not been run on this result yet."""
    file: str = ""
    counts: Counts | None = None
    """Set only when the runs were searched by their findings."""


class Glossary:
    """What the active packs call their tasks and values."""

    def __init__(self, packs: Sequence[PackVersion]) -> None:
        self._labels = {pack.name: pack.manifest.labels for pack in packs}
        self._tasks = {f"{p.name}.{task.name}": task for p in packs for task in p.manifest.tasks}

    def title(self, task: str) -> Text:
        return self._tasks[task].title if task in self._tasks else Text.plain(task)

    def scales(self, task: str) -> dict[str, tuple[str, ...]]:
        """The ordered fields of all outcomes of the task's pack."""
        pack = task.partition(".")[0]
        siblings = (each for name, each in self._tasks.items() if name.startswith(f"{pack}."))
        return {field: order for each in siblings for field, order in each.worst_first.items()}

    def choices(self, tasks: list[str]) -> list[tuple[str, Text, tuple[str, ...]]]:
        """What to filter by: each ordered field of the tasks' outcomes, its name and values."""
        names: dict[str, Text] = {}
        values: dict[str, tuple[str, ...]] = {}
        for task in tasks:
            labels = self._labels[task.partition(".")[0]]
            for field, order in self.scales(task).items():
                if field in labels:
                    names[field] = labels[field]
                values[field] = tuple(dict.fromkeys((*values.get(field, ()), *order)))
        return [(name, names.get(name, Text.plain(name)), each) for name, each in values.items()]

    def grades(self, task: str, outcome: JsonObject | None) -> list[Grade]:
        labels, scales = self._labels.get(task.partition(".")[0], {}), self.scales(task)
        shown = {
            field: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for field, value in (outcome or {}).items()
            if value is not None and not isinstance(value, dict | list)
        }
        return [
            Grade(
                field,
                value,
                labels.get(field, Text.plain(field)),
                labels.get(value),
                _tone(value, scales.get(field, ())),
            )
            for field in dict.fromkeys((*scales, *shown))
            if (value := shown.get(field))
        ]


@wired
class RunSearch:
    store: Store
    accounts: Accounts
    packs: Packs
    index: RunIndex
    runs: Runs
    pack_calls: PackCalls
    finding_counts: FindingCounts

    def glossary(
        self,
    ) -> Glossary:
        return Glossary([*self.packs.active(), *built_in_packs(reads_knowledge=True)])

    def find_runs(
        self, caller: Caller, wanted: RunFilter, page: int
    ) -> tuple[list[ListedRun], int]:
        """One page of runs (numbered from 1), and the total count."""
        found = self.index.rows(
            caller.user, wanted, limit=RUNS_ON_A_PAGE, offset=(page - 1) * RUNS_ON_A_PAGE
        )
        return self.listed(caller, found), self.index.count(caller.user, wanted)

    def find_by_open_findings(
        self, caller: Caller, wanted: RunFilter, least: Severity, page: int
    ) -> tuple[list[ListedRun], int]:
        """Findings are not indexed, so only the latest documents are searched."""
        rounds = self.runs.find(caller.user, replace(wanted, latest_round=True), LATEST_DOCUMENTS)
        counts = self.finding_counts.of(caller.user, rounds)
        found = [run.row for run in rounds if run.row and counts[run.id].has_open(least)]
        shown = self.listed(caller, found[(page - 1) * RUNS_ON_A_PAGE : page * RUNS_ON_A_PAGE])
        return [replace(each, counts=counts[each.row.id]) for each in shown], len(found)

    def count_waiting(self, caller: Caller) -> int:
        return self.index.count(caller.user, RunFilter(waiting=True))

    def as_waived(self, caller: Caller, found: list[RunRow]) -> list[RunRow]:
        """The rows, with the counts of computed runs updated for their owners' waivers."""
        computed = {name for name, task in self.packs.tasks().items() if not task.needs_model}
        counting = [row for row in found if row.task in computed and row.target and row.outcome]
        waiving = {
            owner for owner in {row.owner for row in counting} if decisions_of(self.store, owner)
        }
        outcomes = {
            run.id: self.pack_calls.outcome(self.runs.open(run))
            for row in counting
            if row.owner in waiving
            for run in self.runs.find(caller.user, RunFilter(ids=[row.id]))
        }
        return [replace(row, outcome=outcomes.get(row.id, row.outcome)) for row in found]

    def listed(self, caller: Caller, found: list[RunRow]) -> list[ListedRun]:
        glossary, names = self.glossary(), self.accounts.names()
        done = [row.id for row in found if row.state is RunState.COMPLETED]
        waiting = {
            row.id for row in self.index.rows(caller.user, RunFilter(ids=done, waiting=True))
        }
        files = {
            run.row.id: run.inputs.target.source.name
            for run in self.runs.find(caller.user, RunFilter(ids=[row.id for row in found]))
            if run.row and run.inputs.target
        }
        return [
            ListedRun(
                row,
                names.get(row.owner, row.owner),
                glossary.title(row.task),
                glossary.grades(row.task, row.outcome),
                glossary.title(row.next_task) if row.next_task and row.id in waiting else None,
                files.get(row.id, ""),
            )
            for row in self.as_waived(caller, found)
        ]


def _tone(value: str, worst_first: tuple[str, ...]) -> Literal["bad", "middling", "good", ""]:
    if value not in worst_first:
        return ""
    share = (worst_first.index(value) + 0.5) / len(worst_first)
    return "bad" if share < 1 / 3 else "middling" if share < 2 / 3 else "good"
