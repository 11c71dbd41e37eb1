"""Completed runs as the records alone tell them, for decisions that must not trust an index."""

from dataclasses import dataclass

from circle_hub_contracts import RunState

from ...checks import Verdict
from ...records import Kind, Store, User
from ..stored import AcceptedResult, RunInputs, RunRevision
from .rows import shared_users


@dataclass(frozen=True, slots=True)
class Recorded:
    inputs: RunInputs
    draft: RunInputs | None
    """The run whose result it took."""
    verdict: Verdict
    is_readable: bool


def completed_on(store: Store, viewer: User, task: str, target: str) -> list[Recorded]:
    """A task's completed runs on some bytes, which the viewer may read or whose draft they may."""
    # Each record's digest is checked as it is read, so no edit can hide a run from this filter.
    started = (
        r.body for r in store.find(Kind.RUN) if (r.body["target"] or {}).get("digest") == target
    )
    on_target = {body["run"]: RunInputs.model_validate(body) for body in started}

    def may_read(inputs: RunInputs) -> bool:
        if viewer.admin or viewer.id in (inputs.owner, *inputs.readers):
            return True
        return viewer.id in shared_users(inputs.run, store.find(Kind.AUTHORIZATION, inputs.run))

    found = []
    for inputs in (each for each in on_target.values() if each.task == task):
        turns = store.find(Kind.VALIDATION_RESULT, inputs.run)
        last = next((each for each in turns if each.body["state"] == RunState.COMPLETED), None)
        if last is None:
            continue
        handed = inputs.handed_over and AcceptedResult.model_validate(
            store.require(inputs.handed_over).body
        )
        draft = on_target[handed.run] if handed else None
        outcome = RunRevision.model_validate(last.body).outcome or {}
        verdict = Verdict(inputs.run, draft.run if draft else inputs.run, outcome, last.seq)
        if (is_readable := may_read(inputs)) or (draft and may_read(draft)):
            found.append(Recorded(inputs, draft, verdict, is_readable))
    return found
