"""The products' builds, and questions to them."""

from starlette.responses import Response

from circle_hub_contracts import CommandAnswer, HubError

from ..service import excerpts, knowledge
from .visit import Visit

_HITS = 20
_PAGE = 50


def overview(visit: Visit) -> Response:
    builds = knowledge.list_builds(visit.engine, visit.caller, None)[::-1]
    page = visit.number("page", 1, 1)
    try:
        answers, error = _answers(visit), None
    except HubError as failure:
        answers, error = {}, failure
    return visit.page("knowledge", error, builds=builds, page=page, size=_PAGE, answers=answers)


def browse(visit: Visit) -> Response:
    ref, page = visit.asked("ref"), visit.number("page", 1, 1)
    here, nodes, total = excerpts.browse(visit.engine, visit.caller, ref, (page - 1) * _PAGE, _PAGE)
    return visit.page("browse", ref=ref, here=here, nodes=nodes, total=total, page=page, size=_PAGE)


def _answers(visit: Visit) -> dict[str, object]:
    engine, caller = visit.engine, visit.caller
    product, _, build = visit.asked("build").partition(" ")
    if line := visit.asked("command"):
        answer = knowledge.resolve(engine, caller, product, build, [line])[0]
        return {"command": CommandAnswer.model_validate(answer)}
    if query := visit.asked("q"):
        return {"search": knowledge.search(engine, caller, product, build, query, _HITS)}
    if old := visit.asked("old").partition(" ")[2]:
        return {"diff": knowledge.diff(engine, caller, product, old, build)}
    return {}
