"""What people decide about findings. Each decision is a record with its user."""

from collections.abc import Callable, Sequence

from pydantic import Field, JsonValue

from circle_hub_contracts import (
    Fact,
    FindingEvent,
    FindingEventKind,
    Items,
    Reference,
    Shape,
    State,
)

from ..access import Caller
from ..records import Kind, Store, sha256
from ..wording import MESSAGES


class Decision(Shape):
    """An `authorization` record. Version 1.0.0 stored only waivers, with no `key` or `fault`."""

    action: FindingEventKind = FindingEventKind.DISMISSED
    key: str | None = None
    code: str
    digest: str
    """The digest of the finding's item, or else of the target."""
    fault: str | None = None
    """For code's findings, see `fault_digests`. A dismissal lasts while this is unchanged."""
    reason: str
    by: str
    run: str
    at: str = ""
    shown_in: str | None = Field(default=None, exclude=True)
    """The run to name in place of `run`, to a viewer who may not read that."""

    @property
    def event(self) -> FindingEvent:
        run = self.shown_in or self.run
        return FindingEvent(event=self.action, run=run, at=self.at, user=self.by, text=self.reason)


def decisions_of(store: Store, owner: str) -> list[Decision]:
    """The decisions on the findings in one user's documents, oldest first."""
    records = store.find(Kind.AUTHORIZATION, f"waivers/{owner}")
    return [Decision.model_validate(each.body | {"at": each.created_at}) for each in records]


def add_decisions(store: Store, decided: Sequence[tuple[str, Decision]], caller: Caller) -> None:
    """Store the decisions in one transaction. Each is paired with its finding's owner."""
    with store.write() as connection:
        for owner, decision in decided:
            body, by = (
                decision.model_dump(mode="json", exclude={"at"}),
                caller.provenance(f"waivers/{owner}"),
            )
            store.append(connection, Kind.AUTHORIZATION, body, by, "decision@1")


def item_digest(item: str | None, items: Items, target: str) -> str:
    return items.digests[items.index[item]] if item in items.index else target


def fault_traits(facts: Sequence[Fact], name_of: Callable[[str], str | None]) -> dict[str, str]:
    """By fact id, a string that tells each fault from every other.

    It combines the fault's code, item and data, any other item that the data names, and the fault's
    position among identical ones. `name_of` maps an item's id to the name to use for it.
    """

    def lasting(value: JsonValue) -> JsonValue:
        if not isinstance(value, str):
            return value
        return None if Reference.is_meant(value) else name_of(value) or value

    alike: dict[str, int] = {}
    traits = {}
    for fact in facts:
        if fact.is_finding:
            data = sorted([(name, repr(lasting(value))) for name, value in fact.data.items()])
            shared = ascii((fact.code, name_of(fact.item or ""), data))
            alike[shared] = count = alike.get(shared, 0) + 1
            traits[fact.id] = f"{shared}/{count}"
    return traits


def fault_digests(facts: Sequence[Fact], items: Items) -> dict[str, str]:
    """By fact id, a digest for each fault that is stable while its items are unchanged."""
    traits = fault_traits(facts, lambda item: item_digest(item, items, "") or None)
    return {fact: sha256(each.encode()) for fact, each in traits.items()}


def last_decision(decisions: Sequence[Decision]) -> Decision | None:
    """The decision in force on one finding: the latest that is not a comment."""
    return next(
        (d for d in reversed(decisions) if d.action is not FindingEventKind.COMMENTED), None
    )


def dismissal(decisions: Sequence[Decision]) -> Decision | None:
    last = last_decision(decisions)
    return last if last and last.action is FindingEventKind.DISMISSED else None


def as_decided(fact: Fact, decisions: Sequence[Decision]) -> Fact:
    """Apply people's decisions: a dismissed fault is satisfied, a confirmed lead is violated."""
    if (waiver := dismissal(decisions)) is None:
        is_confirmed = fact.is_lead and last_decision(decisions) is not None
        fault = {"state": State.VIOLATED, "reason": None}
        return fact.model_copy(update=fault) if is_confirmed else fact
    message = MESSAGES.text("fact_waived", message=fact.message, by=waiver.by, why=waiver.reason)
    data = fact.data | {"waived": {"by": waiver.by, "reason": waiver.reason}}
    return fact.model_copy(
        update={"state": State.SATISFIED, "reason": None, "message": message, "data": data}
    )
