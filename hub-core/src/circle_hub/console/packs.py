"""The packs that a user may use, with their tasks."""

from starlette.responses import Response

from circle_hub_contracts import JsonObject

from ..service import pack_admin, pack_overview, rulings
from .visit import Visit


def overview(visit: Visit) -> Response:
    engine, caller = visit.engine, visit.caller
    ledger: dict[str, list[JsonObject]] = {}
    for ruling in rulings.list_rulings(engine, caller):
        ledger.setdefault(str(ruling["task"]).partition(".")[0], []).append(ruling)
    return visit.page(
        "packs",
        packs=pack_overview.packs_for(engine, caller),
        versions=pack_admin.list_packs(engine, caller),
        ledger=ledger,
    )
