"""Writing backups, and listing them."""

import os
import re
import shutil
import socket
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from circle_hub_contracts import JsonObject
from circle_hub_plugins.local import printable

from .. import proof
from ..access import Audit, Caller, require_admin
from ..records import Kind, Store, disk_errors
from ..wiring import wired
from .integrity import damage_json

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


@wired
class Backups:
    store: Store
    audit: Audit

    def back_up(self, caller: Caller, path: Path, even_damaged: bool = False) -> JsonObject:
        require_admin(caller)
        written = proof.back_up(self.store, path, even_damaged=even_damaged)
        made: JsonObject = {"records": written.records, "objects": written.objects}
        if written.damage:
            return {"file": str(path), **made, **damage_json(written.damage, caller.language)}
        where = {"file": printable(str(path.resolve())), "host": socket.gethostname()}
        self.audit.note(caller, _BACKUP, **made, **where, bytes=path.stat().st_size)
        return {"file": str(path), **made}

    def back_up_in_folder(self, caller: Caller) -> JsonObject:
        """Write a backup into the backup folder, which keeps only the last few."""
        require_admin(caller)
        store, folder = self.store, self.store.settings.backup_folder
        with disk_errors():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for left in folder.glob(".partial-*/backup"):  # Left by a Hub that was killed.
                if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(left.parent, ignore_errors=True)
            made = self.back_up(
                caller, folder / f"circle-hub-{re.sub('[-:]', '', store.now())}.zip"
            )
            for old in sorted(folder.glob("circle-hub-*Z.zip"))[: -store.settings.backups_kept]:
                old.unlink(missing_ok=True)
        return made

    def list_backups(self, caller: Caller) -> list[ListedBackup]:
        """The recorded backups of every machine, newest first."""
        require_admin(caller)
        return [
            ListedBackup(
                each.created_at,
                max(self.store.clock() - datetime.fromisoformat(each.created_at), timedelta()),
                each.body,
                each.body["host"] == socket.gethostname()
                and not os.access(each.body["file"], os.F_OK),
            )
            for each in reversed(self.store.find(Kind.ACTION, _BACKUP, last=_BACKUPS_LISTED))
        ]
