"""One outcome for the block runs that belong together."""

import sys

from circle_hub_contracts import JsonObject

from .index import IS_COMPLETED, runs
from .lookup import rows
from .overrulings import overrulings
from .run import Run
from .verdicts import Verdict, worst_fields, worst_of_each_draft


def has_overall(run: Run) -> bool:
    return run.locked.block is not None and bool(run.task.worst_first)


def overall(run: Run, own: JsonObject | None = None) -> JsonObject | None:
    """The worst of what stands for each block; None while a block has no outcome.

    `own` is this run's outcome, where that is not stored yet.
    """
    locked, scales = run.locked, run.task.worst_first
    if locked.block is None or not has_overall(run):
        return None
    together = (runs.c.family == locked.family, runs.c.task == locked.task, IS_COMPLETED)
    lifted = overrulings(run.engine.store)
    found = [row for row in rows(run.engine, run.viewer, *together) if row.id not in lifted]
    verdicts = [Verdict(r.id, r.takes or r.id, r.outcome or {}, r.changed) for r in found]
    block_of = {row.id: row.block for row in found} | {run.id: locked.block.id}
    if own is not None:
        draft = run.handed_over.run if run.handed_over else run.id
        verdicts.append(Verdict(run.id, draft, own, sys.maxsize))
    blocks = [block.id for block in run.material.projection.blocks]
    outcomes: dict[str, JsonObject] = {}
    for verdict in worst_of_each_draft(verdicts, scales):
        block = block_of[verdict.run]
        outcomes |= dict.fromkeys([block] if block else blocks, verdict.outcome)
    if any(block not in outcomes for block in blocks):
        return None
    return worst_fields([outcomes[block] for block in blocks], scales)
