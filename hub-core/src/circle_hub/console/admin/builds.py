"""Products, syncing and importing builds, naming them, and the schedule."""

from functools import partial

from circle_hub_contracts import SyncStatus
from circle_hub_plugins.local import printable

from ...knowledge import Incoming
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    products = [str(each["product"]) for each in hub.knowledge.products()]
    synced = [pack.name for pack in hub.packs.active() if pack.has("hub_plan_sync")]
    return {
        "products": products,
        "listed": hub.knowledge_admin.list_products(caller),
        "kinds": hub.knowledge.declaring.kinds(),
        "syncs": {name: hub.syncing.last_sync(caller, name) for name in synced},
        "statuses": SyncStatus,
        "jobs": hub.schedule.list_jobs(caller),
        "builds": visit.hub.knowledge_admin.list_builds(visit.caller, None)[::-1],
    }


def _add_product(visit: Visit) -> object:
    name, pack = visit.sent("name"), visit.sent("pack")
    return visit.hub.knowledge_admin.add_product(visit.caller, name, pack)


def _import(visit: Visit) -> object:
    files = [Incoming(printable(name), partial(bytes, data)) for name, data in visit.files("files")]
    product, build = visit.sent("product"), visit.sent("build").strip()
    return visit.hub.knowledge_admin.import_files(visit.caller, product, build, files)


def _alias(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    return visit.hub.knowledge_admin.alias(visit.caller, product, visit.sent("name"), build)


def _make_current(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    return visit.hub.knowledge_admin.make_current(visit.caller, product, build)


SECTION = Section(
    _shown,
    {
        "add-product": _add_product,
        "remove-product": lambda v: v.hub.knowledge_admin.remove_product(v.caller, v.sent("name")),
        "import": _import,
        "alias": _alias,
        "current": _make_current,
        "sync": lambda v: v.hub.syncing.start_sync(v.caller, v.sent("product")),
        "schedule": lambda v: v.hub.schedule.set_job(v.caller, v.sent("name"), v.sent("when")),
    },
    answering=("import",),
    notices={"sync": "syncing"},
)
