"""The run engine. It knows items, sources, requirements and claims, and no particular task."""

from .commentary import Comment, commentary_schema
from .decisions import Attempt, Decision, on_computed, on_failure
from .driver import Driver, SaveRun, Setup
from .grants import Grants
from .loading import Runs
from .pack_calls import PackCalls
from .run import Run, RunSummary
from .start.inputs import InputsBuilder
from .start.reading import TargetReader, covered, defaults_pointer, pins_of, settings_beyond
from .start.request import RequestResolver, RunRequest
from .start.reuse import Reuse
from .start.starter import Starter
from .storage.query import RunFilter, RunIndex
from .storage.rebuild import rebuild_indexes, update_indexes
from .storage.replay import Recorded, completed_on
from .storage.revisions import OvertakenError, Revisions
from .storage.rows import RunRow, add_served
from .stored import AcceptedResult, RunInputs, RunRevision, Served
from .submitting import Submissions
from .target import item_range
from .verifications import VerificationList, Verifications

__all__ = [
    "AcceptedResult",
    "Attempt",
    "Comment",
    "Decision",
    "Driver",
    "Grants",
    "InputsBuilder",
    "OvertakenError",
    "PackCalls",
    "Recorded",
    "RequestResolver",
    "Reuse",
    "Revisions",
    "Run",
    "RunFilter",
    "RunIndex",
    "RunInputs",
    "RunRequest",
    "RunRevision",
    "RunRow",
    "RunSummary",
    "Runs",
    "SaveRun",
    "Served",
    "Setup",
    "Starter",
    "Submissions",
    "TargetReader",
    "VerificationList",
    "Verifications",
    "add_served",
    "commentary_schema",
    "completed_on",
    "covered",
    "defaults_pointer",
    "item_range",
    "on_computed",
    "on_failure",
    "pins_of",
    "rebuild_indexes",
    "settings_beyond",
    "update_indexes",
]
