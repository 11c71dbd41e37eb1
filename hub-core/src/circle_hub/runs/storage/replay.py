"""Reading completed runs from the records, for decisions that must not trust an index."""

from collections.abc import Sequence
from dataclasses import dataclass

from circle_hub_contracts import RunState

from ...checks import Verdict
from ...records import Kind, Store, User
from ..stored import AcceptedResult, RunInputs, RunRevision
from .rows import RunRow, shared_users


@dataclass(frozen=True, slots=True)
class Recorded:
    inputs: RunInputs
    draft: RunInputs | None
    """The run whose result it works on."""
    verdict: Verdict
    is_readable: bool
    records: tuple[str, str]
    """The digests of its `run` record and of its latest revision."""

    def agrees_with(self, row: RunRow | None) -> bool:
        takes = self.draft.run if self.draft else None
        return row is not None and (row.state, row.takes, row.record, row.latest) == (
            RunState.COMPLETED,
            takes,
            *self.records,
        )


def started_on(
    store: Store, digest: str, content: str | None = None, name: str | None = None
) -> list[RunInputs]:
    """The runs on this file digest or content digest. Runs with no content digest match by name."""
    # Each record's digest is checked as it is read, so no edit can hide a run from this filter.
    bodies = (record.body for record in store.find(Kind.RUN) if record.body["target"])
    return [
        RunInputs.model_validate(body)
        for body in bodies
        if body["target"]["digest"] == digest
        or (
            body["content"] == content
            if body.get("content")
            else body["target"]["source"]["name"] == name
        )
    ]


def completed_among(
    store: Store, viewer: User, task: str, started: Sequence[RunInputs]
) -> list[Recorded]:
    """A task's completed runs, where the viewer may read the run or its draft."""
    on_target = {each.run: each for each in started}

    def may_read(inputs: RunInputs) -> bool:
        if viewer.admin or viewer.id in (inputs.owner, *inputs.readers):
            return True
        return viewer.id in shared_users(inputs.run, store.find(Kind.AUTHORIZATION, inputs.run))

    found = []
    for inputs in (each for each in on_target.values() if each.task == task):
        revisions = store.find(Kind.VALIDATION_RESULT, inputs.run)
        last = next((each for each in revisions if each.body["state"] == RunState.COMPLETED), None)
        if last is None:
            continue
        handed = inputs.handed_over and AcceptedResult.model_validate(
            store.require(inputs.handed_over).body
        )
        draft = on_target[handed.run] if handed else None
        outcome = RunRevision.model_validate(last.body).outcome or {}
        verdict = Verdict(inputs.run, draft.run if draft else inputs.run, outcome, last.seq)
        if (is_readable := may_read(inputs)) or (draft and may_read(draft)):
            records = store.find(Kind.RUN, inputs.run)[0].digest, revisions[-1].digest
            found.append(Recorded(inputs, draft, verdict, is_readable, records))
    return found
