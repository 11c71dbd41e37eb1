"""Check a file: a task that needs no model, whose run's page shows what code found."""

from starlette.responses import Response

from circle_hub_contracts import HubError, TargetKind

from ..service import Request, checking, history, knowledge, offers
from ..wording import MESSAGES
from .fields import json_pairs
from .visit import Visit, go_to


def form(visit: Visit, error: HubError | None = None) -> Response:
    engine, caller = visit.engine, visit.caller
    tasks = [
        offer
        for offer in offers(engine, caller.user)
        if not offer.task.needs_model and offer.task.target is TargetKind.DOCUMENT
    ]
    tasks.sort(key=lambda offer: offer.task.name != offer.pack.manifest.check_task)
    builds = knowledge.list_builds(engine, caller, None) if tasks else []
    return visit.page("check", error, tasks=tasks, builds=builds[::-1])


def check(visit: Visit) -> Response:
    engine, caller, files = visit.engine, visit.caller, visit.files("file")
    product, _, build = visit.sent("build").partition(" ")
    try:
        if not files:
            raise MESSAGES.error("file_not_chosen")
        request = Request(
            task=checking.check_task(engine, caller, visit.sent("task") or None),
            product=product or None,
            build=build or None,
            parameters=json_pairs(visit.sent("parameters")),
        )
        run = history.start_on_file(engine, caller, *files[0], request)
    except HubError as error:
        return form(visit, error)
    return go_to(f"/runs/{run}")
