"""Carrying judgments over from the last round, so that only changed items are judged again."""

from dataclasses import dataclass, replace

from circle_hub_contracts import Claim, RunState, Scope

from ..loading import Runs
from ..pack_calls import PackCalls
from ..run import Run, RunSummary
from ..storage.query import RunFilter
from ..stored import Inherited
from ..verifications import Verifications
from .moving import ClaimMover
from .reading import settings_beyond


@dataclass(frozen=True)
class Reuse:
    runs: Runs
    verifications: Verifications
    pack_calls: PackCalls

    def for_run(self, run: Run) -> Inherited:
        """What a new run takes from the latest completed run of its task and lineage.

        A run that verifies inherits no claim: an item that had one is judged again.
        """
        earlier = self._last_round(run)
        result = earlier and self.runs.accepted(earlier, earlier.revision.result)
        if not earlier or not result or _criteria(earlier) != _criteria(run):
            return Inherited()
        per_item = {each.id for each in run.task.requirements if each.scope is Scope.ITEM}
        mover = ClaimMover(self.runs.open(earlier), run, self.pack_calls.checker(run))
        claims = [claim for claim in result.claims if claim.requirement in per_item]
        moved = [(claim, None if run.inputs.handed_over else mover.move(claim)) for claim in claims]
        # If a carried finding fails its checks, its item is judged again.
        reopened = {old.item for old, new in moved if new is None and old.item}
        reused = {old: new for old, new in mover.pairs.items() if old not in reopened}
        kept = [new for old, new in moved if new and (old.item is None or old.item in reused)]
        return Inherited(
            reused=tuple(reused.values()),
            claims=tuple(_renamed(claim, f"R{number}") for number, claim in enumerate(kept, 1)),
            authors=result.authors if reused or kept else (),
        )

    def _last_round(self, run: Run) -> RunSummary | None:
        inputs, lifted = run.inputs, self.verifications.overrulings()
        done = RunFilter(lineage=inputs.lineage, tasks=[inputs.task], state=RunState.COMPLETED)
        # An admin may read every run, but must not carry a stranger's findings into their own.
        found = self.runs.find(run.viewer, replace(done, own_or_shared=True))
        found += self.runs.find(run.viewer, replace(done, ids=[inputs.predecessor or ""]))
        usable = [each for each in found if not each.withheld and each.id not in lifted]
        block = inputs.block and inputs.block.id
        return max(
            usable,
            key=lambda r: (r.row and r.row.block == block, r.row and r.row.changed),
            default=None,
        )


def _criteria(run: RunSummary) -> object:
    inputs = run.inputs
    aside = {group.id for group in run.task.groups if not group.bears_on_items}
    sources = (each for each in inputs.sources if each.source.group not in aside)
    return (
        inputs.pack.digest,
        [each.digest for each in inputs.extensions],
        settings_beyond({}, inputs.parameters),
        inputs.lock and inputs.lock.root,
        {(each.digest, each.source.role, each.source.group) for each in sources},
    )


def _renamed(claim: Claim, name: str) -> Claim:
    value = claim.value
    if isinstance(value, dict) and "id" in value:
        value = value | {"id": name}
    return claim.model_copy(update={"id": name, "value": value, "at": None, "carried": True})
