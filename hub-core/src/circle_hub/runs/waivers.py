"""Facts that an author says are intended."""

from collections.abc import Sequence

from circle_hub_contracts import Fact, Items, Shape, State

from ..records import Kind, Store
from ..wording import MESSAGES

SCHEMA = "waiver@1"


class Waiver(Shape):
    """An `authorization` record. It holds while the item, or else the target, is unchanged."""

    code: str
    digest: str
    reason: str
    by: str
    run: str


def subject(user_id: str) -> str:
    return f"waivers/{user_id}"


def unchanged_digest(fact: Fact, items: Items, target: str) -> str:
    return items.digests[items.index[fact.item]] if fact.item in items.index else target


def with_waivers(
    store: Store, user_id: str, facts: Sequence[Fact], items: Items, target: str
) -> tuple[Fact, ...]:
    records = store.find(Kind.AUTHORIZATION, subject(user_id)) if facts else []
    waivers = {(w.code, w.digest): w for w in (Waiver.model_validate(r.body) for r in records)}
    if not waivers:
        return tuple(facts)
    return tuple(
        _waived(fact, waivers.get((fact.code, unchanged_digest(fact, items, target))))
        for fact in facts
    )


def _waived(fact: Fact, waiver: Waiver | None) -> Fact:
    if waiver is None or fact.state is not State.VIOLATED:
        return fact
    message = MESSAGES.text("fact_waived", message=fact.message, by=waiver.by, why=waiver.reason)
    data = fact.data | {"waived": {"by": waiver.by, "reason": waiver.reason}}
    return fact.model_copy(update={"state": State.SATISFIED, "message": message, "data": data})
