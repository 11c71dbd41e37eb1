"""What ends a review early: its time, its tokens, or the user."""

import time
from dataclasses import dataclass, field

from circle_hub_contracts import HubError

from .agents import Usage
from .process import AgentProcess
from .wording import MESSAGES


@dataclass
class Budget:
    max_minutes: float | None
    max_tokens: int | None
    processes: list[AgentProcess] = field(default_factory=list)
    """Every agent that was started."""
    stopped_by: HubError | None = None
    began: float = field(default_factory=time.monotonic)

    @property
    def usage(self) -> Usage:
        return Usage(*map(sum, zip(*(each.usage for each in self.processes), strict=True)))

    def stop(self, cause: HubError) -> None:
        self.stopped_by = self.stopped_by or cause

    def require_left(self) -> None:
        if self.max_minutes and time.monotonic() - self.began > 60 * self.max_minutes:
            self.stop(MESSAGES.error("out_of_time", minutes=f"{self.max_minutes:g}"))
        if self.max_tokens and (used := self.usage.total) >= self.max_tokens:
            self.stop(MESSAGES.error("out_of_tokens", used=used, most=self.max_tokens))
        if self.stopped_by:
            raise self.stopped_by
