"""One outcome for the block runs that belong together."""

from collections.abc import Mapping, Sequence

from circle_hub_contracts import JsonObject

from .index import IS_COMPLETED, runs
from .lookup import rows
from .run import Run


def has_overall(run: Run) -> bool:
    return run.locked.block is not None and bool(run.task.worst_first)


def overall(run: Run, own: JsonObject | None = None) -> JsonObject | None:
    """The worst of each block's latest outcome, with `own` as this block's if it is given."""
    if run.locked.block is None or not has_overall(run):
        return None
    together = (runs.c.family == run.locked.family) & (runs.c.task == run.locked.task)
    outcomes = {
        row.block: row.outcome for row in reversed(rows(run.engine, together, IS_COMPLETED))
    }
    if own is not None:
        outcomes[run.locked.block.id] = own
    blocks = run.material.projection.blocks
    return worst_outcome([outcomes.get(block.id) for block in blocks], run.task.worst_first)


def worst_outcome(
    outcomes: Sequence[JsonObject | None], worst_first: Mapping[str, Sequence[str]]
) -> JsonObject | None:
    """None while any block has no outcome."""
    known = [outcome for outcome in outcomes if outcome is not None]
    if len(known) < len(outcomes):
        return None
    return {
        name: next(
            (value for value in order if any(each.get(name) == value for each in known)), None
        )
        for name, order in worst_first.items()
    }
