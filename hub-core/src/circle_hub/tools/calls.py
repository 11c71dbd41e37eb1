"""One tool call, as an entry point hands it over."""

from dataclasses import dataclass

from circle_hub_contracts import Language

from ..access import Caller, unavailable
from ..runs import Run, Served
from ..settings import ANSWER_BYTES
from ..wording import MESSAGES


@dataclass(frozen=True, slots=True)
class Channel:
    """What the transport knows of a call."""

    caller: Caller
    local: bool = False
    """The caller is on this machine, and may name its files."""
    base_url: str | None = None
    traceparent: str | None = None
    answer_bytes: int | None = None
    """The longest answer that the client accepts, if it has declared one."""


@dataclass(slots=True)
class Call:
    """A call under way. What a tool learns here goes into the call's log."""

    channel: Channel
    caller: Caller
    run: Run | None = None
    served: Served | None = None
    answer_bytes: int = ANSWER_BYTES

    @property
    def language(self) -> Language:
        return self.caller.language

    @property
    def session(self) -> str | None:
        caller = self.caller
        return (
            self.run.session_of(caller) if self.run else caller.session or caller.transport_session
        )

    def require_reach(self, run_id: str | None, record: str | None = None) -> None:
        """Limit an agent's token to its own run and the results that the run was given."""
        if self.caller.scope and self.run and run_id != self.run.id:
            given = (self.run.inputs.handed_over, self.run.inherited.checkpoint)
            if record is None or record not in given:
                raise unavailable("it is outside the run of an agent's token", "/ref")

    def say(self, key: str, /, **values: object) -> str:
        return MESSAGES.say(self.language, key, **values)
