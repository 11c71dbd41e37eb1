"""Finding runs, a page at a time, with the words that their packs have for them."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import ColumnElement

from circle_hub_contracts import JsonObject, RunState, Text

from ..records import OPERATOR, tables
from ..runs import Caller, Engine, RunRow, count, find, is_waiting, offers, outcome_of, rows
from ..runs.waivers import waivers_of

PAGE = 50
_runs = tables.runs


@dataclass(frozen=True, slots=True)
class Grade:
    """One field of an outcome."""

    field: str
    value: str
    name: Text
    meaning: Text | None
    tone: Literal["bad", "middling", "good", ""]
    """Where it stands in the pack's order, if there is one."""


@dataclass(frozen=True, slots=True)
class Listed:
    row: RunRow
    owner: str
    task: Text
    outcome: list[Grade]
    waits_for: Text | None
    """The task that has not yet taken up its result."""


@dataclass(frozen=True, slots=True)
class Wanted:
    words: str = ""
    state: str = ""
    task: str = ""
    grades: tuple[tuple[str, str], ...] = ()
    """Fields of the outcome, with their values."""
    waiting: bool = False


class Glossary:
    """What the active packs call their tasks and values."""

    def __init__(self, engine: Engine) -> None:
        # An admin's offers add the tasks that come with the Hub.
        offered = offers(engine, engine.accounts.named(OPERATOR))
        packs = [*engine.packs.active(), *(offer.pack for offer in offered)]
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


def find_runs(
    engine: Engine, caller: Caller, wanted: Wanted, page: int
) -> tuple[list[Listed], int]:
    """One page, from 1, and the count of all."""
    conditions = _conditions(wanted)
    found = rows(engine, caller.user, *conditions, limit=PAGE, offset=(page - 1) * PAGE)
    return listed(engine, caller, found), count(engine, caller.user, *conditions)


def count_waiting(engine: Engine, caller: Caller) -> int:
    return count(engine, caller.user, is_waiting())


def as_waived(engine: Engine, caller: Caller, found: list[RunRow]) -> list[RunRow]:
    """The rows, with the counts of computed runs as their owners' waivers leave them."""
    computed = {name for name, task in engine.packs.tasks().items() if not task.needs_model}
    counting = [row for row in found if row.task in computed and row.target and row.outcome]
    waiving = {
        owner for owner in {row.owner for row in counting} if waivers_of(engine.store, owner)
    }
    outcomes = {
        run.id: outcome_of(run)
        for row in counting
        if row.owner in waiving
        for run in find(engine, caller.user, _runs.c.id == row.id)
    }
    return [replace(row, outcome=outcomes.get(row.id, row.outcome)) for row in found]


def listed(engine: Engine, caller: Caller, found: list[RunRow]) -> list[Listed]:
    glossary, names = Glossary(engine), engine.accounts.names()
    done = [row.id for row in found if row.state is RunState.COMPLETED]
    waiting = {row.id for row in rows(engine, caller.user, _runs.c.id.in_(done), is_waiting())}
    return [
        Listed(
            row,
            names.get(row.owner, row.owner),
            glossary.title(row.task),
            glossary.grades(row.task, row.outcome),
            glossary.title(row.next_task) if row.next_task and row.id in waiting else None,
        )
        for row in as_waived(engine, caller, found)
    ]


def _conditions(wanted: Wanted) -> list[ColumnElement[bool]]:
    equal = {"state": wanted.state, "task": wanted.task}
    return [
        *(_runs.c[name] == value for name, value in equal.items() if value),
        *(
            _runs.c.title.icontains(word, autoescape=True)
            | _runs.c.id.icontains(word, autoescape=True)
            for word in wanted.words[:200].split()
        ),
        *(
            _runs.c.outcome.contains(json.dumps({field: value})[1:-1], autoescape=True)
            for field, value in wanted.grades
        ),
        *([is_waiting()] if wanted.waiting else []),
    ]


def _tone(value: str, worst_first: tuple[str, ...]) -> Literal["bad", "middling", "good", ""]:
    if value not in worst_first:
        return ""
    share = (worst_first.index(value) + 0.5) / len(worst_first)
    return "bad" if share < 1 / 3 else "middling" if share < 2 / 3 else "good"
