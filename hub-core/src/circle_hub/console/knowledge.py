"""The products' builds, and questions to them."""

from starlette.responses import Response

from circle_hub_contracts import CommandAnswer, HubError

from ..wording import MESSAGES
from .visit import Visit

_HITS = 20
_PAGE = 50


def overview(visit: Visit) -> Response:
    hub, caller = visit.hub, visit.caller
    if not hub.offers.may_read_knowledge(caller.user):
        return visit.page("knowledge", builds=None)
    builds = hub.knowledge_admin.list_builds(caller, None)[::-1]
    try:
        answers, error = _answers(visit), None
    except HubError as failure:
        answers, error = {}, failure
    return visit.page(
        "knowledge",
        error,
        builds=builds,
        pair=[f"{b.product} {b.build}" for b in hub.knowledge_admin.latest_change(caller) or ()],
        page=visit.number("page", 1, 1),
        size=_PAGE,
        hits_size=_HITS,
        answers=answers,
    )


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
        skip = (visit.number("hits", 1, 1) - 1) * _HITS
        found = hub.knowledge_admin.search_build(caller, product, build, query, _HITS, skip)
        return {"search": found}
    old_product, _, old = visit.asked("old").partition(" ")
    if old and (old_product != product or old == build):
        raise MESSAGES.error("builds_not_comparable")
    return {"diff": hub.knowledge_admin.diff(caller, product, old, build)} if old else {}
