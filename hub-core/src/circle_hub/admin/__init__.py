"""What admins do: users, packs, resources, knowledge, backups and jobs."""

from .activity import WINDOW, Activity, usage
from .backups import Backups
from .beds import BedAdmin
from .computed_runs import RUN_JOB, ComputedRuns
from .doctor import Doctor
from .identities import Identities, Identity
from .indexing import Indexing
from .integrity import Integrity, verify_bundle
from .job_times import next_time
from .knowledge import KnowledgeAdmin, files_at
from .pack_deployments import PackDeployments, SyncAction
from .pack_upgrades import PackUpgrades
from .packs import PackAdmin
from .people import People
from .resources import ResourceAdmin, ResourceStatus, secrets_in
from .schedule import Job, Schedule, jobs
from .sessions import LINK_ROUTE, SESSION_LIFE, Session, Sessions
from .syncing import SYNC_JOB, Syncing
from .topics import Topics

__all__ = [
    "LINK_ROUTE",
    "RUN_JOB",
    "SESSION_LIFE",
    "SYNC_JOB",
    "WINDOW",
    "Activity",
    "Backups",
    "BedAdmin",
    "ComputedRuns",
    "Doctor",
    "Identities",
    "Identity",
    "Indexing",
    "Integrity",
    "Job",
    "KnowledgeAdmin",
    "PackAdmin",
    "PackDeployments",
    "PackUpgrades",
    "People",
    "ResourceAdmin",
    "ResourceStatus",
    "Schedule",
    "Session",
    "Sessions",
    "SyncAction",
    "Syncing",
    "Topics",
    "files_at",
    "jobs",
    "next_time",
    "secrets_in",
    "usage",
    "verify_bundle",
]
