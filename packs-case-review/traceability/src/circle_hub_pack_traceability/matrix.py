"""Defects and requirements against the documents whose titles name them."""

from collections.abc import Collection, Mapping, Sequence

from circle_hub_contracts import Fact, IndexedDocument, JsonObject, State
from circle_hub_pack_case_location import Ticket
from circle_hub_pack_case_review import linked_ids

from .measures import Measures
from .vocabulary import PackCode
from .wording import MESSAGES

_DEFECT = "bug"


def ids_in(document: IndexedDocument) -> tuple[str, ...]:
    return linked_ids([], document.title)


def matrix(
    documents: Sequence[IndexedDocument], tickets: Mapping[str, Ticket], closed: Collection[str]
) -> tuple[list[Fact], JsonObject]:
    """`tickets` are by the ids as they were named; several may name one."""
    known = {each.id: each for each in tickets.values() if each.exists is not False}
    naming: dict[str, list[IndexedDocument]] = {key: [] for key in sorted(known)}
    unlinked = []
    for document in documents:
        keys = {tickets[each].id for each in ids_in(document)} & known.keys()
        for key in keys:
            naming[key].append(document)
        if not keys and not document.problem:
            unlinked.append(_unlinked(document))
    links = [_link(known[key], found) for key, found in naming.items()]
    untested = [
        link.model_copy(
            update={
                "code": PackCode.UNTESTED.value,
                "state": State.VIOLATED,
                "message": MESSAGES.text("untested", **link.data),
            }
        )
        for link, (key, found) in zip(links, naming.items(), strict=True)
        if not found and known[key].kind == _DEFECT and (known[key].status or "").lower() in closed
    ]
    counts: JsonObject = {
        "tickets": len(links),
        "status_unknown": sum(each.status is None for each in known.values()),
        "closed_without_cases": len(untested),
        "unlinked": len(unlinked),
    }
    return [*untested, *links, *unlinked], counts


def _link(ticket: Ticket, documents: Sequence[IndexedDocument]) -> Fact:
    cases = sum(Measures.model_validate(each.summary).cases for each in documents)
    reason = "unreadable" if any(each.problem for each in documents) else None
    reason = reason or (None if ticket.status else "ticket_not_read")
    return Fact(
        code=PackCode.LINK.value,
        state=State.UNKNOWN if reason else State.SATISFIED,
        reason=reason,
        ref=documents[0].ref if documents else None,
        message=MESSAGES.text("link", id=ticket.id, status=ticket.status or "?", cases=cases),
        data=ticket.model_dump(exclude={"exists"})
        | {
            "cases": cases,
            "documents": [each.name for each in documents],
            "refs": [each.ref for each in documents],
        },
    )


def _unlinked(document: IndexedDocument) -> Fact:
    return Fact(
        code=PackCode.UNLINKED.value,
        state=State.SATISFIED,
        ref=document.ref,
        message=MESSAGES.text("unlinked", title=document.title),
        data={"document": document.name, "title": document.title, "ids": [*ids_in(document)]},
    )
