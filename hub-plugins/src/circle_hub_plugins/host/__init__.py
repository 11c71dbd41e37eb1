"""Finding packs and starting their workers. The Hub and the test kit both use this package."""

from .distributions import SDK, Candidate, candidates, sdk_files, unmet_requirement
from .files import Files, Stamp
from .process import Worker, WorkerError
from .sandbox import plan_for, readable_by_all, refuse_exposed_data, worker_command

__all__ = [
    "SDK",
    "Candidate",
    "Files",
    "Stamp",
    "Worker",
    "WorkerError",
    "candidates",
    "plan_for",
    "readable_by_all",
    "refuse_exposed_data",
    "sdk_files",
    "unmet_requirement",
    "worker_command",
]
