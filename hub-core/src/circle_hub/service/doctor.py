"""`doctor`: what an admin should see to, each with its fix."""

import shutil
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from sqlalchemy import select

from circle_hub_contracts import MIB, HubError, JsonObject, Problem, Text

from ..packs import PACKS_SEEN
from ..proof import LAST_BACKUP, latest_seal, signing_key
from ..records import pointers, tables
from ..runs import Caller, Engine
from ..wording import MESSAGES
from .actions import hold_to_admin
from .calls import problem_json

_LEAST_FREE = 1024 * MIB
_OLDEST_BACKUP = timedelta(days=7)


def examine(engine: Engine, caller: Caller) -> JsonObject:
    hold_to_admin(caller)
    checks: list[JsonObject] = []
    for name, check in _CHECKS.items():
        try:
            problems = list(check(engine))
            # A Hub with no backup works; it is only at risk.
            status = "ok" if not problems else "warning" if name == "backup" else "failed"
        except HubError as error:
            problems, status = list(error.problems), "failed"
        shown = [problem_json(problem, caller.language) for problem in problems]
        checks.append({"check": name, "status": status, "problems": [*shown]})
    return {"ok": all(each["status"] != "failed" for each in checks), "checks": [*checks]}


def _sandbox(engine: Engine) -> Iterator[Problem]:
    engine.packs.parse(None, "probe.txt", b"A worker starts, confines itself and answers.")
    if not engine.store.settings.sandboxed:
        yield MESSAGES.problem("doctor_sandbox_off")


def _keys(engine: Engine) -> Iterator[Problem]:
    signing_key(engine.store)  # Raises if the key is lost,
    latest_seal(engine.store)  # and this if no trusted key made the seal.
    vault = engine.connectors.vault
    for secret in vault.all():
        if not vault.key_path.exists() or vault.unseal(secret.sealed, secret.binding) is None:
            consumer = next(iter(secret.consumers), "RESOURCE")
            yield MESSAGES.problem("secret_unreadable", name=secret.name, to=consumer)
    folder = engine.store.settings.data / "keys"
    for path in (folder, *sorted(folder.glob("*.key"))):
        if path.stat().st_mode & 0o077:
            yield MESSAGES.problem("doctor_key_mode", path=path, mode=700 if path.is_dir() else 600)


def _database(engine: Engine) -> Iterator[Problem]:
    with engine.store.write() as connection:
        if engine.store.database.is_sqlite:
            answer, sound = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar(), "ok"
        else:
            answer, sound = (
                "fsync=" + connection.exec_driver_sql("SHOW fsync").scalar_one(),
                "fsync=on",
            )
    if answer != sound:
        yield MESSAGES.problem("doctor_database", answer=answer)


def _disk(engine: Engine) -> Iterator[Problem]:
    if (free := shutil.disk_usage(engine.store.settings.data).free) < _LEAST_FREE:
        yield MESSAGES.problem("doctor_disk", free=free // MIB)


def _packs(engine: Engine) -> Iterator[Problem]:
    for pack in engine.packs.broken():
        yield MESSAGES.problem("doctor_pack", name=pack.name, problem=pack.problem)


def _sharing(engine: Engine) -> Iterator[Problem]:
    """Other keys or other objects stop a process from opening the Hub at all."""
    store = engine.store
    store.probe()
    if store.bucket is None:
        return
    store.bucket.write_file("probe", b"The credentials may write.")
    with store.read() as connection:
        seen = pointers.under(connection, PACKS_SEEN)
    for pack in engine.packs.active():
        other = None if pack.files.folder else seen.get(pack.name)
        if other and other["digest"] != pack.digest:
            yield MESSAGES.problem(
                "doctor_pack_differs", name=pack.name, version=pack.version, other=other["version"]
            )


def _resources(engine: Engine) -> Iterator[Problem]:
    """As of their latest reads: asking a system could spend a login."""
    for resource in engine.connectors.resources.all():
        yield from engine.connectors.health(resource).problems


def _backup(engine: Engine) -> Iterator[Problem]:
    with engine.store.read() as connection:
        last = pointers.get(connection, LAST_BACKUP)
        job = connection.execute(select(tables.jobs).where(tables.jobs.c.name == "backup")).first()
    if job and job.problem and job.next_at and (job.last_at or "") > (last or ""):
        raise MESSAGES.error("doctor_backup_failed", problem=Text.model_validate_json(job.problem))
    if last is None or engine.store.clock() - datetime.fromisoformat(last) > _OLDEST_BACKUP:
        yield MESSAGES.problem("doctor_backup", days=_OLDEST_BACKUP.days, last=last or "-")


_CHECKS: dict[str, Callable[[Engine], Iterator[Problem]]] = {
    "sandbox": _sandbox,
    "keys": _keys,
    "database": _database,
    "disk": _disk,
    "packs": _packs,
    "sharing": _sharing,
    "resources": _resources,
    "backup": _backup,
}
