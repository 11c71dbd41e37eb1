"""`get_nodes`: a run's views, the children of a place, and search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from circle_hub_contracts import Author, JsonObject, Reference, Role, RunState, Scheme

from ..documents import Search, SearchHit
from ..knowledge import Knowledge
from ..references import Held, Place, children, path_to
from ..runs import Run, Runs, Served
from ..wording import MESSAGES
from .advice import Advice
from .calls import Call
from .paging import AROUND_A_PAGE, Page, page
from .places import Places, names_a_record
from .shortening import Rests, names_a_rest
from .start_run import RunDescriptions
from .views import Nodes, View, Views, claim_node

_HITS_ON_A_PAGE = 10


@dataclass(frozen=True)
class NodeReader:
    search: Search
    knowledge: Knowledge
    runs: Runs
    rests: Rests
    advice: Advice
    descriptions: RunDescriptions
    views: Views
    places: Places

    def get_nodes(self, call: Call) -> JsonObject:
        arguments, run = call.arguments, call.run
        ref, query = arguments.get("ref") or None, arguments.get("query")
        view = View(arguments.get("view", View.ITEMS))
        if view is not View.ITEMS and (ref or query):
            raise MESSAGES.error("one_of", "/view", names="view, ref, query")
        limit = arguments.get("limit")
        if query is not None and (run or ref):
            nodes, limit = self._search(call, ref, query), limit or _HITS_ON_A_PAGE
        elif ref:
            nodes = self._below(call, ref)
        elif run:
            nodes = self.views.view_of(run, view, call.language)
        else:
            raise MESSAGES.error("one_required", names="run, ref")
        room = call.answer_bytes - AROUND_A_PAGE
        found = page(nodes.count, nodes.at, arguments.get("cursor"), limit, nodes.skip, room)
        are_items = ref is None and query is None and view in (View.ITEMS, View.ALL_ITEMS)
        return {
            "nodes": [*found.nodes],
            "total": nodes.count - len(nodes.skip),
            "next_cursor": found.next_cursor,
            **(
                self._progress(call, run)
                if run and run.inputs.script
                else self._account(call, found, are_items)
            ),
        }

    def _progress(self, call: Call, run: Run) -> JsonObject:
        return {
            "progress": self.descriptions.progress_of(run),
            "next": self.advice.on_start(run, call.language, Author()),
        }

    def _account(self, call: Call, found: Page, are_items: bool) -> JsonObject:
        """Count a page as read if its reader may submit, and warn of a full context."""
        run, user, session = call.run, call.caller.user, call.session
        if not run or not session or run.state is not RunState.OPEN:
            return {}
        if run.inputs.owner != user.id and not user.admin:
            return {}
        span = {"start": found.start, "stop": found.stop} if are_items else {}
        call.served = Served(run=run.id, session=session, characters=found.characters, **span)
        reminder = self.advice.on_page(run, session, found.characters, call.language)
        return {"next": reminder} if reminder else {}

    def _search(self, call: Call, ref: str | None, query: str) -> Nodes:
        search = self.search
        if ref is None:
            assert call.run is not None
            sources = call.run.sources
            hits = search.find([held for _, held in call.run.evidence], query)
            return search_nodes(hits, query, lambda held: sources[held.ref].role)
        reached = self.places.reach(call, ref)
        hits = search.find(self._documents_of(reached.place), query)
        inside = [hit for hit in hits if _is_within(hit, reached.place)]
        return search_nodes(inside, query, lambda _: reached.role)

    def _documents_of(self, place: Place) -> list[Held]:
        if not place.ref.startswith(Scheme.TREE):
            return [place.held]
        manuals = self.knowledge.manuals(place.held.digest)
        if place.ref == place.held.ref:
            return [place.held, *manuals]
        return [held for held in manuals if held.open().document == place.document] or [place.held]

    def _below(self, call: Call, ref: str) -> Nodes:
        if names_a_rest(ref):
            return Nodes.of(self.rests.rest_of(call, ref), dict)
        if not names_a_record(ref):
            return Nodes.of(children(self.places.reach(call, ref).place), lambda node: node())
        digest, run = self.runs.with_result(call.caller.user, Reference.parse(ref).digest, "/ref")
        judged = self.runs.accepted(run, digest)
        assert judged is not None
        return Nodes(len(judged.claims), lambda at: claim_node(judged.claims[at], digest, at))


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


def _is_within(hit: SearchHit, place: Place) -> bool:
    if place.ref == place.held.ref:
        return True
    found = hit.place()
    if hit.held.ref != place.held.ref:  # A root's document, reached through the root.
        return place.first <= found.last and found.first <= place.last
    if not place.selector:
        return f"{found.base}&".startswith(f"{place.base}&")
    return found.base == place.base and place.first <= found.last and found.first <= place.last
