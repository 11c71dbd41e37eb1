"""One agent's part of a review, continued from its checkpoint until its run is completed."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from circle_hub_contracts import HubError, RunState, Text
from circle_hub_contracts.operations import EndAgentToken, IssueAgentToken, RunStatus

from .agents import TOKEN_VARIABLE, Agent
from .budget import Budget
from .client import Hub
from .process import AgentProcess, running
from .prompt import prompt_for
from .terminal import Terminal
from .wording import MESSAGES

_TRIES_WITHOUT_PROGRESS = 3
_MOST_SESSIONS = 30
_LOOK_SECONDS = 1
_SECONDS_FOR_LAST_WORDS = 30
"""An agent reports its token usage only after its run is completed, so wait this long for it."""


@dataclass(frozen=True)
class Part:
    name: str
    task: str
    agent: Agent
    block: str | None


@dataclass(frozen=True)
class Work:
    hub: Hub
    budget: Budget
    terminal: Terminal
    stall_minutes: float

    def finish(self, part: Part, run: str, on_run: Callable[[str], None]) -> RunStatus:
        """Restart the agent until the run completes.

        Each restart is a new run, passed to `on_run`.
        """
        status, saved, tries, cause = self.hub.status(run), -1, 0, Text.plain("")
        for _ in range(_MOST_SESSIONS):
            if status.state not in (RunState.OPEN, RunState.HANDED_OFF):
                break
            self.budget.require_left()
            if status.activity:
                run = self.hub.call("start_run", task=part.task, predecessor=run)["run"]
                on_run(run)
                status = self.hub.status(run)
            tries, saved = (1 if status.read > saved else tries + 1), status.read
            if tries > _TRIES_WITHOUT_PROGRESS:
                break
            if cause.en:
                self.terminal.note("continuing", agent=part.agent, cause=cause)
            cause = self._session(part, run)
            status = self.hub.status(run)
            cause = Text.plain(status.cause) if status.cause else cause
        if status.state is not RunState.COMPLETED:
            raise MESSAGES.error("not_finished", agent=part.agent, run=run, cause=cause)
        self.terminal.advance(part.name, part.block, status)
        return status

    def _session(self, part: Part, run: str) -> Text:
        """Runs the agent once, and says how that ended."""
        session = f"{part.name}-{secrets.token_hex(6)}"
        token = self.hub.ask(IssueAgentToken(run=run, session=session, model=part.agent.model))
        variables = {
            "CIRCLE_HUB_MCP_URL": self.hub.mcp_url,
            TOKEN_VARIABLE: token,
            "CIRCLE_HUB_SESSION": session,
            "CIRCLE_HUB_RUN": run,
        }
        try:
            with running(part.agent, prompt_for(part.name, part.task, run), variables) as process:
                self.budget.processes.append(process)
                has_stalled = self._watch(part, run, process)
        finally:
            with suppress(HubError):  # If revoking fails, the token still expires by itself.
                self.hub.ask(EndAgentToken(token=token))
        if has_stalled:
            return MESSAGES.text("stalled", minutes=f"{self.stall_minutes:g}")
        said = process.last_words.replace(token, "***")
        return MESSAGES.text("ended", code=process.exit_code, said=said or "-")

    def _watch(self, part: Part, run: str, process: AgentProcess) -> bool:
        """Wait for the agent to end, and return whether it stalled.

        Output alone is not progress.
        """
        activity, last_active, closed_at = None, time.monotonic(), None
        while not process.has_ended(_LOOK_SECONDS):
            status, now = self.hub.status(run), time.monotonic()
            self.terminal.advance(part.name, part.block, status)
            if status.state is not RunState.OPEN:
                closed_at = closed_at or now
                if now - closed_at > _SECONDS_FOR_LAST_WORDS or self.budget.stopped_by:
                    break
                continue
            self.budget.require_left()
            if (status.activity, process.usage) != activity:
                activity, last_active = (status.activity, process.usage), now
            if now - last_active > 60 * self.stall_minutes:
                return True
        return False
