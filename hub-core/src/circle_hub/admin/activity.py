"""What has been done on the Hub, for its admins."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import select

from circle_hub_contracts import Language

from ..access import Caller, require_admin
from ..proof import SEALS
from ..records import Accounts, Kind, Record, Store, tables
from ..tools import LoggedCall
from ..wiring import wired

WINDOW = 2_000
"""How many of the latest calls are searched and counted for usage."""
_AT_A_TIME = 200
_KIND, _SUBJECT = tables.records.c.kind, tables.records.c.subject
_IS_AN_ADMINS = (
    (
        _KIND.in_([Kind.ACTION.value])
        & (_SUBJECT != SEALS)
        & ~_SUBJECT.startswith("run_", autoescape=True)
    )
    | _KIND.in_([Kind.PACK_VERSION.value])
    | (_KIND.in_([Kind.AUTHORIZATION.value]) & _SUBJECT.in_(("rulings", "overrulings")))
)
"""Seals and the lines that runs send to beds have pages of their own."""
_NAMED_BY_SCHEMA = {
    "pack_version@1": ("pack.install", ("name", "version", "wheel")),
    "beside@1": ("pack.found", ("name", "version")),
    "pack_settings@1": ("pack.configure", ("pack", "settings")),
    "ruling@1": ("ruling.add", ("task", "requirement", "value", "why")),
    "overruling@1": ("run.overrule", ("run", "reason")),
    "sync@1": ("knowledge.sync", ("product",)),
    "index@1": ("knowledge.index", ("pointer",)),
}
"""For records with no `action`: the action's name, and the fields that describe it."""
_FIRST = ("user", "name", "pack", "product", "bed", "alias", "build", "version")


@dataclass(frozen=True, slots=True)
class Action:
    at: str
    by: str | None
    """`None` where the Hub did it by itself."""
    name: str
    details: tuple[tuple[str, str], ...]

    def holds(self, word: str) -> bool:
        texts = (self.at, self.by or "", self.name, *map("=".join, self.details))
        return any(word in each.casefold() for each in texts)


@dataclass(frozen=True, slots=True)
class Usage:
    user: str
    tool: str
    calls: int
    with_codes: int
    median_ms: float


@wired
class Activity:
    store: Store
    accounts: Accounts

    def latest_calls(self, caller: Caller, words: str = "") -> list[tuple[str, LoggedCall]]:
        """The calls that contain all the words, with their times, newest first."""
        require_admin(caller)
        wanted = words.casefold().split()
        return [
            (record.created_at, LoggedCall.model_validate(record.body))
            for record in reversed(self.store.find(Kind.CALL_LOG, last=WINDOW))
            if all(word in str(list(record.body.values())).casefold() for word in wanted)
        ]

    def actions(self, caller: Caller, words: str, skip: int, limit: int) -> list[Action]:
        """The recorded actions that contain all the words, newest first."""
        require_admin(caller)
        wanted, names = words.casefold().split(), self.accounts.names()
        every = (_action(each, names, caller.language) for each in self._action_records())
        return list(islice((a for a in every if all(map(a.holds, wanted))), skip, skip + limit))

    def _action_records(self) -> Iterator[Record]:
        seq = tables.records.c.seq
        some = newest = (
            select(tables.records).where(_IS_AN_ADMINS).order_by(seq.desc()).limit(_AT_A_TIME)
        )
        while True:
            with self.store.read() as connection:
                rows = connection.execute(some).all()
            yield from map(Record.from_row, rows)
            if len(rows) < _AT_A_TIME:
                return
            some = newest.where(seq < rows[-1].seq)


def _action(record: Record, names: dict[str, str], language: Language) -> Action:
    body = record.body
    name, fields = _NAMED_BY_SCHEMA.get(record.schema, (body.get("action", record.schema), body))
    about = {key: body.get(key) for key in fields if key != "action"}
    if record.schema == "product@1":
        name = "product.add" if body["to"] else "product.remove"
        about = {"product": body["product"], "pack": (body["to"] or body["from"])["pack"]}
    details = (pair for pair in _flat("", about, language) if pair[0] != "by")
    ranked = sorted(details, key=lambda pair: (*_FIRST, pair[0]).index(pair[0]))
    return Action(record.created_at, names.get(record.provenance.user or ""), name, tuple(ranked))


def _flat(key: str, value: Any, language: Language) -> Iterator[tuple[str, str]]:
    """Each value that is not empty, under its own key."""
    if isinstance(value, dict) and value.keys() == set(Language):
        yield key, value[language]
    elif isinstance(value, dict):
        for inner, each in value.items():
            name = f"{key}.{inner}" if key in ("revoked", "secrets") or "." in key else inner
            yield from _flat(name, each, language)
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        yield from _flat(key, ", ".join(value), language)
    elif value not in (None, ""):
        yield key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def usage(calls: list[tuple[str, LoggedCall]]) -> list[Usage]:
    groups: dict[tuple[str, str], list[LoggedCall]] = {}
    for _, call in calls:
        groups.setdefault((call.user, call.tool), []).append(call)
    return [
        Usage(
            user,
            tool,
            len(made),
            sum(bool(call.codes) for call in made),
            statistics.median(call.duration_ms for call in made),
        )
        for (user, tool), made in sorted(groups.items())
    ]
