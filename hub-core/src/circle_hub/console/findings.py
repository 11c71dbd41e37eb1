"""The pages for working through a run's findings. The filter and position are in the URL."""

from dataclasses import asdict, dataclass, fields
from urllib.parse import quote, urlencode

from starlette.responses import RedirectResponse, Response

from circle_hub_contracts import (
    FindingChange,
    FindingEventKind,
    FindingStatus,
    HubError,
    Severity,
    TrackedFinding,
)

from ..findings import (
    FINDINGS_ON_A_PAGE,
    FindingFilter,
    ListPosition,
    Worklist,
    shown_status,
    summary_of,
)
from ..history import RunPage
from ..wording import MESSAGES
from .runs import Links, frame, open_run
from .visit import Visit, go_to

_ACTIONS = {
    "dismiss": FindingEventKind.DISMISSED,
    "confirm": FindingEventKind.CONFIRMED,
    "reopen": FindingEventKind.REOPENED,
    "comment": FindingEventKind.COMMENTED,
}


@dataclass(frozen=True, slots=True)
class FindingLinks:
    """Builds links to a run's findings that keep the current filter."""

    run: str
    wanted: FindingFilter

    def of_finding(self, finding: TrackedFinding, **more: object) -> str:
        return f"/runs/{self.run}/findings/{quote(finding.key)}{self._query(more)}"

    def of_list(self, **more: object) -> str:
        return f"/runs/{self.run}/findings{self._query(more)}"

    def of_row(self, place: ListPosition, **more: object) -> str:
        row = f"#{quote(place.nearest.key)}" if place.nearest else ""
        return self.of_list(page=place.page, **more) + row

    def _query(self, more: dict[str, object]) -> str:
        given = {name: value for name, value in (asdict(self.wanted) | more).items() if value}
        return f"?{urlencode(given)}" if given else ""


def listing(visit: Visit, error: HubError | None = None) -> Response:
    opened = open_run(visit)
    work = _worklist(visit, opened)
    page = min(visit.number("page", 1, 1), work.pages)
    return visit.page(
        "findings",
        error,
        **_shared(visit, opened, work),
        summary=summary_of(work.findings, visit.language),
        page=page,
        size=FINDINGS_ON_A_PAGE,
        chosen=visit.form.getlist("key"),
        terms={"status": FindingStatus, "severity": Severity, "change": FindingChange},
    )


def one(visit: Visit, error: HubError | None = None) -> Response:
    assert visit.session is not None
    opened = open_run(visit)
    work = _worklist(visit, opened)
    place = _place(work, visit.part("key"))
    return visit.page(
        "finding",
        error,
        **_shared(visit, opened, work),
        place=place,
        detail=visit.hub.run_pages.detail_of(opened, place.finding),
        links=Links(opened.run.id, visit.session.csrf, may_waive=False),
    )


def by_key(visit: Visit) -> Response:
    """A key alone leads to the finding in the latest round that has it."""
    run, finding = visit.hub.decisions.find(visit.caller, visit.part("key"))
    return go_to(FindingLinks(run.id, FindingFilter()).of_finding(finding))


def decide_one(visit: Visit) -> Response:
    try:
        addresses, place = _decided(visit, [visit.part("key")])
    except HubError as error:
        return one(visit, error)
    return RedirectResponse(addresses.of_finding(place.finding, done=visit.sent("action")), 303)


def decide_many(visit: Visit) -> Response:
    try:
        addresses, place = _decided(visit, [str(each) for each in visit.form.getlist("key")])
    except HubError as error:
        return listing(visit, error)
    return RedirectResponse(addresses.of_row(place, done=visit.sent("action")), 303)


def _decided(visit: Visit, keys: list[str]) -> tuple[FindingLinks, ListPosition]:
    """Record the decision. Return the links, and the list position of the last finding."""
    if not keys or visit.sent("action") not in _ACTIONS:
        raise MESSAGES.error("findings_not_chosen")
    action, reason = _ACTIONS[visit.sent("action")], visit.sent("reason")
    run, last = visit.hub.decisions.decide(visit.caller, keys, action, reason, visit.part("run"))[
        -1
    ]
    work = Worklist(visit.hub.finding_lists.of(run).shown, run.projection.items, _wanted(visit))
    return FindingLinks(run.id, work.wanted), _place(work, last.key)


def _wanted(visit: Visit) -> FindingFilter:
    return FindingFilter(*(visit.asked(each.name) for each in fields(FindingFilter)))


def _worklist(visit: Visit, opened: RunPage) -> Worklist:
    return Worklist(opened.report_data.standing.findings, opened.report_data.items, _wanted(visit))


def _place(work: Worklist, key: str) -> ListPosition:
    if place := work.place_of(key):
        return place
    raise MESSAGES.error("page_unknown")


def _shared(visit: Visit, opened: RunPage, work: Worklist) -> dict[str, object]:
    return frame(visit, opened, "findings") | {
        "work": work,
        "addresses": FindingLinks(opened.run.id, work.wanted),
        "shown_status": shown_status,
    }
