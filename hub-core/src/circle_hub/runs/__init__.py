"""The run engine. It knows items, sources, requirements and claims, and no kind of work."""

from . import referrals, rulings
from .answers import resolve_commands
from .background import Background
from .blocks import has_overall, overall
from .caller import Caller, unavailable
from .commentary import commentary_schema
from .engine import Engine
from .executing import Sending, cancel, conclude_abandoned, progress, sendings, settled
from .grants import overrule, share, shared_with, unshare, waive
from .independence import authors_to_differ_from, may_judge
from .index import IS_COMPLETED, IS_UNFINISHED, RunRow, concerns, is_waiting
from .judging import Attempt, Decision, assessment_at, outcome_of
from .lookup import again, count, find, result_for, rows, run_for
from .marks import marks
from .material import item_range
from .offers import (
    Offer,
    hold_to_knowledge_reader,
    may_read_knowledge,
    offer_named,
    offers,
    offers_of,
    reads_knowledge,
    usable_packs,
)
from .partitions import blocking, partitions
from .reading import Served, Spot, add_served, characters_served
from .rebuilding import rebuild_indexes, update_indexes
from .reporting import reading_of_target, report, standing
from .request import Request, defaults_pointer, saved_defaults
from .run import Run
from .schemas import violations_of
from .shelf import Shelf
from .sources import keep_upload, original, whole_original
from .starting import start
from .states import BY_LETTER, worst
from .stored import Artifact, Assessment, Judged, Turn
from .submitting import Submitted, counted_reading, submit
from .turns import decision_of
from .verifications import follower, verifications_of

__all__ = [
    "BY_LETTER",
    "IS_COMPLETED",
    "IS_UNFINISHED",
    "Artifact",
    "Assessment",
    "Attempt",
    "Background",
    "Caller",
    "Decision",
    "Engine",
    "Judged",
    "Offer",
    "Request",
    "Run",
    "RunRow",
    "Sending",
    "Served",
    "Shelf",
    "Spot",
    "Submitted",
    "Turn",
    "add_served",
    "again",
    "assessment_at",
    "authors_to_differ_from",
    "blocking",
    "cancel",
    "characters_served",
    "commentary_schema",
    "concerns",
    "conclude_abandoned",
    "count",
    "counted_reading",
    "decision_of",
    "defaults_pointer",
    "find",
    "follower",
    "has_overall",
    "hold_to_knowledge_reader",
    "is_waiting",
    "item_range",
    "keep_upload",
    "marks",
    "may_judge",
    "may_read_knowledge",
    "offer_named",
    "offers",
    "offers_of",
    "original",
    "outcome_of",
    "overall",
    "overrule",
    "partitions",
    "progress",
    "reading_of_target",
    "reads_knowledge",
    "rebuild_indexes",
    "referrals",
    "report",
    "resolve_commands",
    "result_for",
    "rows",
    "rulings",
    "run_for",
    "saved_defaults",
    "sendings",
    "settled",
    "share",
    "shared_with",
    "standing",
    "start",
    "submit",
    "unavailable",
    "unshare",
    "update_indexes",
    "usable_packs",
    "verifications_of",
    "violations_of",
    "waive",
    "whole_original",
    "worst",
]
