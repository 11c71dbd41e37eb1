"""Where a document of cases belongs. Other packs read paths and tickets with it."""

from .paths import Whereabouts, whereabouts
from .tickets import Ticket, ticket_of

__all__ = ["Ticket", "Whereabouts", "ticket_of", "whereabouts"]
