"""Proving the records, and keeping them safe."""

import os
import re
import shutil
import socket
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from circle_hub_contracts import JsonObject, Language, Problem

from .. import proof
from ..records import Kind, disk_errors, tables
from ..runs import Caller, Engine, count, find, rebuild_indexes, run_for
from ..settings import Settings
from . import call_log
from .actions import admin_action, hold_to_admin, note_action
from .calls import problem_json
from .hub import Hub
from .uploading import printable

_SHOWN = 100
_BACKUP, _BACKUPS_LISTED = "backup", 20
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class ListedBackup:
    at: str
    age: timedelta
    made: JsonObject
    """Its record's body."""
    is_gone: bool
    """It was written on this machine, and its file is not there now."""


def verify_records(engine: Engine, caller: Caller) -> JsonObject:
    """What is found sound is then sealed."""
    hold_to_admin(caller)
    return _concluded(engine, caller, proof.verify(engine.store))


def _concluded(engine: Engine, caller: Caller, found: proof.Verified) -> JsonObject:
    if not found.problems:
        proof.seal(engine.store)
    counts = {
        "records": found.records,
        "objects": found.objects,
        "seals": found.seals,
        "sealed": found.sealed,
    }
    return {**counts, **_findings(found.problems, caller.language)}


def verify_bundle(path: Path, pem: bytes, language: Language) -> JsonObject:
    return _bundle_checked(path, [proof.from_pem(pem)], language)


def verify_own_bundle(engine: Engine, path: Path, language: Language) -> JsonObject:
    """By this Hub's key, or one that it had before a restore."""
    return _bundle_checked(path, proof.trusted(engine.store).keys, language)


def _bundle_checked(path: Path, keys: Sequence[Ed25519PublicKey], language: Language) -> JsonObject:
    found = proof.check_bundle(path, keys)
    return {
        "files": found.files,
        "quotations": found.quotations,
        **_findings(found.problems, language),
    }


def export_run(engine: Engine, caller: Caller, run_id: str) -> bytes:
    """With those runs of its lineage that the caller may read."""
    run = run_for(engine, caller.user, run_id, None)
    lineage = find(engine, caller.user, tables.runs.c.lineage == run.locked.lineage)
    return proof.bundle(run, lineage[::-1])


def public_key(engine: Engine) -> str:
    return proof.as_pem(proof.signing_key(engine.store).public_key())


def back_up(engine: Engine, caller: Caller, path: Path, even_damaged: bool = False) -> JsonObject:
    hold_to_admin(caller)
    written = proof.back_up(engine.store, path, even_damaged=even_damaged)
    made: JsonObject = {"records": written.records, "objects": written.objects}
    if written.damage:
        return {"file": str(path), **made, **_findings(written.damage, caller.language)}
    where = {"file": printable(str(path.resolve())), "host": socket.gethostname()}
    note_action(engine, caller, _BACKUP, **made, **where, bytes=path.stat().st_size)
    return {"file": str(path), **made}


def back_up_in_folder(engine: Engine, caller: Caller) -> JsonObject:
    """Into the folder of backups, where only the last few stay."""
    hold_to_admin(caller)
    store, folder = engine.store, engine.store.settings.backup_folder
    with disk_errors():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for left in folder.glob(".partial-*/backup"):  # By a Hub that was killed meanwhile.
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(left.parent, ignore_errors=True)
        made = back_up(engine, caller, folder / f"circle-hub-{re.sub('[-:]', '', store.now())}.zip")
        for old in sorted(folder.glob("circle-hub-*Z.zip"))[: -store.settings.backups_kept]:
            old.unlink(missing_ok=True)
    return made


def scheduled_backup(engine: Engine, caller: Caller, _: JsonObject) -> None:
    back_up_in_folder(engine, caller)


def list_backups(engine: Engine, caller: Caller) -> list[ListedBackup]:
    """From their records, so those of every machine. The newest is first."""
    hold_to_admin(caller)
    return [
        ListedBackup(
            each.created_at,
            max(engine.store.clock() - datetime.fromisoformat(each.created_at), timedelta()),
            each.body,
            each.body["host"] == socket.gethostname() and not os.access(each.body["file"], os.F_OK),
        )
        for each in reversed(engine.store.find(Kind.ACTION, _BACKUP, last=_BACKUPS_LISTED))
    ]


def restore(settings: Settings, path: Path) -> JsonObject:
    proof.restore(settings, path)
    with closing(Hub(settings)) as hub:
        secrets = [secret.name for secret in hub.engine.connectors.vault.all()]
        found = proof.verify(hub.engine.store)
        if found.needs_rebuild:
            rebuild(hub.engine, hub.local_caller())
            found = proof.verify(hub.engine.store)
        return _concluded(hub.engine, hub.local_caller(), found) | {"secrets": [*secrets]}


def rebuild(engine: Engine, caller: Caller) -> JsonObject:
    with admin_action(engine, caller, "rebuild") as connection:
        rebuild_indexes(connection)
    return {"runs": count(engine, caller.user)}


def seal(engine: Engine, *_: object) -> None:
    proof.seal(engine.store)


def require_key(engine: Engine) -> None:
    """A Hub that has lost its key could seal nothing of what it serves."""
    proof.signing_key(engine.store)


def latest_seal(engine: Engine, caller: Caller) -> proof.Seal | None:
    hold_to_admin(caller)
    return proof.latest_seal(engine.store)


def prune_logs(engine: Engine, *_: object) -> None:
    call_log.prune_files(engine.store)


def _findings(problems: tuple[Problem, ...], language: Language) -> JsonObject:
    errors = [problem_json(problem, language) for problem in problems[:_SHOWN]]
    return {"ok": not problems, "errors": [*errors], "errors_total": len(problems)}
