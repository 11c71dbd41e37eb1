"""What a worker may read, and the command that starts it with those limits."""

import json
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from circle_hub_contracts import Limits

from ..wording import MESSAGES
from ..worker import Plan
from .distributions import modules_outside_site_folders, sdk_files, site_folders
from .files import Files
from .launching import boot_command

_SYSTEM_LIBRARIES = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/opt/homebrew/Cellar",
)


class Settings(Protocol):
    """The part of the Hub's settings that decides how a worker is confined."""

    @property
    def data(self) -> Path: ...
    @property
    def sandboxed(self) -> bool: ...
    @property
    def limit(self) -> Limits: ...


def readable_by_all() -> list[Path]:
    """The paths that every worker may read: Python and the system's libraries."""
    python = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix, "lib"), *site_folders())
    return [path.resolve() for path in (*python, *map(Path, _SYSTEM_LIBRARIES)) if path.exists()]


def refuse_exposed_data(settings: Settings, readable: Iterable[Path]) -> None:
    """Refuse a data directory inside a readable folder: the sandbox can't exclude a subfolder."""
    for path in readable:
        if settings.sandboxed and settings.data.is_relative_to(path):
            raise MESSAGES.error("data_readable_by_packs", data=settings.data, folder=path)


def plan_for(files: Files, settings: Settings) -> Plan:
    sdk = sdk_files()
    dependencies = modules_outside_site_folders([*sdk.requires, *files.requires])
    modules = {**dependencies, **files.modules, **sdk.modules}
    own = [files.folder] if files.folder else []
    readable = [*readable_by_all(), *own, *modules.values()]
    refuse_exposed_data(settings, readable)
    return Plan(
        site_folders=tuple(map(str, (*own, *site_folders()))),
        modules={name: str(place) for name, place in modules.items()},
        readable=tuple(dict.fromkeys(map(str, readable))),
        sandboxed=settings.sandboxed,
        limits=settings.limit,
    )


def worker_command(plan: Plan, platform: str = sys.platform) -> list[str]:
    command = boot_command(plan.site_folders, plan.modules)
    if plan.sandboxed and platform == "darwin":
        return ["/usr/bin/sandbox-exec", "-p", _macos_profile(plan), *command]
    return command


def _macos_profile(plan: Plan) -> str:
    def subpaths(*paths: str) -> str:
        return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)

    python = (str(Path(sys.base_prefix).resolve()), str(Path(sys.executable).resolve()))
    environment = str(Path(sys.prefix, "pyvenv.cfg").resolve())
    return "\n".join(
        (
            "(version 1)",
            "(deny default)",
            f"(allow process-exec {subpaths(*python)})",
            f"(allow file-read* file-map-executable {subpaths(*plan.readable, environment)})",
            f"(allow file-read* {subpaths(python[1], '/dev/null', '/dev/urandom')})",
            '(allow file-read-data (literal "/"))',
            "(allow file-read-metadata)",
            '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os"))',
            "(allow signal (target self))",
        )
    )
