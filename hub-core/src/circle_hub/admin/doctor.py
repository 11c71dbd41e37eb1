"""`doctor`: the problems that an admin should attend to, each with its fix."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import select

from circle_hub_contracts import MIB, HubError, JsonObject, Problem, Text

from ..access import Caller, require_admin
from ..connectors import Connectors
from ..packs import PACKS_SEEN, Packs
from ..proof import LAST_BACKUP, latest_seal, signing_key
from ..records import Store, pointers, tables
from ..wiring import wired
from ..wording import MESSAGES, problem_json

_LEAST_FREE = 1024 * MIB
_OLDEST_BACKUP = timedelta(days=7)


@wired
class Doctor:
    store: Store
    packs: Packs
    connectors: Connectors

    def examine(self, caller: Caller) -> JsonObject:
        require_admin(caller)
        checks: list[JsonObject] = []
        probes = {
            "sandbox": self._sandbox,
            "keys": self._keys,
            "database": self._database,
            "disk": self._disk,
            "packs": self._packs,
            "sharing": self._sharing,
            "resources": self._resources,
            "backup": self._backup,
        }
        for name, check in probes.items():
            try:
                problems = list(check())
                # A Hub with no backup works; it is only at risk.
                status = "ok" if not problems else "warning" if name == "backup" else "failed"
            except HubError as error:
                problems, status = list(error.problems), "failed"
            shown = [problem_json(problem, caller.language) for problem in problems]
            checks.append({"check": name, "status": status, "problems": [*shown]})
        return {"ok": all(each["status"] != "failed" for each in checks), "checks": [*checks]}

    def _sandbox(
        self,
    ) -> Iterator[Problem]:
        self.packs.parse(None, "probe.txt", b"A worker starts, confines itself and answers.")
        if not self.store.settings.sandboxed:
            yield MESSAGES.problem("doctor_sandbox_off")

    def _keys(
        self,
    ) -> Iterator[Problem]:
        signing_key(self.store)  # Raises if the key is lost,
        latest_seal(self.store)  # and this if no trusted key made the seal.
        vault = self.connectors.vault
        for secret in vault.all():
            if not vault.is_readable(secret):
                yield MESSAGES.problem(
                    "secret_unreadable", name=secret.name, to=secret.named_with()
                )
        folder = self.store.settings.data / "keys"
        for path in (folder, *sorted(folder.glob("*.key"))):
            if path.stat().st_mode & 0o077:
                yield MESSAGES.problem(
                    "doctor_key_mode", path=path, mode=700 if path.is_dir() else 600
                )

    def _database(
        self,
    ) -> Iterator[Problem]:
        with self.store.write() as connection:
            if self.store.database.is_sqlite:
                answer, sound = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar(), "ok"
            else:
                answer, sound = (
                    "fsync=" + connection.exec_driver_sql("SHOW fsync").scalar_one(),
                    "fsync=on",
                )
        if answer != sound:
            yield MESSAGES.problem("doctor_database", answer=answer)

    def _disk(
        self,
    ) -> Iterator[Problem]:
        if (free := shutil.disk_usage(self.store.settings.data).free) < _LEAST_FREE:
            yield MESSAGES.problem("doctor_disk", free=free // MIB)

    def _packs(
        self,
    ) -> Iterator[Problem]:
        for pack in self.packs.broken():
            yield MESSAGES.problem("doctor_pack", name=pack.name, problem=pack.problem)

    def _sharing(
        self,
    ) -> Iterator[Problem]:
        """Check shared storage. Wrong keys or objects are already refused when the Hub opens."""
        store = self.store
        store.probe()
        if store.bucket is None:
            return
        store.bucket.write_file("probe", b"The credentials may write.")
        with store.read() as connection:
            seen = pointers.under(connection, PACKS_SEEN)
        for pack in self.packs.active():
            other = None if pack.files.folder else seen.get(pack.name)
            if other and other["digest"] != pack.digest:
                yield MESSAGES.problem(
                    "doctor_pack_differs",
                    name=pack.name,
                    version=pack.version,
                    other=other["version"],
                )

    def _resources(
        self,
    ) -> Iterator[Problem]:
        """Report the last known health. Contacting a system could use up a login attempt."""
        for resource in self.connectors.resources.all():
            yield from self.connectors.health(resource).problems

    def _backup(
        self,
    ) -> Iterator[Problem]:
        with self.store.read() as connection:
            last = pointers.get(connection, LAST_BACKUP)
            job = connection.execute(
                select(tables.jobs).where(tables.jobs.c.name == "backup")
            ).first()
        if job and job.problem and job.next_at and (job.last_at or "") > (last or ""):
            raise MESSAGES.error(
                "doctor_backup_failed", problem=Text.model_validate_json(job.problem)
            )
        if last is None or self.store.clock() - datetime.fromisoformat(last) > _OLDEST_BACKUP:
            yield MESSAGES.problem("doctor_backup", days=_OLDEST_BACKUP.days, last=last or "-")
