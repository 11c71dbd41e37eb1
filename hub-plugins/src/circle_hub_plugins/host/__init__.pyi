from .bytecode import compile_ahead
from .distributions import SDK, Candidate, candidates, sdk_files, unmet_requirement
from .files import Files, Stamp
from .launching import NO_PYDANTIC_PLUGINS, launch_spare
from .process import Worker, WorkerError
from .sandbox import plan_for, readable_by_all, refuse_exposed_data, worker_command

__all__ = [
    "NO_PYDANTIC_PLUGINS",
    "SDK",
    "Candidate",
    "Files",
    "Stamp",
    "Worker",
    "WorkerError",
    "candidates",
    "compile_ahead",
    "launch_spare",
    "plan_for",
    "readable_by_all",
    "refuse_exposed_data",
    "sdk_files",
    "unmet_requirement",
    "worker_command",
]
