"""`get_nodes`: a run's views, the children of a place, and search."""

from collections.abc import Callable, Sequence

from circle_hub_contracts import Author, JsonObject, Reference, Role, RunState, Scheme

from ..references import Held, Place, SearchHit, children, path_to
from ..runs import Engine, Run, Served, result_for
from ..wording import MESSAGES
from . import advice
from .calls import Call
from .paging import AROUND_A_PAGE, Page, page
from .reaching import names_a_record, reach
from .shortening import names_a_rest, rest_of
from .starting import progress_of
from .views import Nodes, View, claim_node, view_of

_HITS_ON_A_PAGE = 10


def get_nodes(call: Call) -> JsonObject:
    arguments, run = call.arguments, call.open_run()
    ref, query = arguments.get("ref") or None, arguments.get("query")
    view = View(arguments.get("view", View.ITEMS))
    if view is not View.ITEMS and (ref or query):
        raise MESSAGES.error("one_of", "/view", names="view, ref, query")
    limit = arguments.get("limit")
    if query is not None and (run or ref):
        nodes, limit = _search(call, ref, query), limit or _HITS_ON_A_PAGE
    elif ref:
        nodes = _below(call, ref)
    elif run:
        nodes = view_of(run, view, call.language)
    else:
        raise MESSAGES.error("one_required", names="run, ref")
    room = call.answer_bytes - AROUND_A_PAGE
    found = page(nodes.count, nodes.at, arguments.get("cursor"), limit, nodes.skip, room)
    are_items = ref is None and query is None and view in (View.ITEMS, View.ALL_ITEMS)
    return {
        "nodes": [*found.nodes],
        "total": nodes.count - len(nodes.skip),
        "next_cursor": found.next_cursor,
        **(_progress(call, run) if run and run.locked.script else _account(call, found, are_items)),
    }


def search_nodes(
    hits: Sequence[SearchHit], query: str, role_of: Callable[[Held], Role | None]
) -> Nodes:
    return Nodes.of(
        hits,
        lambda hit: {
            "ref": hit.ref,
            "title": hit.title,
            "text": hit.text(query),
            "role": role_of(hit.held),
            **path_to(hit.place()),
        },
    )


def _progress(call: Call, run: Run) -> JsonObject:
    return {"progress": progress_of(run), "next": advice.on_start(run, call.language, Author())}


def _account(call: Call, found: Page, are_items: bool) -> JsonObject:
    """Note what an open run was served by one who may submit to it, and warn of a full context."""
    run, user, session = call.run, call.caller.user, call.session
    if not run or not session or run.state is not RunState.OPEN:
        return {}
    if run.locked.owner != user.id and not user.admin:
        return {}
    span = {"start": found.start, "stop": found.stop} if are_items else {}
    call.served = Served(run=run.id, session=session, characters=found.characters, **span)
    reminder = advice.on_page(run, session, found.characters, call.language)
    return {"next": reminder} if reminder else {}


def _search(call: Call, ref: str | None, query: str) -> Nodes:
    search = call.engine.search
    if ref is None:
        assert call.run is not None
        sources = call.run.sources
        hits = search.find([held for _, held in call.run.evidence], query)
        return search_nodes(hits, query, lambda held: sources[held.ref].role)
    reached = reach(call, ref)
    hits = search.find(_documents_of(call.engine, reached.place), query)
    inside = [hit for hit in hits if _is_within(hit, reached.place)]
    return search_nodes(inside, query, lambda _: reached.role)


def _documents_of(engine: Engine, place: Place) -> list[Held]:
    if not place.ref.startswith(Scheme.TREE):
        return [place.held]
    manuals = engine.knowledge.manuals(place.held.digest)
    if place.ref == place.held.ref:
        return [place.held, *manuals]
    return [held for held in manuals if held.open().document == place.document] or [place.held]


def _is_within(hit: SearchHit, place: Place) -> bool:
    if place.ref == place.held.ref:
        return True
    found = hit.place()
    if hit.held.ref != place.held.ref:  # A root's document, reached through the root.
        return place.first <= found.last and found.first <= place.last
    if not place.selector:
        return f"{found.base}&".startswith(f"{place.base}&")
    return found.base == place.base and place.first <= found.last and found.first <= place.last


def _below(call: Call, ref: str) -> Nodes:
    if names_a_rest(ref):
        return Nodes.of(rest_of(call, ref), dict)
    if not names_a_record(ref):
        return Nodes.of(children(reach(call, ref).place), lambda node: node())
    record, run = result_for(call.engine, call.caller.user, Reference.parse(ref).digest, "/ref")
    judged = run.judged(record.digest)
    assert judged is not None
    return Nodes(len(judged.claims), lambda at: claim_node(judged.claims[at], record.digest, at))
