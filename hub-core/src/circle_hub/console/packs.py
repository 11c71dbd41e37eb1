"""The packs that a user may use, with their tasks."""

from starlette.responses import Response

from circle_hub_contracts import JsonObject

from .visit import Visit


def overview(visit: Visit) -> Response:
    hub, caller = visit.hub, visit.caller
    rulings_by_pack: dict[str, list[JsonObject]] = {}
    for ruling in hub.rulings.listed(caller):
        rulings_by_pack.setdefault(str(ruling["task"]).partition(".")[0], []).append(ruling)
    return visit.page(
        "packs",
        packs=hub.pack_admin.packs_for(caller),
        versions=hub.pack_admin.list_packs(caller),
        rulings_by_pack=rulings_by_pack,
    )
