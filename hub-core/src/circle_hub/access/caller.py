"""Who is calling, and the refusals that follow from that."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Language

from ..records import Provenance, User
from ..wording import MESSAGES


@dataclass(frozen=True, slots=True)
class AgentScope:
    """The limits of an agent's token: one run and one session."""

    run: str
    session: str
    model: str | None = None
    """Set by the runner that started the agent. If None, the agent declares its own."""


@dataclass(frozen=True, slots=True)
class Caller:
    user: User
    language: Language
    session: str | None = None
    """Declared by a header or an argument."""
    transport_session: str | None = None
    """Used when no session was declared, not even when the run was started."""
    scope: AgentScope | None = None
    token: str | None = None
    """The id of the token that the call came with."""

    def provenance(self, subject: str | None, session: str | None = None) -> Provenance:
        return Provenance(user=self.user.id, session=session or self.session, subject=subject)


def unavailable(reason: str, at: str | None = None) -> HubError:
    """The same error for what is absent and what is private. Only the log has `reason`."""
    return HubError(MESSAGES.problem("unavailable", at), reason=reason)


def require_admin(caller: Caller) -> None:
    if not caller.user.admin:
        raise MESSAGES.error("admin_only")


def require_owner(owner: str, caller: Caller) -> None:
    if owner != caller.user.id and not caller.user.admin:
        raise MESSAGES.error("not_the_owner", "/run")
