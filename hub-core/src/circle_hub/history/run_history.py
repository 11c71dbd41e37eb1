"""Listing runs, showing one, and giving its report."""

from collections.abc import Sequence

from circle_hub_contracts import JsonObject, RunState, Scheme, short_ref
from circle_hub_contracts.operations import ExportChecks

from ..access import Caller
from ..execution import Conclusions
from ..records import Accounts
from ..reports import Export, ReportFormat, ReportGatherer, export, joined, joined_export
from ..runs import Grants, RunFilter, RunIndex, Runs
from ..tools import RunDescriptions
from ..wiring import wired
from ..wording import MESSAGES
from .run_search import RunSearch


@wired
class RunHistory:
    accounts: Accounts
    index: RunIndex
    runs: Runs
    grants: Grants
    conclusions: Conclusions
    descriptions: RunDescriptions
    run_search: RunSearch
    report_gatherer: ReportGatherer

    def list_runs(
        self,
        caller: Caller,
        *,
        state: RunState | None = None,
        task: str | None = None,
        limit: int | None = None,
    ) -> list[JsonObject]:
        """The most recently changed first."""
        wanted = RunFilter(state=state, tasks=[task] if task else None)
        names = self.accounts.names()
        return [
            {
                "run": row.id,
                "task": row.task,
                "state": row.state.value,
                "title": row.title,
                "owner": names.get(row.owner),
                "lineage": row.lineage,
                "block": row.block,
                "created_at": row.created_at,
                "result": row.result and short_ref(Scheme.RECORD, row.result),
                "outcome": row.outcome,
            }
            for row in self.run_search.as_waived(
                caller, self.index.rows(caller.user, wanted, limit=limit)
            )
        ]

    def show_run(self, caller: Caller, run_id: str) -> JsonObject:
        run = self.conclusions.settled(self.runs.get(caller.user, run_id, None))
        return self.descriptions.describe(run, caller.language).as_json() | {
            "shared_with": [*self.grants.names_shared_with(run)]
        }

    def report_file(
        self, caller: Caller, run_id: str, kind: str, path: str | None = None
    ) -> Export:
        return self.report_of_blocks(caller, [run_id], kind, path)

    def export_checks(self, caller: Caller, asked: ExportChecks) -> bytes:
        """Several targets as one SARIF log or one JUnit file."""
        reports = []
        for run_id, path in asked.paths.items():
            made = self.report_gatherer.report_data_of(
                self.runs.get(caller.user, run_id, None), caller.language
            )
            reports.append((made.with_leads_as_faults() if asked.strict else made, path))
        return joined_export(reports, asked.unreadable, ReportFormat(asked.format))

    def report_of_blocks(
        self, caller: Caller, run_ids: Sequence[str], kind: str, path: str | None = None
    ) -> Export:
        """The report of one run, or a joined report of the runs on a target's blocks."""
        runs = [self.conclusions.settled(self.runs.get(caller.user, e, None)) for e in run_ids]
        reports = [self.report_gatherer.report_data_of(run, caller.language) for run in runs]
        if len(runs) == 1:
            return export(reports[0], kind, path)
        if len({tuple(each.items.digests) for each in reports}) > 1:
            raise MESSAGES.error("runs_of_other_targets")
        blocks = (run.inputs.block.id if run.inputs.block else run.id for run in runs)
        return export(joined([*zip(blocks, reports, strict=True)]), kind, path)
