"""Check a file: a task that needs no model, whose run's page shows what code found."""

from starlette.responses import Response

from circle_hub_contracts import Code, HubError, TargetKind
from circle_hub_plugins.local import pack_files, printable

from ..wording import MESSAGES
from . import reading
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
    after = visit.asked("after") or visit.sent("after")
    before = hub.runs.get(caller.user, after, None).inputs if after else None
    return visit.page("check", error, tasks=tasks, builds=builds[::-1], before=before)


def check(visit: Visit) -> Response:
    hub, caller, files = visit.hub, visit.caller, visit.files("file")
    try:
        if not files:
            raise MESSAGES.error("file_not_chosen")
        task = hub.file_checks.check_task(caller, visit.sent("task") or None)
        typed = json_pairs(visit.sent("parameters"))
        is_one = len(files) == 1 and "/" not in files[0][0]
        name, data = files[0] if is_one else pack_files(files, hub.settings.limit)
        target = hub.originals.keep(caller, printable(name), data)
        saved = hub.readings.saved(caller, task, target) or {}
    except HubError as error:
        return form(visit, error)
    subject = reading.Subject(task, target, saved | typed, visit.sent("build"), visit.sent("after"))
    request = subject.request()
    if subject.after and not subject.settings:  # It inherits the settings of the previous round.
        request = request.model_copy(update={"parameters": None})
    try:
        run = hub.starter.start(caller, request)
    except HubError as error:
        can_be_mended = error.code == Code.PROJECTION_FAILED
        return reading.page(visit, subject) if can_be_mended else form(visit, error)
    return go_to(f"/runs/{run.id}", **({"done": "reading_used"} if saved else {}))
