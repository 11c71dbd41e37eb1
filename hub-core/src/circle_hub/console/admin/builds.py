"""Products, syncing and importing builds, naming them, and the schedule."""

from functools import partial
from typing import Any

from circle_hub_contracts import SyncStatus
from circle_hub_plugins.local import printable

from ...admin import NOW
from ...knowledge import Incoming
from ..visit import Visit
from .notices import done
from .sections import AdminPage


def _shown(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    products = [str(each["product"]) for each in hub.knowledge.products()]
    synced = [pack.name for pack in hub.packs.active() if pack.has("hub_plan_sync")]
    return {
        "products": products,
        "listed": hub.knowledge_admin.list_products(caller),
        "kinds": hub.knowledge.declaring.kinds(),
        "syncs": {name: hub.syncing.last_sync(caller, name) for name in synced},
        "unfinished": {name: hub.syncing.unfinished(caller, name) for name in synced},
        "statuses": SyncStatus,
        "jobs": [job for job in hub.schedule.list_jobs(caller) if job["when"] != NOW],
        "builds": visit.hub.knowledge_admin.list_builds(visit.caller, None)[::-1],
    }


def _add_product(visit: Visit) -> object:
    name, pack = visit.sent("name"), visit.sent("pack")
    return visit.hub.knowledge_admin.add_product(visit.caller, name, pack)


def _import(visit: Visit) -> object:
    files = [Incoming(printable(name), partial(bytes, data)) for name, data in visit.files("files")]
    product, build = visit.sent("product"), visit.sent("build").strip()
    made: Any = visit.hub.knowledge_admin.import_files(visit.caller, product, build, files)
    stays = [] if made["current"] else [visit.say("line_stays", **made)]
    key = "imported" if made["changed"] else "imported_before"
    return done(visit, key, [*stays, *made["repairs"]], **made)


def _alias(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    made = visit.hub.knowledge_admin.alias(
        visit.caller, product, visit.sent("name"), build, may_repoint=bool(visit.sent("repoint"))
    )
    return done(
        visit, "alias", [visit.say("alias_was", **made)] if made["previous"] else [], **made
    )


def _make_current(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    moved = visit.hub.knowledge_admin.make_current(visit.caller, product, build)
    return done(visit, "current", **moved)


def _remove_product(visit: Visit) -> object:
    visit.hub.knowledge_admin.remove_product(visit.caller, visit.sent("name"))
    return done(visit, "removed", name=visit.sent("name"))


def _sync(visit: Visit) -> object:
    visit.hub.syncing.start_sync(visit.caller, visit.sent("product"))
    return done(visit, "syncing")


SECTION = AdminPage(
    _shown,
    {
        "add-product": _add_product,
        "remove-product": _remove_product,
        "import": _import,
        "alias": _alias,
        "current": _make_current,
        "sync": _sync,
        "schedule": lambda v: v.hub.schedule.set_job(v.caller, v.sent("name"), v.sent("when")),
    },
)
