"""The six tools and the admin actions, once, for every door."""

from ..runs import Caller, Engine, Request, offer_named, offers
from . import checking, history, people, uploading
from .actions import hold_to_admin
from .calls import Door, problem_json
from .hub import Answer, Hub
from .paging import as_text
from .tools import INSTRUCTIONS, TOOLS

__all__ = [
    "INSTRUCTIONS",
    "TOOLS",
    "Answer",
    "Caller",
    "Door",
    "Engine",
    "Hub",
    "Request",
    "as_text",
    "checking",
    "history",
    "hold_to_admin",
    "offer_named",
    "offers",
    "people",
    "problem_json",
    "uploading",
]
