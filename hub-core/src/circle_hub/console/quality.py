"""The Quality page. What its tables and counts mean comes from the packs."""

from starlette.responses import Response

from circle_hub_contracts import HubError

from ..service import Request, computing, quality
from .visit import Visit, go_to


def overview(visit: Visit, error: HubError | None = None) -> Response:
    engine, caller = visit.engine, visit.caller
    tasks = quality.overview_tasks(engine, caller)
    return visit.page(
        "quality",
        error,
        products=[each["product"] for each in engine.knowledge.products()] if tasks else [],
        overviews=[*quality.overviews(engine, caller)],
        models=quality.model_records(engine, caller),
        latest_runs=quality.LATEST_RUNS,
    )


def compute(visit: Visit) -> Response:
    try:
        for offer in quality.overview_tasks(visit.engine, visit.caller):
            request = Request(task=offer.name, product=visit.sent("product"))
            computing.compute(visit.engine, visit.caller, request)
    except HubError as error:
        return overview(visit, error)
    return go_to("/quality")
