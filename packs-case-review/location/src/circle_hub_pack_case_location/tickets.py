"""A defect or a requirement, from the text that its system's pack makes of it."""

import re

from circle_hub_contracts import Linked, Shape

_TITLE = re.compile(r"# \S+ ?(.*)")
_STATUS = re.compile(r"^- status: (.+)", re.MULTILINE | re.IGNORECASE)


class Ticket(Shape):
    id: str
    """The ticket's external id or, if it was not found, the id as it was written."""
    kind: str | None = None
    title: str | None = None
    status: str | None = None
    exists: bool | None = None
    """Whether the ticket exists, or `None` if no system could say."""


def ticket_of(named: str, linked: Linked) -> Ticket:
    if linked.id is None:
        return Ticket(id=named, exists=False if linked.is_absent else None)
    head = linked.text.partition("\n## ")[0]
    title, status = _TITLE.match(head), _STATUS.search(head)
    return Ticket(
        id=linked.id,
        kind=linked.id.split(":")[1],
        title=title[1] if title else None,
        status=status[1].strip() if status else None,
        exists=True,
    )
