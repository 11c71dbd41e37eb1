"""`get_nodes`: a run's views, the children of a place, and search."""

from collections.abc import Callable, Sequence

from circle_hub_contracts import Author, Reference, Role, Scheme

from ..documents import Search, SearchHit
from ..execution import Executions
from ..knowledge import Knowledge
from ..references import DocumentHandle, Place, children, path_to
from ..runs import Run, Runs, Served
from ..wiring import wired
from ..wording import MESSAGES
from .advice import Advice
from .answers import NextCall, NodesAnswer, Progress
from .arguments import GetNodes
from .calls import Call
from .next_calls import READING_ORDER, Bookmark, NextCalls, bookmark_in, cursor_in, may_submit
from .paging import AROUND_A_PAGE, Page, page, size_of
from .places import Places, names_a_record
from .shortening import Remainders, names_a_rest
from .target_views import Nodes
from .views import View, Views, claim_node

_HITS_ON_A_PAGE = 10
_SHARES = ((View.FACTS, 4), (View.CLAIMS, 3), (View.ITEMS, 1), (View.CLAIMS, 1), (View.FACTS, 1))
"""A quarter of the room is kept for facts and a third for claims. They get what the items leave."""


@wired
class NodeReader:
    search: Search
    knowledge: Knowledge
    runs: Runs
    executions: Executions
    remainders: Remainders
    advice: Advice
    next_calls: NextCalls
    views: Views
    places: Places

    def get_nodes(self, call: Call, arguments: GetNodes) -> NodesAnswer:
        run, cursor, limit = call.run, arguments.cursor, arguments.limit
        nodes, step = self._nodes(call, arguments), _step_of(arguments)
        bookmark = bookmark_in(step, cursor) if step else {}
        if arguments.query is not None:
            limit = limit or _HITS_ON_A_PAGE
        # `next_call` repeats the reference and the query.
        room = call.answer_bytes - AROUND_A_PAGE - size_of([arguments.ref, arguments.query])
        found = page(
            nodes.count, nodes.at, bookmark[step] if step else cursor, limit, nodes.skip, room
        )
        if step:
            bookmark[step] = found.next_cursor
        answer = NodesAnswer(
            nodes=found.nodes,
            total=nodes.count - len(nodes.skip),
            next_cursor=cursor_in(step, bookmark) if step else found.next_cursor,
        )
        answer.next_call = self._next_call(call, arguments, answer.next_cursor, bookmark)
        if run and run.inputs.script:
            answer.progress = self.progress_of(run)
            answer.next = self.advice.on_start(run, call.language, Author())
        elif run:
            served = _count_as_read(call, run, found if step is View.ITEMS else None, [found])
            full = served and self.advice.on_page(
                run, served.session, found.characters, call.language
            )
            if full:
                answer.next = full[0]
                # With no items left, it is cheaper to finish than to save or hand off.
                if step is View.ITEMS and found.next_cursor:
                    answer.next_call = full[1]
        return answer

    def first_pages(self, call: Call, run: Run, room: int) -> dict[View, Page]:
        """The start of the items, the facts and the claims, together in `room` bytes."""
        views = {view: self.views.view_of(run, view, call.language) for view in READING_ORDER}
        pages: dict[View, Page] = {}
        for view, share in _SHARES:
            taken = sum(size_of(each.nodes) for other, each in pages.items() if other is not view)
            pages[view] = _first_page(views[view], min(room - taken, room // share))
        _count_as_read(call, run, pages[View.ITEMS], [*pages.values()])
        return pages

    def progress_of(self, run: Run) -> Progress | None:
        if run.inputs.script is None:
            return None
        done, total = self.executions.progress(run)
        return Progress(state=run.state, done=done, total=total)

    def _nodes(self, call: Call, arguments: GetNodes) -> Nodes:
        ref, query, view = arguments.ref or None, arguments.query, arguments.view
        if view is not View.ITEMS and (ref or query):
            raise MESSAGES.error("one_of", "/view", names="view, ref, query")
        if query is not None and (call.run or ref):
            return self._search(call, ref, query)
        if ref:
            return self._below(call, ref)
        if call.run is None:
            raise MESSAGES.error("one_required", names="run, ref")
        goes_on = arguments.cursor not in (None, "", "0")
        return self.views.view_of(call.run, view, call.language, goes_on=goes_on)

    def _next_call(
        self, call: Call, arguments: GetNodes, cursor: str | None, bookmark: Bookmark
    ) -> NextCall | None:
        if cursor:
            same = arguments.model_dump(mode="json", exclude_unset=True, exclude={"session"})
            return NextCall.to("get_nodes", **same | {"cursor": cursor})
        if call.run is None or not bookmark:
            return self.next_calls.aside(call.run, call.session)
        if _step_of(arguments) is not View.ITEMS:
            del bookmark[View.ITEMS]  # The agent may have come here without reading them.
        return self.next_calls.of_run(call.run, call.session, bookmark)

    def _search(self, call: Call, ref: str | None, query: str) -> Nodes:
        if ref is None:
            assert call.run is not None
            sources = call.run.sources
            hits = self.search.find([handle for _, handle in call.run.evidence], query)
            return search_nodes(hits, query, lambda handle: sources[handle.ref].role)
        reached = self.places.reach(call.caller, ref, call.run)
        hits = self.search.find(self._documents_of(reached.place), query)
        inside = [hit for hit in hits if _is_within(hit, reached.place)]
        return search_nodes(inside, query, lambda _: reached.role)

    def _documents_of(self, place: Place) -> list[DocumentHandle]:
        if not place.ref.startswith(Scheme.TREE):
            return [place.handle]
        manuals = self.knowledge.manuals(place.handle.digest)
        if place.ref == place.handle.ref:
            return [place.handle, *manuals]
        return [handle for handle in manuals if handle.open().document == place.document] or [
            place.handle
        ]

    def _below(self, call: Call, ref: str) -> Nodes:
        if names_a_rest(ref):
            return Nodes.of(self.remainders.read(call, ref), dict)
        if not names_a_record(ref):
            return Nodes.of(
                children(self.places.reach(call.caller, ref, call.run).place), lambda node: node()
            )
        digest, run = self.runs.with_result(call.caller.user, Reference.parse(ref).digest, "/ref")
        call.require_reach(run.id, digest)
        judged = self.runs.accepted(run, digest)
        assert judged is not None
        return Nodes(len(judged.claims), lambda at: claim_node(run, judged.claims[at], digest, at))


def search_nodes(
    hits: Sequence[SearchHit], query: str, role_of: Callable[[DocumentHandle], Role | None]
) -> Nodes:
    return Nodes.of(
        hits,
        lambda hit: {
            "ref": hit.ref,
            "title": hit.title,
            "text": hit.text(query),
            "role": role_of(hit.handle),
            **path_to(hit.place()),
        },
    )


def _step_of(arguments: GetNodes) -> View | None:
    """The requested view, if it is one that an agent must read before it submits."""
    view = View.ITEMS if arguments.view is View.ALL_ITEMS else arguments.view
    return view if view in READING_ORDER and not arguments.ref and arguments.query is None else None


def _first_page(nodes: Nodes, room: int) -> Page:
    """Empty if its first node is too long: `get_nodes` then serves that."""
    found = page(nodes.count, nodes.at, None, skip=nodes.skip, room=room)
    if not found.nodes or size_of(found.nodes) <= room + len("[]"):
        return found
    return Page([], [], found.start, found.start, "0", 0, nodes.count)


def _count_as_read(call: Call, run: Run, items: Page | None, pages: list[Page]) -> Served | None:
    """Note in the call's log what was served, if the reader may submit to the run."""
    if call.session and may_submit(run):
        span = {"start": items.start, "stop": items.stop} if items else {}
        characters = sum(each.characters for each in pages)
        call.served = Served(run=run.id, session=call.session, characters=characters, **span)
    return call.served


def _is_within(hit: SearchHit, place: Place) -> bool:
    if place.ref == place.handle.ref:
        return True
    found = hit.place()
    if hit.handle.ref != place.handle.ref:  # A build's document, reached through the build's root.
        return place.first <= found.last and found.first <= place.last
    if not place.selector:
        return f"{found.base}&".startswith(f"{place.base}&")
    return found.base == place.base and place.first <= found.last and found.first <= place.last
