"""Searching the index of runs. Every search names a viewer, and finds only what they may read."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, exists, func, literal, select, true

from circle_hub_contracts import RunState

from ...access import unavailable
from ...checks import Spot
from ...records import Record, Store, User, tables
from ...wiring import wired
from .rows import IS_COMPLETED, IS_UNFINISHED, RunRow

_runs, _shares, _reads = tables.runs, tables.shares, tables.reads
_tags = tables.run_tags
_BY_ID = select(_runs).where(_runs.c.id == bindparam("id"))
_CHARACTERS = select(func.coalesce(func.sum(_reads.c.characters), 0)).where(
    _reads.c.run == bindparam("run"), _reads.c.session == bindparam("session")
)


@dataclass(frozen=True, slots=True)
class RunFilter:
    """Each field that is given narrows the search."""

    ids: Collection[str] | None = None
    tasks: Collection[str] | None = None
    state: str | None = None
    owner: str | None = None
    lineage: str | None = None
    family: str | None = None
    takes: str | None = None
    tags: Collection[str] | None = None
    """Only runs that have at least one of these tags."""
    raised_in: str | None = None
    """The end of a run's id. Only runs of its lineage, or that carried findings from it."""
    words: str = ""
    """Each word must be in the title, the file's name or the id."""
    outcome: tuple[tuple[str, str], ...] = ()
    unfinished: bool = False
    waiting: bool = False
    """Only runs that are unfinished, or whose result waits for its next task."""
    submitted: bool = False
    latest_round: bool = False
    """Only completed runs on a document that have no later round of their task and block."""
    own_or_shared: bool = False
    """Leave out the runs that the viewer may read only because they are an admin."""


@wired
class RunIndex:
    store: Store

    def row(self, viewer: User, run_id: str, at: str | None) -> RunRow:
        with self.store.read() as connection:
            row = connection.execute(_BY_ID, {"id": run_id.strip()}).first()
        if row is None:
            raise unavailable("no such run", at)
        if row.owner != viewer.id and not self.count(viewer, RunFilter(ids=[row.id])):
            raise unavailable("another user's run", at)
        return RunRow.of(row)

    def rows(
        self, viewer: User, wanted: RunFilter, limit: int | None = None, offset: int = 0
    ) -> list[RunRow]:
        """The most recently changed first."""
        found = select(_runs).where(*_conditions(viewer, wanted)).order_by(_runs.c.changed.desc())
        with self.store.read() as connection:
            return [RunRow.of(row) for row in connection.execute(found.limit(limit).offset(offset))]

    def count(self, viewer: User, wanted: RunFilter) -> int:
        return self._count(*_conditions(viewer, wanted))

    def followers(self, viewer: User, run_ids: Collection[str]) -> dict[str, list[str]]:
        """By run, the ids of the completed runs on its result that the viewer may read."""
        found: dict[str, list[str]] = {}
        readable = (*_conditions(viewer, RunFilter()), IS_COMPLETED, _runs.c.takes.in_(run_ids))
        with self.store.read() as connection:
            for row in (
                connection.execute(select(_runs.c.takes, _runs.c.id).where(*readable))
                if run_ids
                else ()
            ):
                found.setdefault(row.takes, []).append(row.id)
        return found

    def count_hidden_followers(self, viewer: User, run_id: str) -> int:
        """How many completed runs on a result the viewer may not read."""
        hidden = (_runs.c.takes == run_id, IS_COMPLETED, ~_own_or_shared(viewer))
        return 0 if viewer.admin else self._count(*hidden)

    def packs_in_use(self) -> set[str]:
        """The digests of the pack versions that unfinished runs have pinned."""
        with self.store.read() as connection:
            records = tables.records
            of_runs = select(records).join(_runs, _runs.c.record == records.c.digest)
            bodies = [
                Record.from_row(r).body for r in connection.execute(of_runs.where(IS_UNFINISHED))
            ]
        return {pin["digest"] for b in bodies for pin in (b["pack"], *b.get("extensions", ()))}

    def characters_served(self, run_id: str, session: str) -> int:
        with self.store.read() as connection:
            return int(connection.scalar(_CHARACTERS, {"run": run_id, "session": session}) or 0)

    def served(self, run_id: str) -> list[tuple[str, Spot, Spot]]:
        """Each page of items that was served: to which session, from where, and up to where."""
        with self.store.read() as connection:
            rows = connection.execute(select(_reads).where(_reads.c.run == run_id))
            return [(r.session, (r.from_item, r.from_part), (r.to_item, r.to_part)) for r in rows]

    def _count(self, *conditions: ColumnElement[bool]) -> int:
        with self.store.read() as connection:
            counted = select(func.count()).select_from(_runs).where(*conditions)
            return connection.execute(counted).scalar_one()


def _tagged(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return _runs.c.id.in_(select(_tags.c.run).where(condition))


def _own_or_shared(user: User) -> ColumnElement[bool]:
    shared = select(_shares.c.run).where(_shares.c.user_id == user.id)
    return (_runs.c.owner == user.id) | _runs.c.id.in_(shared)


def _has_later_round(viewer: User) -> ColumnElement[bool]:
    later = _runs.alias("later_round")
    shared = select(_shares.c.run).where(_shares.c.user_id == viewer.id)
    return exists().where(
        true() if viewer.admin else (later.c.owner == viewer.id) | later.c.id.in_(shared),
        later.c.lineage == _runs.c.lineage,
        later.c.task == _runs.c.task,
        later.c.state == RunState.COMPLETED.value,
        later.c.block.is_(None) | (later.c.block == _runs.c.block),
        later.c.created_at > _runs.c.created_at,
    )


def _conditions(viewer: User, wanted: RunFilter) -> list[ColumnElement[bool]]:
    equal = {
        name: getattr(wanted, name) for name in ("state", "owner", "lineage", "family", "takes")
    }
    among = {"id": wanted.ids, "task": wanted.tasks}
    found = [
        true() if viewer.admin and not wanted.own_or_shared else _own_or_shared(viewer),
        *(_runs.c[name] == str(value) for name, value in equal.items() if value),
        *(_runs.c[name].in_(values) for name, values in among.items() if values is not None),
        *(
            _runs.c.title.icontains(word, autoescape=True)
            | _runs.c.id.icontains(word, autoescape=True)
            | _tagged(
                _tags.c.tag.startswith("name:")
                & func.substr(_tags.c.tag, 6).contains(word.casefold(), autoescape=True)
            )
            for word in wanted.words[:200].split()
        ),
        *(
            _runs.c.outcome.contains(json.dumps({field: value})[1:-1], autoescape=True)
            for field, value in wanted.outcome
        ),
    ]
    if wanted.tags is not None:
        found.append(_tagged(_tags.c.tag.in_(wanted.tags)))
    if wanted.raised_in is not None:
        first = _runs.alias("first")
        is_first = first.c.id.endswith(wanted.raised_in, autoescape=True)
        drawn_on = _tagged(
            _tags.c.tag.in_(select(literal("from:") + first.c.lineage).where(is_first))
        )
        found.append(_runs.c.lineage.in_(select(first.c.lineage).where(is_first)) | drawn_on)
    if wanted.unfinished:
        found.append(IS_UNFINISHED)
    if wanted.submitted:
        found.append(_runs.c.turn > 0)
    if wanted.latest_round:
        found += [IS_COMPLETED, _runs.c.target.is_not(None), _runs.c.takes.is_(None)]
        found.append(~_has_later_round(viewer))
    if wanted.waiting:
        later = _runs.alias("later")
        taken_up = exists().where(
            later.c.takes == _runs.c.id, later.c.state == RunState.COMPLETED.value
        )
        found.append(IS_UNFINISHED | (IS_COMPLETED & _runs.c.next_task.is_not(None) & ~taken_up))
    return found
