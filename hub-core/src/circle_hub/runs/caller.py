"""Who is calling, and what they may not learn."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Language

from ..records import Provenance, User
from ..wording import MESSAGES


@dataclass(frozen=True, slots=True)
class Caller:
    user: User
    language: Language
    session: str | None = None
    """Declared by a header or an argument."""
    transport_session: str | None = None
    """Stands in where nothing was declared, not even when the run was started."""

    def stamp(self, subject: str | None, session: str | None = None) -> Provenance:
        return Provenance(user=self.user.id, session=session or self.session, subject=subject)


def unavailable(reason: str, at: str | None = None) -> HubError:
    """What is absent and what is another's look the same. Only the admin's log has `reason`."""
    return HubError(MESSAGES.problem("unavailable", at), reason=reason)
