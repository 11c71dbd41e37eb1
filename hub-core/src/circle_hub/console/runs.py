"""The list of runs, and the pages of one."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from starlette.responses import JSONResponse, Response

from circle_hub_contracts import Citation, HubError, RunState

from ..exports import Branches, formats_for
from ..service import excerpts, history, offers, run_record, run_search
from ..service.run_record import Opened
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

    def source(self, citation: Citation) -> str:
        query = urlencode({"ref": citation.ref, "quote": citation.quote}, errors="replace")
        return f"/runs/{self.run}/source?{query}#cited"


def listing(visit: Visit) -> Response:
    engine, caller, page = visit.engine, visit.caller, visit.number("page", 1, 1)
    asked = visit.request.query_params.items()
    wanted = run_search.Wanted(
        words=visit.asked("q"),
        state=visit.asked("state"),
        task=visit.asked("task"),
        grades=tuple((k.removeprefix(_GRADE), v) for k, v in asked if v and k.startswith(_GRADE)),
        waiting=bool(visit.asked("waiting")),
    )
    found, total = run_search.find_runs(engine, caller, wanted, page)
    offered = offers(engine, caller.user)
    return visit.page(
        "runs",
        found=found,
        total=total,
        page=page,
        size=run_search.PAGE,
        is_filtered=wanted != run_search.Wanted(),
        waiting=run_search.count_waiting(engine, caller),
        states=RunState,
        offers=offered,
        scales=run_search.Glossary(engine).choices([offer.name for offer in offered]),
    )


def overview(visit: Visit, error: HubError | None = None) -> Response:
    opened = _opened(visit)
    return visit.page(
        "run",
        error,
        **_frame(opened),
        **_notes(visit, opened, -1, 1),
        record=run_record.record_of(opened, visit.caller),
        opening=Branches(opened.dossier).opening(),
    )


def report(visit: Visit) -> Response:
    return visit.page("report", **_frame(_opened(visit)))


def nodes(visit: Visit) -> Response:
    opened = _opened(visit)
    branches = Branches(opened.dossier)
    if visit.asked("to"):
        return JSONResponse(branches.down_to(max(_node(visit, opened, "to"), 0)))
    return JSONResponse(
        branches.below(_node(visit, opened, "below"), visit.number("after", -1, -1))
    )


def notes(visit: Visit) -> Response:
    opened = _opened(visit)
    node, page = _node(visit, opened, "node"), visit.number("page", 1, 1)
    return visit.page("notes", dossier=opened.dossier, **_notes(visit, opened, node, page))


def source(visit: Visit) -> Response:
    opened, start = _opened(visit), visit.number("from", 0) if visit.asked("from") else None
    found = excerpts.excerpt(
        opened.run, visit.caller, visit.asked("ref"), visit.asked("quote"), start
    )
    return visit.page("source", **_frame(opened), excerpt=found)


def download(visit: Visit) -> Response:
    made = history.report_file(visit.engine, visit.caller, visit.part("run"), visit.part("format"))
    disposition = f"attachment; filename*=UTF-8''{quote(made.name, '', errors='replace')}"
    return Response(made.data, 200, {"Content-Disposition": disposition}, made.media_type)


def waive(visit: Visit) -> Response:
    fact, reason = visit.sent("fact"), visit.sent("reason")
    try:
        done = history.waive_fact(visit.engine, visit.caller, visit.part("run"), fact, reason)
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="waived")


def share(visit: Visit) -> Response:
    name = visit.sent("user").strip()
    try:
        done = history.share_run(visit.engine, visit.caller, visit.part("run"), name)
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="shared")


def unwaive(visit: Visit) -> Response:
    try:
        done = history.unwaive_fact(
            visit.engine, visit.caller, visit.part("run"), visit.sent("fact")
        )
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="unwaived")


def unshare(visit: Visit) -> Response:
    try:
        done = history.unshare_run(
            visit.engine, visit.caller, visit.part("run"), visit.sent("user")
        )
    except HubError as error:
        return overview(visit, error)
    return go_to(f"/runs/{done['run']}", done="unshared")


def _opened(visit: Visit) -> Opened:
    return run_record.open_run(visit.engine, visit.caller, visit.part("run"))


def _frame(opened: Opened) -> dict[str, object]:
    return {
        "opened": opened,
        "run": opened.run,
        "dossier": opened.dossier,
        "heading": run_record.heading_of(opened),
        "formats": formats_for(opened.dossier),
    }


def _notes(visit: Visit, opened: Opened, node: int, page: int) -> dict[str, object]:
    assert visit.session is not None
    under, stop = opened.dossier.notes_under.get(node, []), page * _NOTES_ON_A_PAGE
    return {
        "node": node,
        "notes": under[stop - _NOTES_ON_A_PAGE : stop],
        "total": len(under),
        "page": page,
        "size": _NOTES_ON_A_PAGE,
        "links": Links(opened.run.id, visit.session.csrf, opened.may_waive),
    }


def _node(visit: Visit, opened: Opened, name: str) -> int:
    node = visit.number(name, -1, -1)
    if node >= len(opened.dossier.chart.outline):
        raise MESSAGES.error("page_unknown")
    return node
