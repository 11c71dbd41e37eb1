"""What has been done on the Hub, for its admins."""

import statistics
from dataclasses import dataclass

from ..access import Caller, require_admin
from ..records import Kind, Record, Store
from ..tools import LoggedCall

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


@dataclass(frozen=True)
class Activity:
    store: Store

    def latest_calls(self, caller: Caller, words: str = "") -> list[tuple[str, LoggedCall]]:
        """Each with its time, the newest first. A call must hold all of the words."""
        require_admin(caller)
        wanted = words.casefold().split()
        return [
            (record.created_at, LoggedCall.model_validate(record.body))
            for record in reversed(self.store.find(Kind.CALL_LOG, last=WINDOW))
            if all(word in str(list(record.body.values())).casefold() for word in wanted)
        ]

    def latest_actions(self, caller: Caller) -> list[Record]:
        require_admin(caller)
        return self.store.find(Kind.ACTION, last=_ACTIONS)[::-1]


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
