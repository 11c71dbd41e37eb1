"""Which packs are installed, and which of them work."""

import hashlib
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from circle_hub_contracts import API_VERSION, Text
from circle_hub_plugins.host import (
    Candidate,
    Files,
    Stamp,
    WorkerError,
    candidates,
    compile_ahead,
    refuse_exposed_data,
    sdk_files,
    unmet_requirement,
)
from circle_hub_plugins.worker import Description

from ..settings import Settings
from ..wording import MESSAGES
from .descriptions import DescriptionCache
from .pool import Pools
from .results import first_fault
from .versions import BrokenPack, PackVersion

_RECHECK_SECONDS = 1
_KEPT_WARM = 4


@dataclass(frozen=True)
class _Seen:
    candidate: Candidate
    stamp: Stamp = ()
    digest: str = ""
    problem: Text | None = None


@dataclass(frozen=True)
class Listing:
    active: dict[str, PackVersion]
    broken: list[BrokenPack]
    inactive: tuple[PackVersion, ...] = ()


class Inventory:
    """Finds the packs in the Hub's environment, and notices installs and edits with no restart."""

    def __init__(self, settings: Settings, pools: Pools, sdk_digest: str) -> None:
        self._settings = settings
        self._pools = pools
        self._sdk_digest = sdk_digest
        self._cache = DescriptionCache(settings.data / "cache" / "manifests")
        self._lock = threading.Lock()
        self._listing: Listing | None = None
        self._seen: list[_Seen] = []
        self._search_path = ""
        self._checked = 0.0

    def listing(self, *, recheck: bool = False) -> Listing:
        # While one thread waits for a new pack's import, the others go on with what is known.
        if not self._lock.acquire(blocking=recheck or self._listing is None):
            assert self._listing is not None
            return self._listing
        try:
            if self._listing is None or self._is_stale(recheck):
                self._listing = self._survey()
            return self._listing
        finally:
            self._lock.release()

    def _is_stale(self, recheck: bool) -> bool:
        if not recheck and time.monotonic() - self._checked < _RECHECK_SECONDS:
            return False
        self._checked = time.monotonic()
        return self._search_path != _search_path_stamp() or any(
            _stamp(each.candidate) != each.stamp for each in self._seen
        )

    def _survey(self) -> Listing:
        search_path = _search_path_stamp()
        circumstances = f"{search_path} {self._settings.sandbox} {self._settings.limit!r}"
        seen = [self._look_at(candidate) for candidate in candidates()]
        outcomes = [
            each.problem or self._cache.get(self._key(each), circumstances) for each in seen
        ]
        if new := [each for each, outcome in zip(seen, outcomes, strict=True) if not outcome]:
            compile_ahead([sdk_files(), *(each.candidate.files for each in new)])
            with ThreadPoolExecutor(max(2, os.cpu_count() or 1)) as threads:
                keep_warm = [len(new) <= _KEPT_WARM] * len(new)
                asked = threads.map(self._ask, new, [circumstances] * len(new), keep_warm)
                outcomes = [outcome or next(asked) for outcome in outcomes]
        listing = _judge([(each, said) for each, said in zip(seen, outcomes, strict=True) if said])
        in_use = {pack.digest for pack in listing.active.values()}
        for digest in {each.digest for each in (*self._seen, *seen)} - in_use:
            self._pools.retire(digest)
        self._seen, self._search_path, self._checked = seen, search_path, time.monotonic()
        return listing

    def _look_at(self, candidate: Candidate) -> _Seen:
        refuse_exposed_data(self._settings, candidate.files.modules.values())
        stamp = _stamp(candidate)
        try:
            return _Seen(candidate, stamp, candidate.files.digest(), candidate.problem)
        except OSError as error:
            return _Seen(candidate, stamp, problem=MESSAGES.text("pack_unreadable", cause=error))

    def _key(self, seen: _Seen) -> str:
        requires = seen.candidate.files.requires
        return f"{seen.digest} {self._sdk_digest} {requires} {self._settings.sandbox}"

    def _ask(self, seen: _Seen, circumstances: str, keep_warm: bool) -> Description | Text:
        files = seen.candidate.files
        outcome = unmet_requirement(files) or self.describe(seen.digest, files)
        self._cache.put(self._key(seen), circumstances, outcome)
        if not keep_warm:
            self._pools.retire(seen.digest)
        return outcome

    def describe(self, digest: str, files: Files) -> Description | Text:
        """Load a pack in a worker, and return its description or why it failed."""
        pool = self._pools.of(digest, files)
        try:
            with pool.worker():
                return Description.model_validate_json(pool.description)
        except WorkerError as error:
            return MESSAGES.text("pack_not_loaded", cause=error.cause)
        except ValidationError as error:
            cause = WorkerError("worker_shape", detail=first_fault(error)).cause
            return MESSAGES.text("pack_not_loaded", cause=cause)


def _judge(outcomes: list[tuple[_Seen, Description | Text]]) -> Listing:
    active: dict[str, PackVersion] = {}
    owners: dict[str, str] = {}
    broken = []
    for seen, said in sorted(outcomes, key=_right_to_a_name):
        found = seen.candidate
        if isinstance(said, Text):
            broken.append(BrokenPack(found.name, found.version, said))
            continue
        name = said.manifest.name
        if said.manifest.api > API_VERSION:
            problem = MESSAGES.text("pack_api_newer", wanted=said.manifest.api, api=API_VERSION)
            broken.append(BrokenPack(name, found.version, problem))
        elif name in active:
            problem = MESSAGES.text(
                "pack_name_in_use", name=name, first=owners[name], second=found.distribution
            )
            broken.append(BrokenPack(name, found.version, problem))
        else:
            owners[name] = found.distribution
            active[name] = PackVersion(
                name,
                found.version,
                seen.digest,
                said.manifest,
                said.hooks,
                found.files,
                seen.stamp,
                found.distribution,
            )
    return Listing(dict(sorted(active.items())), sorted(broken, key=lambda each: each.name))


def _right_to_a_name(outcome: tuple[_Seen, Description | Text]) -> tuple[bool, str]:
    """A sort key for packs that claim one name: the distribution named after the pack wins."""
    seen, said = outcome
    name = said.manifest.name if isinstance(said, Description) else ""
    return seen.candidate.distribution != f"circle-hub-pack-{name}", seen.candidate.distribution


def _stamp(candidate: Candidate) -> Stamp:
    try:
        return candidate.files.stamp()
    except OSError:
        return ()


def _search_path_stamp() -> str:
    """Changes when a distribution is installed or removed."""
    folders = [folder for folder in map(Path, sys.path) if folder.is_dir()]
    names = (sorted(each.name for each in folder.glob("*-info")) for folder in folders)
    return hashlib.sha256(repr([each for each in names if each]).encode()).hexdigest()
