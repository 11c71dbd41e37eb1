from .activity import WINDOW, Activity, usage
from .backups import Backups
from .beds import BedAdmin, revocations
from .computed_runs import RUN_JOB, ComputedRuns
from .dependents import Dependents
from .doctor import Doctor
from .identities import Identities, ProviderIdentity
from .indexing import Indexing
from .integrity import Integrity, verify_bundle
from .job_times import NOW, next_time
from .knowledge import KnowledgeAdmin, files_at
from .pack_deployments import PackDeployments, SyncAction
from .pack_upgrades import PackUpgrades
from .packs import PackAdmin
from .people import People
from .resources import ResourceAdmin, ResourceStatus
from .schedule import Job, Schedule, jobs
from .secrets import SecretAdmin, secrets_in
from .sessions import LINK_ROUTE, SESSION_LIFE, Notice, Session, Sessions
from .syncing import SYNC_JOB, Syncing
from .topics import Topics

__all__ = [
    "LINK_ROUTE",
    "NOW",
    "RUN_JOB",
    "SESSION_LIFE",
    "SYNC_JOB",
    "WINDOW",
    "Activity",
    "Backups",
    "BedAdmin",
    "ComputedRuns",
    "Dependents",
    "Doctor",
    "Identities",
    "Indexing",
    "Integrity",
    "Job",
    "KnowledgeAdmin",
    "Notice",
    "PackAdmin",
    "PackDeployments",
    "PackUpgrades",
    "People",
    "ProviderIdentity",
    "ResourceAdmin",
    "ResourceStatus",
    "Schedule",
    "SecretAdmin",
    "Session",
    "Sessions",
    "SyncAction",
    "Syncing",
    "Topics",
    "files_at",
    "jobs",
    "next_time",
    "revocations",
    "secrets_in",
    "usage",
    "verify_bundle",
]
