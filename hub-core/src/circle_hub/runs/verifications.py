"""A result's verifications, which of them counts, and admins' overrulings."""

import sys
from dataclasses import dataclass

from circle_hub_contracts import JsonObject, Result, RunState, cached_property

from ..access import Caller, require_admin
from ..checks import Verdict, badness, worst_fields, worst_of_each_draft
from ..records import Accounts, Kind, Store
from ..wiring import wired
from ..wording import MESSAGES
from .loading import Runs
from .run import Run, RunSummary
from .storage.query import RunFilter
from .stored import Overruling

_OVERRULINGS = "overrulings"


@dataclass(frozen=True)
class VerificationList:
    """The completed runs on one result that the viewer may read."""

    draft: str
    readable: list[RunSummary]
    """Oldest first."""
    overruled: dict[str, Overruling]
    hidden: int

    @cached_property
    def standing(self) -> RunSummary | None:
        """The verification that counts: the worst not overruled, and on a tie the latest."""
        counted = [each for each in self.readable if each.id not in self.overruled]
        return max(reversed(counted), key=_badness, default=None)

    def is_better(self, run: RunSummary) -> bool:
        return bool(
            run.revision.outcome and self.standing and _badness(run) < _badness(self.standing)
        )

    def following(self, run: RunSummary) -> RunSummary | None:
        """The verification that counts, if `run` is the draft that was verified."""
        return self.standing if self.draft == run.id else None

    @property
    def version(self) -> object:
        """A cache key that changes whenever a report on these verifications would change."""
        shown = [(each.id, sorted(each.withheld)) for each in self.readable]
        return shown, sorted(self.overruled), self.hidden


@wired
class Verifications:
    store: Store
    accounts: Accounts
    runs: Runs

    def of(self, run: Run) -> VerificationList:
        """The verifications of the run's result or, for a verification, of the draft it checks."""
        draft = run.handed_over.run if run.handed_over and run.needs_independence else run.id
        found = self.runs.find(run.viewer, RunFilter(takes=draft, state=RunState.COMPLETED))[::-1]
        task = run.task.next_task if draft == run.id else run.inputs.task
        found = [each for each in found if each.inputs.task == task] or found
        lifted = self.overrulings() if found else {}
        overruled = {each.id: lifted[each.id] for each in found if each.id in lifted}
        hidden = self.runs.index.count_hidden_followers(run.viewer, draft)
        return VerificationList(draft, found, overruled, hidden)

    def overall(self, run: RunSummary, own: JsonObject | None = None) -> JsonObject | None:
        """For a block's run: the worst outcome of all blocks, once every block has one.

        `own` is this run's outcome, if that is not stored yet.
        """
        inputs, scales = run.inputs, run.task.worst_first
        if inputs.block is None or not scales:
            return None
        together = RunFilter(family=inputs.family, tasks=[inputs.task], state=RunState.COMPLETED)
        lifted = self.overrulings()
        found = [row for row in self.runs.index.rows(run.viewer, together) if row.id not in lifted]
        verdicts = [Verdict(r.id, r.takes or r.id, r.outcome or {}, r.changed) for r in found]
        block_of = {row.id: row.block for row in found} | {run.id: inputs.block.id}
        if own is not None:
            verdicts.append(
                Verdict(run.id, (run.row and run.row.takes) or run.id, own, sys.maxsize)
            )
        blocks = [block.id for block in self.runs.part_of(inputs).projection.blocks]
        outcomes: dict[str, JsonObject] = {}
        for verdict in worst_of_each_draft(verdicts, scales):
            block = block_of[verdict.run]
            outcomes |= dict.fromkeys([block] if block else blocks, verdict.outcome)
        if any(block not in outcomes for block in blocks):
            return None
        return worst_fields([outcomes[block] for block in blocks], scales)

    def results_of_lineage(self, run: Run) -> tuple[Result, ...]:
        """The results of the lineage's completed runs that are not overruled, oldest first.

        A pack that verifies its own task's result gets the history as the author sees it. Otherwise
        an author could hide earlier rejections by asking another reviewer.
        """
        viewers, handed = [run.viewer], run.handed_over
        if handed and handed.task.partition(".")[0] == run.inputs.pack.name:
            viewers.append(self.accounts.with_id(self.runs.recorded_inputs(handed.run).owner))
        lineage = RunFilter(lineage=run.inputs.lineage, state=RunState.COMPLETED)
        found = {each.id: each for user in viewers for each in self.runs.find(user, lineage)}
        lifted = self.overrulings()
        ordered = sorted(found.values(), key=lambda each: each.row.changed if each.row else 0)
        return tuple(filter(None, (self.runs.result_of(r) for r in ordered if r.id not in lifted)))

    def overrulings(self) -> dict[str, Overruling]:
        """By the id of the overruled run."""
        records = self.store.find(Kind.AUTHORIZATION, _OVERRULINGS)
        return {record.body["run"]: Overruling.model_validate(record.body) for record in records}

    def overrule(self, caller: Caller, run_id: str, reason: str) -> JsonObject:
        run = self.runs.get(caller.user, run_id, None)
        require_admin(caller)
        if run.state is not RunState.COMPLETED or not run.inputs.handed_over:
            raise MESSAGES.error("nothing_to_overrule", run=run.id)
        if not reason.strip():
            raise MESSAGES.error("overruling_needs_reason")
        body = Overruling(run=run.id, by=caller.user.name, reason=reason.strip())
        with self.store.write() as connection:
            self.store.append(
                connection,
                Kind.AUTHORIZATION,
                body,
                caller.provenance(_OVERRULINGS),
                "overruling@1",
            )
        return {"run": run.id, "overruled": True}


def _badness(run: RunSummary) -> tuple[int, ...]:
    return badness(run.revision.outcome or {}, run.task.worst_first)
