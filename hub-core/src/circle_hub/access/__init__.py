"""Who is calling, what they may use, and the record of what they changed."""

from .audit import Audit
from .caller import AgentScope, Caller, require_admin, require_owner, unavailable
from .offers import Offer, Offers
from .scope import require_in_scope
from .tokens import Tokens

__all__ = [
    "AgentScope",
    "Audit",
    "Caller",
    "Offer",
    "Offers",
    "Tokens",
    "require_admin",
    "require_in_scope",
    "require_owner",
    "unavailable",
]
