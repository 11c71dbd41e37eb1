"""An issue and its comments as text that can be quoted."""

import re
from collections.abc import Iterable, Iterator

from circle_hub_contracts import Shape

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})(?=\s|$)")
_UNDERLINE = re.compile(r" {0,3}(?:-+|=+)\s*")


class _Named(Shape):
    """A user, a label or a milestone."""

    login: str | None = None
    name: str | None = None
    title: str | None = None

    def __str__(self) -> str:
        return self.login or self.title or self.name or ""


class Comment(Shape):
    id: int
    body: str | None = None
    user: _Named | None = None
    created_at: str = ""


class Issue(Shape):
    number: int
    title: str
    state: str
    state_reason: str | None = None
    body: str | None = None
    user: _Named | None = None
    labels: list[_Named | str] | None = None
    milestone: _Named | None = None
    pull_request: Shape | None = None
    comments: int
    created_at: str = ""
    closed_at: str | None = None

    @property
    def heading(self) -> str:
        return _one_line(f"{self.number} {self.title}")


def as_markdown(issue: Issue, comments: Iterable[Comment]) -> str:
    fields = {
        "status": issue.state,
        "reason": issue.state_reason,
        "kind": "pull request" if issue.pull_request else None,
        "labels": ", ".join(map(str, issue.labels or ())),
        "milestone": issue.milestone,
        "author": issue.user,
        "opened": issue.created_at,
        "closed": issue.closed_at,
    }
    lines = [f"# {issue.heading}", ""]
    lines += (f"- {name}: {_one_line(value)}" for name, value in fields.items() if value)
    lines += ["", "## Description", "", *_within_a_section(issue.body)]
    for each in comments:
        heading = _one_line(f"## Comment by {each.user or 'a deleted user'}, {each.created_at}")
        lines += ["", heading, "", *_within_a_section(each.body)]
    return "\n".join(lines) + "\n"


def _within_a_section(markdown: str | None) -> Iterator[str]:
    """Demote its headings by two levels and close its code, so that it can't pose as a comment."""
    fence, previous = "", ""
    for line in re.split(r"\r\n?|\n", (markdown or "").rstrip()):
        shown, opening = line, _FENCE.match(line)
        if fence:
            closes = opening and opening[1].startswith(fence) and line.strip() == opening[1]
            fence = "" if closes else fence
        elif opening:
            fence = opening[1]
        elif heading := _HEADING.match(line):
            shown = f"##{heading[1]}"[:6] + line[heading.end() :]
        elif previous.strip() and _UNDERLINE.fullmatch(line):
            shown = f"\\{line.strip()}"
        yield shown
        previous = line
    if fence:
        yield fence


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
