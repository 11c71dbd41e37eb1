"""Who is calling, what they may use, and the record of what they changed."""

from .audit import Audit
from .caller import Caller, require_admin, require_owner, unavailable
from .offers import Offer, Offers

__all__ = ["Audit", "Caller", "Offer", "Offers", "require_admin", "require_owner", "unavailable"]
