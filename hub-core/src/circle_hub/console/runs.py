"""The list of runs, and the pages of one."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from starlette.responses import JSONResponse, Response

from circle_hub_contracts import Citation, FindingEventKind, HubError, RunState, Severity

from ..history import LATEST_DOCUMENTS, ROUNDS_ON_A_PAGE, RUNS_ON_A_PAGE, RunPage
from ..reports import Branches, formats_for
from ..runs import RunFilter
from ..wording import MESSAGES
from .visit import Visit, go_to

_NOTES_ON_A_PAGE = 20
_GRADE = "outcome."


@dataclass(frozen=True, slots=True)
class Links:
    """Where the cards of a run's findings lead."""

    run: str
    csrf: str
    may_waive: bool

    @property
    def waiving(self) -> str | None:
        return f"/runs/{self.run}/waive" if self.may_waive else None

    def finding(self, key: str) -> str:
        return f"/runs/{self.run}/findings/{quote(key)}"

    def source(self, citation: Citation) -> str:
        query = urlencode({"ref": citation.ref, "quote": citation.quote}, errors="replace")
        return f"/runs/{self.run}/source?{query}#cited"


def listing(visit: Visit) -> Response:
    hub, caller, page = visit.hub, visit.caller, visit.number("page", 1, 1)
    asked = visit.request.query_params.items()
    wanted = RunFilter(
        words=visit.asked("q"),
        state=visit.asked("state") or None,
        tasks=[task] if (task := visit.asked("task")) else None,
        outcome=tuple((k.removeprefix(_GRADE), v) for k, v in asked if v and k.startswith(_GRADE)),
        waiting=bool(visit.asked("waiting")),
    )
    least = next((each for each in Severity if each == visit.asked("open")), None)
    if least:
        found, total = hub.run_search.find_by_open_findings(caller, wanted, least, page)
    else:
        found, total = hub.run_search.find_runs(caller, wanted, page)
    offered = hub.offers.of(caller.user)
    return visit.page(
        "runs",
        found=found,
        total=total,
        page=page,
        size=RUNS_ON_A_PAGE,
        is_filtered=wanted != RunFilter() or least is not None,
        latest_documents=least and LATEST_DOCUMENTS,
        waiting=hub.run_search.count_waiting(caller),
        states=RunState,
        offers=offered,
        scales=hub.run_search.glossary().choices([offer.name for offer in offered]),
    )


def overview(visit: Visit, error: HubError | None = None) -> Response:
    opened = open_run(visit)
    return visit.page(
        "run",
        error,
        **frame(visit, opened, "overview"),
        **_notes(visit, opened, -1, 1),
        record=visit.hub.run_pages.record_of(opened, visit.caller),
        opening=Branches(opened.report_data).opening(),
    )


def report(visit: Visit) -> Response:
    return visit.page("report", **frame(visit, open_run(visit), "report"))


def rounds(visit: Visit) -> Response:
    opened, page = open_run(visit), visit.number("page", 1, 1)
    shown = visit.hub.timelines.page(visit.caller, visit.hub.timelines.of(opened.run), page)
    return visit.page(
        "rounds", **frame(visit, opened, "rounds"), rounds=shown, page=page, size=ROUNDS_ON_A_PAGE
    )


def nodes(visit: Visit) -> Response:
    opened = open_run(visit)
    branches = Branches(opened.report_data)
    if visit.asked("to"):
        return JSONResponse(branches.down_to(max(_node(visit, opened, "to"), 0)))
    return JSONResponse(
        branches.below(_node(visit, opened, "below"), visit.number("after", -1, -1))
    )


def notes(visit: Visit) -> Response:
    opened = open_run(visit)
    node, page = _node(visit, opened, "node"), visit.number("page", 1, 1)
    return visit.page("notes", report_data=opened.report_data, **_notes(visit, opened, node, page))


def source(visit: Visit) -> Response:
    opened, start = open_run(visit), visit.number("from", 0) if visit.asked("from") else None
    found = visit.hub.excerpts.excerpt(
        opened.run, visit.caller, visit.asked("ref"), visit.asked("quote"), start
    )
    return visit.page("source", **frame(visit, opened, "source"), excerpt=found)


def download(visit: Visit) -> Response:
    made = visit.hub.history.report_file(visit.caller, visit.part("run"), visit.part("format"))
    disposition = f"attachment; filename*=UTF-8''{quote(made.name, '', errors='replace')}"
    return Response(made.data, 200, {"Content-Disposition": disposition}, made.media_type)


def waive(visit: Visit) -> Response:
    fact, reason = visit.sent("fact"), visit.sent("reason")
    try:
        done = visit.hub.decisions.on_fact(
            visit.caller, visit.part("run"), fact, FindingEventKind.DISMISSED, reason
        )
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="waived")


def share(visit: Visit) -> Response:
    name = visit.sent("user").strip()
    try:
        done = visit.hub.grants.share(visit.caller, visit.part("run"), name)
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="shared")


def unwaive(visit: Visit) -> Response:
    try:
        done = visit.hub.decisions.on_fact(
            visit.caller, visit.part("run"), visit.sent("fact"), FindingEventKind.REOPENED, "-"
        )
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="unwaived")


def unshare(visit: Visit) -> Response:
    try:
        done = visit.hub.grants.unshare(visit.caller, visit.part("run"), visit.sent("user"))
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="unshared")


def open_run(visit: Visit) -> RunPage:
    return visit.hub.run_pages.open_run(visit.caller, visit.part("run"))


def frame(visit: Visit, opened: RunPage, view: str) -> dict[str, object]:
    """What the heading and the tabs of each of a run's pages need."""
    return {
        "view": view,
        "timeline": visit.hub.timelines.of(opened.run),
        "opened": opened,
        "run": opened.run,
        "report_data": opened.report_data,
        "heading": visit.hub.run_pages.heading_of(opened),
        "formats": formats_for(opened.report_data),
    }


def _notes(visit: Visit, opened: RunPage, node: int, page: int) -> dict[str, object]:
    assert visit.session is not None
    under, stop = opened.report_data.notes_under.get(node, []), page * _NOTES_ON_A_PAGE
    return {
        "node": node,
        "notes": under[stop - _NOTES_ON_A_PAGE : stop],
        "total": len(under),
        "page": page,
        "size": _NOTES_ON_A_PAGE,
        "links": Links(opened.run.id, visit.session.csrf, opened.may_waive),
    }


def _node(visit: Visit, opened: RunPage, name: str) -> int:
    node = visit.number(name, -1, -1)
    if node >= len(opened.report_data.chart.outline):
        raise MESSAGES.error("page_unknown")
    return node
