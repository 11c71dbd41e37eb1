"""Check a file: a task that needs no model, whose run's page shows what code found."""

from starlette.responses import Response

from circle_hub_contracts import HubError, TargetKind

from ..runs import RunRequest
from ..wording import MESSAGES
from .fields import json_pairs
from .visit import Visit, go_to


def form(visit: Visit, error: HubError | None = None) -> Response:
    hub, caller = visit.hub, visit.caller
    tasks = [
        offer
        for offer in hub.offers.of(caller.user)
        if not offer.task.needs_model and offer.task.target is TargetKind.DOCUMENT
    ]
    usual = hub.file_checks.usual_task(caller)
    tasks.sort(key=lambda offer: offer.name != usual)
    builds = hub.knowledge_admin.list_builds(caller, None) if tasks else []
    return visit.page("check", error, tasks=tasks, builds=builds[::-1])


def check(visit: Visit) -> Response:
    hub, caller, files = visit.hub, visit.caller, visit.files("file")
    product, _, build = visit.sent("build").partition(" ")
    try:
        if not files:
            raise MESSAGES.error("file_not_chosen")
        request = RunRequest(
            task=hub.file_checks.check_task(caller, visit.sent("task") or None),
            product=product or None,
            build=build or None,
            parameters=json_pairs(visit.sent("parameters")),
        )
        run = hub.history.start_on_file(caller, *files[0], request)
    except HubError as error:
        return form(visit, error)
    return go_to(f"/runs/{run}")
