from .commentary import Comment, commentary_schema
from .deciding import Decisions
from .driver import Driver, SaveRun, Setup
from .finding_lists import FindingLists
from .grants import Grants
from .loading import Runs
from .next_revision import Attempt, PendingRevision, on_computed, on_failure
from .pack_calls import PackCalls
from .run import Run, RunSummary
from .start.inputs import InputsBuilder
from .start.reading import TargetReader, covered, defaults_pointer, pins_of, settings_beyond
from .start.request import RequestResolver, RunRequest, Start
from .start.reuse import Reuse
from .start.rounds import Rounds
from .start.starter import Starter
from .storage.query import RunFilter, RunIndex
from .storage.rebuild import rebuild_indexes, update_indexes
from .storage.replay import Recorded, completed_among, started_on
from .storage.revisions import OvertakenError, Revisions
from .storage.rows import RunRow, add_served
from .stored import AcceptedResult, RunInputs, RunRevision, Served
from .submitting import Submissions
from .target import TargetPart, item_range, items_digest
from .verifications import VerificationList, Verifications

__all__ = [
    "AcceptedResult",
    "Attempt",
    "Comment",
    "Decisions",
    "Driver",
    "FindingLists",
    "Grants",
    "InputsBuilder",
    "OvertakenError",
    "PackCalls",
    "PendingRevision",
    "Recorded",
    "RequestResolver",
    "Reuse",
    "Revisions",
    "Rounds",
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
    "Start",
    "Starter",
    "Submissions",
    "TargetPart",
    "TargetReader",
    "VerificationList",
    "Verifications",
    "add_served",
    "commentary_schema",
    "completed_among",
    "covered",
    "defaults_pointer",
    "item_range",
    "items_digest",
    "on_computed",
    "on_failure",
    "pins_of",
    "rebuild_indexes",
    "settings_beyond",
    "started_on",
    "update_indexes",
]
