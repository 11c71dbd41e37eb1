"""Backups, and the latest seal."""

from ..visit import Visit
from .notices import done
from .sections import AdminPage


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


def _back_up(visit: Visit) -> object:
    visit.hub.backups.back_up_in_folder(visit.caller)
    return done(visit, "backed_up")


SECTION = AdminPage(
    _shown,
    {
        "now": _back_up,
        "schedule": lambda v: v.hub.schedule.set_job(v.caller, "backup", v.sent("when")),
    },
)
