"""Defects and requirements against the documents and cases that name them."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from circle_hub_contracts import Fact, IndexedDocument, JsonObject, State
from circle_hub_pack_case_location import Ticket
from circle_hub_pack_case_review import linked_ids, requirement_key

from .measures import Measures
from .vocabulary import PackCode
from .wording import MESSAGES

_DEFECT = "bug"


def ids_in(document: IndexedDocument) -> tuple[str, ...]:
    return linked_ids([], document.title)


def requirements_in(document: IndexedDocument) -> dict[str, int]:
    """The document's requirements, each with the number of its cases that name it."""
    found = document.summary.get("requirements")
    return {k: v for k, v in found.items() if isinstance(v, int)} if isinstance(found, dict) else {}


def ids_to_ask(given: Iterable[str], documents: Sequence[IndexedDocument]) -> dict[str, str]:
    """Each id, with the form in which to look it up. A case's bare number is never a defect."""
    asked = {
        each: each for each in sorted({*given, *(i for d in documents for i in ids_in(d))} - {""})
    }
    keys = set(map(requirement_key, asked))
    for name in (each for document in documents for each in requirements_in(document)):
        if (key := requirement_key(name)) not in keys:
            keys.add(key)
            asked[name] = f"story:{name}" if name.isdecimal() else name
    return asked


def matrix(
    documents: Sequence[IndexedDocument], tickets: Mapping[str, Ticket], closed: Collection[str]
) -> tuple[list[Fact], JsonObject]:
    """Build the matrix. `tickets` is keyed by ids as written, so several may mean one ticket."""
    by_key = {requirement_key(name): ticket for name, ticket in tickets.items()}
    required = [
        {by_key[requirement_key(name)].id: count for name, count in requirements_in(d).items()}
        for d in documents
    ]
    # A requirement that cases name may be kept in a file, and so in no system.
    named = {key for each in required for key in each}
    known = {t.id: t for t in tickets.values() if t.exists is not False or t.id in named}
    naming: dict[str, list[tuple[IndexedDocument, int]]] = {key: [] for key in sorted(known)}
    unlinked = []
    for document, by_cases in zip(documents, required, strict=True):
        in_title = {tickets[each].id for each in ids_in(document)} & known.keys()
        keys = by_cases | dict.fromkeys(in_title, Measures.model_validate(document.summary).cases)
        for key, count in keys.items():
            naming[key].append((document, count))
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


def _link(ticket: Ticket, naming: Sequence[tuple[IndexedDocument, int]]) -> Fact:
    documents, cases = [each for each, _ in naming], sum(count for _, count in naming)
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
