"""The products' builds, and questions to them."""

from starlette.responses import Response

from circle_hub_contracts import CommandAnswer, HubError

from .visit import Visit

_HITS = 20
_PAGE = 50


def overview(visit: Visit) -> Response:
    builds = visit.hub.knowledge_admin.list_builds(visit.caller, None)[::-1]
    page = visit.number("page", 1, 1)
    try:
        answers, error = _answers(visit), None
    except HubError as failure:
        answers, error = {}, failure
    return visit.page("knowledge", error, builds=builds, page=page, size=_PAGE, answers=answers)


def browse(visit: Visit) -> Response:
    ref, page = visit.asked("ref"), visit.number("page", 1, 1)
    here, nodes, total = visit.hub.excerpts.browse(visit.caller, ref, (page - 1) * _PAGE, _PAGE)
    return visit.page("browse", ref=ref, here=here, nodes=nodes, total=total, page=page, size=_PAGE)


def _answers(visit: Visit) -> dict[str, object]:
    hub, caller = visit.hub, visit.caller
    product, _, build = visit.asked("build").partition(" ")
    if line := visit.asked("command"):
        answer = hub.knowledge_admin.resolve(caller, product, build, [line])[0]
        return {"command": CommandAnswer.model_validate(answer)}
    if query := visit.asked("q"):
        return {"search": hub.knowledge_admin.search_build(caller, product, build, query, _HITS)}
    if old := visit.asked("old").partition(" ")[2]:
        return {"diff": hub.knowledge_admin.diff(caller, product, old, build)}
    return {}
