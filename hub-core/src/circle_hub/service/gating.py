"""Whether exactly these bytes have a completed, independent result with some outcome."""

from collections.abc import Mapping

from pydantic import JsonValue

from circle_hub_contracts import JsonObject, Tier

from ..records import sha256, tables
from ..runs import IS_COMPLETED, Caller, Engine, opened, overall, rows, visible_to
from ..wording import MESSAGES
from .paging import as_text


def gate(
    engine: Engine, caller: Caller, task: str, expected: Mapping[str, JsonValue], data: bytes
) -> JsonObject:
    """The latest result decides, so an earlier one that agrees is of no use."""
    runs, digest = tables.runs, sha256(data)
    wanted = (
        runs.c.task == task,
        runs.c.target == digest,
        IS_COMPLETED,
    )
    found = rows(engine, visible_to(caller.user), *wanted, limit=1)
    run = opened(engine, found[0]) if found else None
    outcome = None if run is None else overall(run) if run.locked.block else run.turn.outcome
    if run is None:
        reason = "no_result"
    elif not run.handed_over or not any(
        each.judge_not_author and each.tier is Tier.BLOCKING for each in run.task.requirements
    ):
        reason = "not_independent"
    elif outcome is None:
        reason = "blocks_missing"
    else:
        differs = any(
            name not in outcome or outcome[name] != value for name, value in expected.items()
        )
        reason = "other_outcome" if differs else "passed"
    values = {
        "task": task,
        "digest": digest[:16],
        "run": run and run.id,
        "outcome": as_text(outcome),
    }
    return {
        "passed": reason == "passed",
        "reason": reason,
        "message": MESSAGES.say(caller.language, f"gate_{reason}", **values),
        "sha256": digest,
        "run": run.id if run else None,
        "outcome": outcome,
    }
