"""The Quality page. What its tables and counts mean comes from the packs."""

from starlette.responses import Response

from circle_hub_contracts import HubError

from ..history import LATEST_RUNS
from ..runs import RunRequest
from .visit import Visit, go_to


def overview(visit: Visit, error: HubError | None = None) -> Response:
    hub, caller = visit.hub, visit.caller
    tasks = hub.quality.overview_tasks(caller)
    return visit.page(
        "quality",
        error,
        products=[each["product"] for each in hub.knowledge.products()] if tasks else [],
        overviews=[*hub.quality.overviews(caller)],
        models=hub.quality.model_records(caller),
        latest_runs=LATEST_RUNS,
    )


def compute(visit: Visit) -> Response:
    try:
        for offer in visit.hub.quality.overview_tasks(visit.caller):
            request = RunRequest(task=offer.name, product=visit.sent("product"))
            visit.hub.computed_runs.compute(visit.caller, request)
    except HubError as error:
        return overview(visit, error)
    return go_to("/quality")
