"""Backups, and the latest seal."""

from ...service import custody, schedule
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    jobs = schedule.list_jobs(engine, caller)
    return {
        "backups": custody.list_backups(engine, caller),
        "folder": engine.store.settings.backup_folder,
        "kept": engine.store.settings.backups_kept,
        "job": next((job for job in jobs if job["name"] == "backup"), None),
        "seal": custody.latest_seal(engine, caller),
    }


SECTION = Section(
    _shown,
    {
        "now": lambda v: custody.back_up_in_folder(v.engine, v.caller),
        "schedule": lambda v: schedule.set_job(v.engine, v.caller, "backup", v.sent("when")),
    },
    notices={"now": "backed_up"},
)
