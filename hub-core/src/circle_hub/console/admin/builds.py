"""Syncing and importing builds, naming them, and the schedule."""

from functools import partial

from circle_hub_contracts import SyncStatus

from ...knowledge import Incoming
from ...service import knowledge, schedule, syncing, uploading
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    products = [str(each["product"]) for each in engine.knowledge.products()]
    synced = [pack.name for pack in engine.packs.active() if pack.has("hub_plan_sync")]
    return {
        "products": products,
        "syncs": {name: syncing.last_sync(engine, caller, name) for name in synced},
        "statuses": SyncStatus,
        "jobs": schedule.list_jobs(engine, caller),
        "builds": knowledge.list_builds(visit.engine, visit.caller, None)[::-1],
    }


def _import(visit: Visit) -> object:
    files = [
        Incoming(uploading.printable(name), partial(bytes, data))
        for name, data in visit.files("files")
    ]
    product, build = visit.sent("product"), visit.sent("build").strip()
    return knowledge.import_files(visit.engine, visit.caller, product, build, files)


def _alias(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    return knowledge.alias(visit.engine, visit.caller, product, visit.sent("name"), build)


def _make_current(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    return knowledge.make_current(visit.engine, visit.caller, product, build)


SECTION = Section(
    _shown,
    {
        "import": _import,
        "alias": _alias,
        "current": _make_current,
        "sync": lambda v: syncing.start_sync(v.engine, v.caller, v.sent("product")),
        "schedule": lambda v: schedule.set_job(v.engine, v.caller, v.sent("name"), v.sent("when")),
    },
    answering=("import",),
    notices={"sync": "syncing"},
)
