"""What has been done on the Hub, for its admins."""

import statistics
from dataclasses import dataclass

from ..records import Kind, Record
from ..runs import Caller, Engine
from .actions import hold_to_admin
from .call_log import LoggedCall

WINDOW = 2_000
"""The latest calls, over which the log is searched and usage is counted."""
_ACTIONS = 50


@dataclass(frozen=True, slots=True)
class Usage:
    user: str
    tool: str
    calls: int
    with_codes: int
    median_ms: float


def latest_calls(engine: Engine, caller: Caller, words: str = "") -> list[tuple[str, LoggedCall]]:
    """Each with its time, the newest first. A call must hold all of the words."""
    hold_to_admin(caller)
    wanted = words.casefold().split()
    return [
        (record.created_at, LoggedCall.model_validate(record.body))
        for record in reversed(engine.store.find(Kind.CALL_LOG, last=WINDOW))
        if all(word in str(list(record.body.values())).casefold() for word in wanted)
    ]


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


def latest_actions(engine: Engine, caller: Caller) -> list[Record]:
    hold_to_admin(caller)
    return engine.store.find(Kind.ACTION, last=_ACTIONS)[::-1]
