"""Completed runs as the records alone tell them, for decisions that must not trust an index."""

from dataclasses import dataclass

from circle_hub_contracts import RunState

from ..records import Kind, Store, User
from .index import shared_users
from .stored import Judged, Locked, Turn
from .verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Recorded:
    locked: Locked
    draft: Locked | None
    """The run whose result it took."""
    verdict: Verdict
    is_readable: bool


def completed_on(store: Store, viewer: User, task: str, target: str) -> list[Recorded]:
    """A task's completed runs on some bytes, which the viewer may read or whose draft they may."""
    # Each record's digest is checked as it is read, so no edit can hide a run from this filter.
    started = (
        r.body for r in store.find(Kind.RUN) if (r.body["target"] or {}).get("digest") == target
    )
    on_target = {body["run"]: Locked.model_validate(body) for body in started}

    def may_read(locked: Locked) -> bool:
        if viewer.admin or viewer.id in (locked.owner, *locked.readers):
            return True
        return viewer.id in shared_users(locked.run, store.find(Kind.AUTHORIZATION, locked.run))

    found = []
    for locked in (each for each in on_target.values() if each.task == task):
        turns = store.find(Kind.VALIDATION_RESULT, locked.run)
        last = next((each for each in turns if each.body["state"] == RunState.COMPLETED), None)
        if last is None:
            continue
        handed = locked.handed_over and Judged.model_validate(
            store.require(locked.handed_over).body
        )
        draft = on_target[handed.run] if handed else None
        outcome = Turn.model_validate(last.body).outcome or {}
        verdict = Verdict(locked.run, draft.run if draft else locked.run, outcome, last.seq)
        if (is_readable := may_read(locked)) or (draft and may_read(draft)):
            found.append(Recorded(locked, draft, verdict, is_readable))
    return found
