"""The completed runs that took one result, as far as a viewer may read them."""

from dataclasses import dataclass, field

from circle_hub_contracts import cached_property

from .index import IS_COMPLETED, runs
from .lookup import count_hidden_followers, find
from .overrulings import Overruling, overrulings
from .run import Run
from .verdicts import badness


@dataclass(frozen=True)
class Verifications:
    draft: str
    readable: list[Run] = field(default_factory=list)
    """Oldest first."""
    overruled: dict[str, Overruling] = field(default_factory=dict)
    hidden: int = 0

    @cached_property
    def standing(self) -> Run | None:
        """The worst that is not overruled; of equally bad ones, the latest."""
        counted = [each for each in self.readable if each.id not in self.overruled]
        return max(reversed(counted), key=_badness, default=None)

    def is_better(self, run: Run) -> bool:
        return bool(run.turn.outcome and self.standing and _badness(run) < _badness(self.standing))

    @property
    def version(self) -> object:
        """Differs whenever a report would."""
        return [each.id for each in self.readable], sorted(self.overruled), self.hidden


def verifications_of(run: Run) -> Verifications:
    """Those of the run's result; for a run that verifies, those of the result that it took."""
    verifies = any(each.judge_not_author for each in run.task.requirements)
    draft = run.handed_over.run if run.handed_over and verifies else run.id
    found = find(run.engine, run.viewer, runs.c.takes == draft, IS_COMPLETED)[::-1]
    task = run.task.next_task if draft == run.id else run.locked.task
    found = [each for each in found if each.locked.task == task] or found
    lifted = overrulings(run.engine.store) if found else {}
    return Verifications(
        draft,
        found,
        {each.id: lifted[each.id] for each in found if each.id in lifted},
        0 if run.viewer.admin else count_hidden_followers(run, draft),
    )


def follower(run: Run) -> Run | None:
    """The run whose word on this one's result stands."""
    found = verifications_of(run)
    return found.standing if found.draft == run.id else None


def _badness(run: Run) -> tuple[int, ...]:
    return badness(run.turn.outcome or {}, run.task.worst_first)
