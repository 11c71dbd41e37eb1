"""Faults that an author says are intended. A waiver covers exactly one."""

from collections import Counter
from collections.abc import Sequence

from pydantic import JsonValue

from circle_hub_contracts import Fact, Items, Reference, Shape, State

from ..access import Caller
from ..records import Kind, Store, sha256
from ..wording import MESSAGES

_SCHEMA = "waiver@1"


class Waiver(Shape):
    """An `authorization` record. Of several on one fault, the latest holds."""

    code: str
    digest: str
    """Of the fault's item, or else of the target."""
    fault: str | None = None
    """See `fault_digests`. Version 1.0.0 stored none."""
    withdrawn: bool = False
    reason: str
    by: str
    run: str


def waivers_of(store: Store, user_id: str) -> list[Waiver]:
    records = store.find(Kind.AUTHORIZATION, f"waivers/{user_id}")
    return [Waiver.model_validate(record.body) for record in records]


def add_waiver(store: Store, user_id: str, waiver: Waiver, caller: Caller) -> None:
    with store.write() as connection:
        store.append(
            connection, Kind.AUTHORIZATION, waiver, caller.provenance(f"waivers/{user_id}"), _SCHEMA
        )


def item_digest(fact: Fact, items: Items, target: str) -> str:
    return items.digests[items.index[fact.item]] if fact.item in items.index else target


def fault_digests(facts: Sequence[Fact], items: Items, target: str) -> dict[str, str]:
    """By fact id, what tells a fault from every other and survives edits elsewhere.

    That is its code, its item's content, its data with the content of any other item that it
    names, and its place among faults that are alike in all of these.
    """

    def lasting(value: JsonValue) -> JsonValue:
        if isinstance(value, str) and value in items.index:
            return items.digests[items.index[value]]
        return None if isinstance(value, str) and Reference.is_meant(value) else value

    alike, digests = Counter[str](), {}
    for fact in facts:
        if fact.state is State.VIOLATED:
            data = sorted((name, repr(lasting(value))) for name, value in fact.data.items())
            traits = ascii((fact.code, item_digest(fact, items, target), data))
            alike[traits] += 1
            digests[fact.id] = sha256(f"{traits}/{alike[traits]}".encode())
    return digests


def waived(fact: Fact, waiver: Waiver | None) -> Fact:
    if waiver is None or waiver.withdrawn:
        return fact
    message = MESSAGES.text("fact_waived", message=fact.message, by=waiver.by, why=waiver.reason)
    data = fact.data | {"waived": {"by": waiver.by, "reason": waiver.reason}}
    return fact.model_copy(update={"state": State.SATISFIED, "message": message, "data": data})
