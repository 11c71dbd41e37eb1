"""People dismiss, confirm, reopen and comment on findings. No MCP tool can."""

from collections.abc import Sequence

from circle_hub_contracts import FindingEventKind as Event
from circle_hub_contracts import FindingStatus, HubError, JsonObject, RunState, TrackedFinding

from ..access import Caller, require_owner
from ..findings import Decision, add_decisions, item_digest, run_tail
from ..records import Store, User
from ..wiring import wired
from ..wording import MESSAGES
from .finding_lists import FindingLists
from .loading import Runs
from .run import Run, RunSummary
from .storage.query import RunFilter

_LONGEST_REASON = 4_000

_Listed = dict[str, dict[str, TrackedFinding]]
"""Findings by run id and key, cached so that each run's list is read once."""


@wired
class Decisions:
    store: Store
    runs: Runs
    finding_lists: FindingLists

    def decide(
        self,
        caller: Caller,
        keys: Sequence[str],
        action: Event,
        reason: str,
        run_id: str | None = None,
    ) -> list[tuple[Run, TrackedFinding]]:
        """Record one decision for all keys, or for none of them.

        Without `run_id`, each key is looked up in the latest round that has it.
        """
        reason = reason.strip()
        if not 0 < len(reason) <= _LONGEST_REASON:
            raise MESSAGES.error("decision_needs_reason", most=_LONGEST_REASON)
        named = self.runs.get(caller.user, run_id, None) if run_id else None
        listed: _Listed = {}
        found = [
            self._located(caller.user, key, named, listed)
            for key in dict.fromkeys(each.strip() for each in keys)
        ]
        decided = [
            (run.inputs.waiver_of, _decision(caller, run, each, action, reason))
            for run, each in found
        ]
        add_decisions(self.store, decided, caller)
        listed.clear()
        fresh = {run.id: run for run, _ in found}
        fresh = {run_id: self.runs.again(run) for run_id, run in fresh.items()}
        return [self._located(caller.user, f.key, fresh[run.id], listed) for run, f in found]

    def find(self, caller: Caller, key: str) -> tuple[Run, TrackedFinding]:
        """Find a finding in the latest round that has its key."""
        return self._located(caller.user, key, None, {})

    def on_fact(
        self, caller: Caller, run_id: str, fact: str, action: Event, reason: str
    ) -> JsonObject:
        """Decide on a fault by its fact's id. Dismissing it this way is called a waiver."""
        run = self.runs.get(caller.user, run_id, None)
        require_owner(run.inputs.waiver_of, caller)
        found = next((each for each in self.finding_lists.of(run).whole if each.fact == fact), None)
        if found is None or fact not in run.part.fault_digests:
            raise MESSAGES.error("no_such_fault", id=fact[:80])
        self.decide(caller, [found.key], action, reason, run.id)
        return {
            "run": run.id,
            "waived" if action is Event.DISMISSED else "unwaived": fact,
            "key": found.key,
        }

    def _located(
        self, user: User, key: str, named: Run | None, listed: _Listed
    ) -> tuple[Run, TrackedFinding]:
        for run in [named] if named else map(self.runs.open, self._rounds_for(user, key)):
            if run.id not in listed:
                listed[run.id] = {each.key: each for each in self.finding_lists.of(run).whole}
            if key in listed[run.id]:
                return run, listed[run.id][key]
        raise HubError(MESSAGES.problem("finding_unknown", key=key[:80]), reason="no such finding")

    def _rounds_for(self, user: User, key: str) -> list[RunSummary]:
        """The runs that may have the key: the user's own first, then completed, then latest."""
        found = self.runs.find(user, RunFilter(raised_in=run_tail(key)))
        return sorted(
            found,
            key=lambda run: (run.inputs.waiver_of != user.id, run.state is not RunState.COMPLETED),
        )


def _decision(
    caller: Caller, run: Run, finding: TrackedFinding, action: Event, reason: str
) -> Decision:
    fault = run.part.fault_digests.get(finding.fact or "")
    if action is not Event.COMMENTED:
        require_owner(run.inputs.waiver_of, caller)
        may_reopen = action is Event.REOPENED and finding.by == "model" and not finding.case.deleted
        if finding.status is FindingStatus.FIXED and not may_reopen:
            raise MESSAGES.error("finding_is_fixed", key=finding.key)
        if finding.is_open and action is Event.REOPENED:
            raise MESSAGES.error("finding_is_open", key=finding.key)
        if finding.by == "code" and fault is None:
            cause = "finding_not_checked" if finding.needs_recheck else "finding_is_measured"
            raise MESSAGES.error(cause, key=finding.key)
    target = run.inputs.target.digest if run.inputs.target else ""
    return Decision(
        action=action,
        key=finding.key,
        code=finding.code,
        digest=item_digest(finding.item, run.projection.items, target),
        fault=fault,
        reason=reason,
        by=caller.user.name,
        run=run.id,
    )
