"""Asking a run's pack about the run."""

from collections.abc import Callable
from typing import TypeVar

from circle_hub_contracts import Checked, Execution, JsonObject, RecoverableError, State, Submission

from .. import checks
from ..evidence import PackQueries
from ..packs import Packs, PackVersion
from ..records import ShapeStore
from ..wiring import wired
from ..wording import MESSAGES
from .driver import DriverFor
from .loading import Runs
from .run import Run, RunSummary
from .target import numbered
from .verifications import Verifications

T = TypeVar("T")


@wired
class PackCalls:
    shapes: ShapeStore
    packs: Packs
    queries: PackQueries
    runs: Runs
    verifications: Verifications
    driver_for: DriverFor

    def pinned(self, run: RunSummary) -> PackVersion:
        return self.packs.pinned(run.inputs.pack.name, run.inputs.pack.digest)

    def pinned_or_later(self, run: RunSummary) -> PackVersion | None:
        """The pinned pack version, or else the active one, so that old runs stay readable."""
        try:
            return self.pinned(run)
        except RecoverableError:
            return self.packs.named(run.inputs.pack.name)

    def call(
        self,
        run: Run,
        pack: PackVersion,
        hook: str,
        returns: type[T],
        **arguments: Callable[[], object],
    ) -> T | None:
        """Call a hook with the run and its items. Its queries are limited to the run's sources."""
        inputs = run.inputs
        offered = {"run": lambda: run.context, "items": lambda: run.items, **arguments}
        answer = self.queries.answerer(inputs.owner, inputs.lock, run.citable, inputs.bed)
        return self.packs.call(pack, hook, returns, offered, answer)

    def check(
        self,
        run: Run,
        submission: Submission | None,
        execution: Execution | None = None,
        pack: PackVersion | None = None,
    ) -> Checked:
        """Have the pack check a submission, or compute the result of a task with no model."""
        if (own := self.driver_for(run.inputs.task, run.task).check(run, submission)) is not None:
            return own
        pack = pack or self.pinned(run)
        checked = (
            self.call(
                run,
                pack,
                "hub_check",
                Checked,
                facts=lambda: run.subject_facts,
                fault_count=lambda: sum(f.state is State.VIOLATED for f in run.subject_facts),
                submission=lambda: submission,
                lineage=lambda: self.verifications.results_of_lineage(run),
                execution=lambda: execution,
            )
            or Checked()
        )
        declared = {requirement.id for requirement in run.task.requirements}
        for violation in checked.violations:
            if violation.requirement not in declared:
                raise MESSAGES.error(
                    "requirement_undeclared", pack=pack.name, id=violation.requirement
                )
        return checked.model_copy(
            update={"facts": numbered(checked.facts, len(run.projection.facts))}
        )

    def outcome(self, run: Run) -> JsonObject | None:
        """The run's outcome. A computed one is recomputed after people decide on its faults."""
        outcome = run.revision.outcome
        if outcome is None or run.task.needs_model or run.inputs.script or not run.decisions:
            return outcome

        def ask() -> tuple[JsonObject, int]:
            return self.check(
                self.runs.as_owner(run), None, pack=self.pinned_or_later(run)
            ).outcome, 500

        in_force = [(fact.id, fact.state) for fact in run.subject_facts if fact.id in run.decisions]
        try:
            return self.shapes.derived(f"outcome/{run.id}/{in_force}", ask)
        except RecoverableError:  # Its pack is gone, and the stored counts may no longer be true.
            return {}

    def checker(self, run: Run, schema: JsonObject | None = None) -> "checks.ResultChecker":
        """Build the Hub's own checks, which run before the pack's."""
        return checks.ResultChecker(
            run=run.id,
            schema=schema or run.task.result_schema,
            citable=run.citable(),
            sources=run.sources,
            items=run.projection.items,
            block=run.inputs.block,
            fact_ids={fact.id for fact in run.facts},
            handed={claim.id: claim for claim in run.handed_claims},
            carried_ids={claim.id for claim in run.inherited.claims},
            resolve=lambda lines: self.queries.resolve(run.inputs.lock, lines),
            limits=self.packs.limits,
        )
