"""Backups, and the latest seal."""

from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    jobs = hub.schedule.list_jobs(caller)
    return {
        "backups": hub.backups.list_backups(caller),
        "folder": hub.store.settings.backup_folder,
        "kept": hub.store.settings.backups_kept,
        "job": next((job for job in jobs if job["name"] == "backup"), None),
        "seal": hub.integrity.latest_seal(caller),
    }


SECTION = Section(
    _shown,
    {
        "now": lambda v: v.hub.backups.back_up_in_folder(v.caller),
        "schedule": lambda v: v.hub.schedule.set_job(v.caller, "backup", v.sent("when")),
    },
    notices={"now": "backed_up"},
)
