"""The system pack for the issues of one repository. Gitea and GitHub serve them alike."""

import re

from circle_hub_contracts import (
    ExampleCall,
    Examples,
    Listed,
    Login,
    Manifest,
    PackKind,
    Read,
    Reply,
    Route,
    Setting,
    Step,
    System,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.replies import listing, read_json, unknown_id

from .issues import Comment, Issue, as_markdown
from .wording import MESSAGES

_ISSUES = "/repos/{owner}/{name}/issues"
# GitHub's links to further pages, and its redirects after a renaming, name a repository by its id.
_ISSUES_BY_ID = "/repositories/{id}/issues"
_ID = re.compile(r"\s*(?:issue|bug|story)\s*:\s*#?0*([0-9]{1,18})\s*", re.IGNORECASE)
_REPOSITORY = re.compile(r"(?:https?://\S+?/)?/?([\w.-]+)/([\w.-]+?)(?:\.git)?/?", re.ASCII)
_PER_PAGE, _MOST_PAGES, _LATEST = 100, 30, "20"

SYSTEM = System(
    settings=(Setting(name="repository", title=MESSAGES.text("setting_repository")),),
    routes=tuple(
        Route(method="GET", path=issues + below, query=query)
        for issues in (_ISSUES, _ISSUES_BY_ID)
        for below, query in (
            ("", ("state", "per_page", "limit")),
            ("/{number}", ()),
            ("/{number}/comments", ("per_page", "limit", "page", "after", "before")),
        )
    ),
    login=Login(form="bearer"),
    probe="latest",
    linked_kinds=("bug", "story"),
)


@hookimpl
def hub_manifest() -> Manifest:
    title = MESSAGES.text("title")
    return Manifest(name="issues", kind=PackKind.SYSTEM, title=title, system=SYSTEM)


@hookimpl
def hub_examples() -> Examples:
    call = ExampleCall(
        hook="hub_connect",
        arguments={
            "resource": "issues",
            "wanted": "bug:1",
            "settings": {"repository": "acme/shop"},
            "replies": {},
        },
    )
    return Examples(calls=(call,))


@hookimpl
def hub_connect(
    resource: str, wanted: str, settings: dict[str, str], replies: dict[str, Reply]
) -> Step:
    repository = _REPOSITORY.fullmatch(settings["repository"])
    if repository is None:
        raise MESSAGES.error("repository_unfit")
    values = {"owner": repository[1], "name": repository[2]}
    if named := _ID.fullmatch(wanted):
        return _issue(values | {"number": named[1]}, replies)
    if wanted.strip() != "latest":
        raise unknown_id(wanted, "issue:<number>, bug:<number>, story:<number>, latest")
    if not replies:
        # GitHub calls the size of a page `per_page`, and Gitea `limit`.
        query = {"state": "all", "per_page": _LATEST, "limit": _LATEST}
        return Step(reads={"latest": Read(path=_ISSUES, values=values, query=query)})
    latest = read_json(replies["latest"], list[Issue])
    entries = (Listed(id=f"issue:{each.number}", title=each.heading) for each in latest)
    return listing(resource, "/".join(values.values()), entries)


def _issue(values: dict[str, str], replies: dict[str, Reply]) -> Step:
    if not replies:
        return Step(reads={"issue": Read(path=_ISSUES + "/{number}", values=values)})
    issue = read_json(replies["issue"], Issue)
    pages = [replies[f"page {number}"] for number in range(1, len(replies))]
    is_unfinished = bool(pages[-1].next_page if pages else issue.comments)
    most = _PER_PAGE * _MOST_PAGES
    if issue.comments > most or (is_unfinished and len(pages) == _MOST_PAGES):
        raise MESSAGES.error("too_many_comments", number=issue.number, most=most, pages=_MOST_PAGES)
    if is_unfinished:
        # The reply's own address is the issue's new one, if it has moved.
        first = Read(link=f"{replies['issue'].url}/comments", query={"per_page": str(_PER_PAGE)})
        read = Read(link=pages[-1].next_page) if pages else first
        return Step(reads={f"page {len(pages) + 1}": read})
    comments = {each.id: each for page in pages for each in read_json(page, list[Comment])}
    return Step(name=f"issue-{issue.number}.md", text=as_markdown(issue, comments.values()))
