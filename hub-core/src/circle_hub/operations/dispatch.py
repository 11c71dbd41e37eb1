"""One operation, from its request to its answer as JSON."""

from __future__ import annotations

import logging
import secrets
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from circle_hub_contracts import HubError, JsonObject, Origin
from circle_hub_contracts import operations as asked

from .. import history, reports
from ..access import Caller, Tokens
from ..findings import finding_json, summary_of
from ..history import FileChecks
from ..packs import Packs
from ..records import Store
from ..runs import FindingLists, Runs
from ..wiring import wired
from ..wording import MESSAGES

if TYPE_CHECKING:
    from ..history import CasesGate, Gate, RunHistory
    from ..runs import Decisions
    from .reviews import Reviews

log = logging.getLogger(__name__)


@wired
class Operations:
    store: Store
    tokens: Tokens
    runs: Runs
    finding_lists: FindingLists
    decisions: Decisions
    packs: Packs
    file_checks: FileChecks
    gate: Gate
    history: RunHistory
    cases_gate: CasesGate
    reviews: Reviews

    def perform_named(self, caller: Caller, name: str, body: bytes) -> Any:
        if caller.scope:
            raise MESSAGES.error("operation_not_for_agents")
        kinds = {each.__name__: each for each in asked.Operation.__subclasses__()}
        try:
            operation = kinds.get(name, asked.Operation).model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))[:100]}: {first['msg']}"
            raise MESSAGES.error("operation_unknown", name=name[:80], cause=cause) from None
        try:
            return self.perform(caller, operation)
        except HubError:
            raise
        except Exception:
            trace_id = secrets.token_hex(16)
            log.exception("%s failed with the trace id %s", name, trace_id)
            raise MESSAGES.error("internal_error", trace_id=trace_id) from None

    def perform(self, caller: Caller, operation: asked.Operation) -> Any:
        answer = self._answer(caller, operation)
        return answer.model_dump(mode="json") if isinstance(answer, BaseModel) else answer

    def _answer(self, caller: Caller, it: asked.Operation) -> object:
        match it:
            case asked.DescribeHub():
                limits, suffixes = self.store.settings.limit, [*self.packs.suffixes()]
                task = self.file_checks.usual_task(caller)
                group = (
                    task
                    and self.file_checks.offers.named(caller.user, task).task.requirements_group
                )
                return asked.HubDescription(
                    limits=limits, suffixes=suffixes, check_task=task, requirements_group=group
                )
            case asked.ListRuns():
                return self.history.list_runs(caller, **dict(it))
            case asked.ShowRun():
                return self.history.show_run(caller, it.run)
            case asked.WriteReport():
                return self._report(caller, it)
            case asked.IsInput():
                return self._is_input(caller, it)
            case asked.FindCheckTask():
                return self.file_checks.check_task(caller, it.task)
            case asked.CheckTarget():
                return self.file_checks.check_target(caller, it)._asdict()
            case asked.ExportChecks():
                return self.history.export_checks(caller, it).decode()
            case asked.ListFindings():
                return self._findings(caller, it.runs)
            case asked.Decide():
                decided = self.decisions.decide(caller, it.keys, it.action, it.reason)
                return [finding_json(each, caller.language) for _, each in decided]
            case asked.GateOnCases():
                cases = history.CasesGateRequest(
                    it.name, it.data, it.fail_on, it.level, it.settings, it.against
                )
                return self.cases_gate.decide(caller, cases)
            case asked.GateOnResult():
                result = history.GateRequest(it.task, it.expected, it.data, it.name, it.settings)
                return self.gate.decide(caller, result)
            case asked.GateOnRun():
                return self._gate_on_run(caller, it)
            case asked.StartRound():
                return self.reviews.start_round(caller, it)
            case asked.WatchRun():
                return self.reviews.status(caller, it.run)
            case asked.IssueAgentToken():
                return self.reviews.agent_token(caller, it)
            case asked.EndAgentToken():
                self.tokens.end(it.token)
                return None
        raise MESSAGES.error("operation_unknown", name=type(it).__name__, cause="-")

    def _report(self, caller: Caller, it: asked.WriteReport) -> asked.WrittenReport:
        made = self.history.report_of_blocks(caller, it.runs, it.format, it.path)
        return asked.WrittenReport(
            name=made.name,
            data=made.data,
            format=made.format.value,
            is_text=made.format.is_text,
        )

    def _is_input(self, caller: Caller, it: asked.IsInput) -> bool:
        run = self.runs.get(caller.user, it.run, None)
        uploads = (handle for source, handle in run.evidence if source.origin is Origin.UPLOAD)
        members = (name for each in uploads for name in each.open().document.members)
        names = {
            PurePath(name).name.casefold()
            for name in (*(each.name for each in run.sources.values()), *members)
            if not name.endswith(".sarif")  # That report may be kept in the folder of cases.
        }
        # A member must not learn which bytes the others have uploaded.
        is_known = self.store.objects.has(it.sha256) and bool(
            caller.user.admin or self.runs.originals.readable(caller.user, [it.sha256])
        )
        return is_known or not names.isdisjoint(map(str.casefold, it.names))

    def _findings(self, caller: Caller, run_ids: list[str]) -> JsonObject:
        runs = (self.runs.get(caller.user, each, None) for each in run_ids)
        found = reports.distinct_findings(self.finding_lists.of(run).shown for run in runs)
        return {
            "summary": summary_of(found, caller.language),
            "findings": [finding_json(each, caller.language) for each in found],
        }

    def _gate_on_run(self, caller: Caller, it: asked.GateOnRun) -> JsonObject:
        inputs = self.runs.get(caller.user, it.run, None).inputs
        if inputs.target is None:
            raise MESSAGES.error("run_not_for_an_agent", run=inputs.run)
        data = self.store.objects.get(inputs.target.digest)
        settings = inputs.coverage.settings if inputs.coverage else None
        request = history.CasesGateRequest(
            inputs.target.source.name, data, it.fail_on, None, settings
        )
        return self.cases_gate.decide(caller, request)
