"""What the runner needs beside the MCP tools: rounds by path, progress, and tokens for agents."""

from circle_hub_contracts import Language, Role, RunState, Scheme, Task, short_ref
from circle_hub_contracts.operations import (
    Draft,
    GivenSource,
    IssueAgentToken,
    RunStatus,
    StartedRound,
    StartRound,
)

from ..access import AgentScope, Caller, Offer, Tokens, require_owner
from ..assignments import as_flags
from ..evidence import SourceRequest
from ..history import CasesGate, FileChecks
from ..runs import (
    InputsBuilder,
    Run,
    RunFilter,
    RunInputs,
    RunRequest,
    Runs,
    RunSummary,
    Start,
    Starter,
    Verifications,
)
from ..wiring import wired
from ..wording import MESSAGES

_SESSION = "runner"
"""The runner's session name. It starts runs, and never reads or submits."""
_GIVEN_UP = (RunState.CANCELLED, RunState.FAILED)


@wired
class Reviews:
    tokens: Tokens
    runs: Runs
    inputs: InputsBuilder
    starter: Starter
    verifications: Verifications
    file_checks: FileChecks
    cases_gate: CasesGate

    def start_round(self, caller: Caller, asked: StartRound) -> StartedRound:
        draft, verify = self.cases_gate.tasks(caller.user)
        caller = Caller(caller.user, caller.language, _SESSION)
        request = self._request(caller, draft, asked)
        planned = self.runs.new(caller.user, self.inputs.build(Start(caller, draft, request)))
        existing = self._same_round(planned, asked.after)
        drafts = []
        for block in _blocks_to_review(planned, existing):
            run = existing.get(block)
            if run is None:
                run = self.starter.start(caller, request.model_copy(update={"block": block}))
                # The blocks of a first round share one lineage too.
                request = request.model_copy(update={"predecessor": request.predecessor or run.id})
            drafts.append(Draft(run=run.id, block=block, verification=self._follower(run, verify)))
        return StartedRound(
            draft_task=draft.name,
            verify_task=verify.name,
            drafts=drafts,
            item_count=len(planned.items),
            remarks=[] if existing else _remarks(planned, asked, caller.language),
        )

    def status(self, caller: Caller, run_id: str) -> RunStatus:
        run = self.runs.get(caller.user, run_id, None)
        revision = run.revision
        result = self.runs.accepted(run, revision.result)
        return RunStatus(
            state=run.state,
            result=revision.result and short_ref(Scheme.RECORD, revision.result),
            outcome=revision.outcome,
            read=len(run.items) - len(self.runs.progress(run).unread),
            activity=len(self.runs.index.served(run.id)) + revision.number,
            models=sorted({each.model for each in result.authors if each.model}) if result else [],
            cause=revision.first_cause and revision.first_cause.message.to(caller.language),
        )

    def agent_token(self, caller: Caller, asked: IssueAgentToken) -> str:
        run = self.runs.get(caller.user, asked.run, None)
        require_owner(run.inputs.owner, caller)
        if run.state is not RunState.OPEN or not run.task.needs_model:
            raise MESSAGES.error("run_not_for_an_agent", run=run.id)
        return self.tokens.for_agent(caller, AgentScope(run.id, asked.session, asked.model))

    def _request(self, caller: Caller, draft: Offer, asked: StartRound) -> RunRequest:
        given = asked.model_dump(
            include={"target", "requirements", "product", "build", "parameters"}
        )
        if asked.sources is not None:
            given["sources"] = [_source(draft.task, each) for each in asked.sources]
        request = RunRequest(task=draft.name, predecessor=asked.after, **given)
        return self.file_checks.at_path(caller, request, asked.path) if asked.path else request

    def _same_round(self, planned: Run, after: str | None) -> dict[str | None, RunSummary]:
        """By block, the latest drafts that have the same inputs as the planned run."""
        viewer, inputs = planned.viewer, planned.inputs
        own = RunFilter(lineage=inputs.lineage, tasks=[inputs.task], owner=viewer.id)
        since = self.runs.get(viewer, after, None).id if after else ""
        found: dict[str | None, RunSummary] = {}
        # Ids begin with the time. A round that is asked for after a run must be later than it.
        for row in sorted(self.runs.index.rows(viewer, own), key=lambda row: row.id, reverse=True):
            if row.id <= since or not self._is_same(self.runs.recorded_inputs(row.id), inputs):
                break
            if row.state not in _GIVEN_UP and not row.successor and row.block not in found:
                (found[row.block],) = self.runs.find(viewer, RunFilter(ids=[row.id]))
        return found

    def _is_same(self, old: RunInputs, new: RunInputs) -> bool:
        """A file that was only saved again has other bytes, but the same cases in their places."""

        def given(inputs: RunInputs) -> object:
            sources = {(each.digest, each.source.group) for each in inputs.sources}
            return inputs.pack, inputs.extensions, inputs.lock, inputs.parameters, sources

        def read(inputs: RunInputs) -> object:
            whole = self.runs.part_of(inputs).projection
            faults = [(each.code, each.state) for each in whole.facts]
            return whole.items.digests, whole.items.selectors, faults

        return given(old) == given(new) and read(old) == read(new)

    def _follower(self, draft: RunSummary, verify: Offer) -> str | None:
        lifted = self.verifications.overrulings()
        rows = self.runs.index.rows(draft.viewer, RunFilter(takes=draft.id, tasks=[verify.name]))
        done = [r.id for r in rows if r.state is RunState.COMPLETED and r.id not in lifted]
        waiting = [
            row.id
            for row in rows
            if row.state in (RunState.OPEN, RunState.HANDED_OFF)
            and row.owner == draft.viewer.id
            and not row.successor
        ]
        return next(iter(done or waiting), None)


def _blocks_to_review(planned: Run, existing: dict[str | None, RunSummary]) -> list[str | None]:
    """A later round with less to read than a block holds is one run on the whole target."""
    blocks = planned.projection.blocks
    to_read = len(planned.items) - len(planned.inherited.reused)
    is_small = not blocks or to_read <= len(planned.items) / len(blocks)
    return [None] if None in existing or (is_small and not existing) else [b.id for b in blocks]


def _source(task: Task, given: GivenSource) -> SourceRequest:
    """A source with no group says what the product should do."""
    documents = (
        each.id
        for each in task.groups
        if each.role is Role.EXPECTED
        and not (each.linked or each.from_knowledge or each.lists_requirements)
    )
    group = given.group or next(documents, None)
    return SourceRequest(ref=given.ref, group=group, role=None if group else Role.EXPECTED)


def _remarks(planned: Run, asked: StartRound, language: Language) -> list[str]:
    # After an unfinished first round there is nothing to reuse, which needs no explanation.
    expected = ("items",) if asked.after else ("items", "no_round")
    reasons = (each for each in planned.inherited.not_reused if each not in expected)
    said = [MESSAGES.say(language, f"not_reused_{each}") for each in reasons]
    coverage = planned.inputs.coverage
    if coverage and coverage.settings and asked.parameters is None:
        said.append(MESSAGES.say(language, "check_inherits", flags=as_flags(coverage.settings)))
    return said
