"""The rules of the built-in tasks, which take the place of a pack's hooks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from circle_hub_contracts import Checked, Claim, Submission

from ..records import Provenance
from . import placing, referrals
from .run import Run


@dataclass(frozen=True, slots=True)
class Rules:
    check: Callable[[Run, Submission | None], Checked] | None = None
    needs_build: bool = False
    on_completion: Callable[[Connection, Run, Sequence[Claim], Provenance], None] | None = None
    """In the transaction of the turn that completes the run."""


_BY_TASK = {
    placing.TASK: Rules(placing.check, needs_build=True, on_completion=placing.file),
    referrals.TASK: Rules(lambda run, _: referrals.check(run)),
}


def rules_of(task: str) -> Rules:
    return _BY_TASK.get(task, Rules())
