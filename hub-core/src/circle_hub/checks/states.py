"""Computing the state of each requirement for each item, with no I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from circle_hub_contracts import (
    CATALOG_CHECK,
    Checked,
    Claim,
    Fact,
    Items,
    Reason,
    Requirement,
    RequirementKind,
    Scope,
    State,
    Violation,
)

from .assessment import Assessment, CrossItem
from .commands import refutations

BY_LETTER = {state[0]: state for state in State}
_WORST_LAST = [State.NOT_APPLICABLE, State.SATISFIED, State.UNKNOWN, State.VIOLATED]


def worst_state(letters: str) -> State:
    return max(
        map(BY_LETTER.__getitem__, set(letters)), key=_WORST_LAST.index, default=_WORST_LAST[0]
    )


@dataclass(frozen=True, slots=True)
class Situation:
    """The inputs from which the states are computed."""

    requirements: Sequence[Requirement]
    items: Items
    facts: Sequence[Fact]
    submitted: bool = True
    claims: Sequence[Claim] = ()
    checked: Checked = field(default_factory=Checked)
    unread: frozenset[int] = frozenset()
    independent: bool = True
    unruled: Sequence[Claim] = ()


@dataclass(frozen=True, slots=True)
class _Signal:
    item: str | None
    state: State
    reason: str | None = None


def assess(situation: Situation) -> Assessment:
    violations = [*situation.checked.violations]
    for requirement in situation.requirements:
        if requirement.check == CATALOG_CHECK:
            violations += refutations(requirement, situation.claims)
    facts = [*situation.facts, *situation.checked.facts]
    states, reasons = {}, {}
    cross_item = [
        CrossItem(id=fact.id, kind="fact", value=fact.data, state=fact.state)
        for fact in facts
        if fact.cross_item
    ]
    for requirement in situation.requirements:
        signals = list(_signals(requirement, situation, facts, violations))
        row, reasons[requirement.id] = _row(requirement, situation.items, signals)
        states[requirement.id] = "".join(state[0] for state in row[: situation.checked.filled])
        cross_item += _across_items(requirement, situation, row, signals)
    return Assessment(
        states=states,
        reasons=reasons,
        cross_item=tuple(cross_item),
        violations=tuple(violations),
        facts=situation.checked.facts,
        filled=situation.checked.filled,
    )


def with_facts_as_now(stored: Assessment, situation: Situation) -> Assessment:
    """Update a stored assessment: recompute the requirements that depend only on facts."""
    of_facts = [
        each
        for each in situation.requirements
        if each.kind is RequirementKind.FACT and not each.check and not each.repetition
    ]
    checked = Checked(violations=stored.violations, facts=stored.facts, filled=stored.filled)
    now = assess(Situation(of_facts, situation.items, situation.facts, checked=checked))
    shown = {each.id: each for each in now.cross_item}
    return stored.model_copy(
        update={
            "states": stored.states | now.states,
            "reasons": stored.reasons | now.reasons,
            "cross_item": tuple(shown.get(each.id, each) for each in stored.cross_item),
        }
    )


def _signals(
    requirement: Requirement,
    situation: Situation,
    facts: Sequence[Fact],
    violations: Sequence[Violation],
) -> Iterator[_Signal]:
    for fact in facts:
        if fact.requirement == requirement.id:
            yield _Signal(fact.item, fact.state, fact.reason)
            if fact.reason == Reason.EXTENSION_FAILED and fact.item is None:
                yield from (_Signal(item, fact.state, fact.reason) for item in situation.items.ids)
    for violation in violations:
        if violation.requirement == requirement.id:
            yield _Signal(violation.item, State.VIOLATED)
    if requirement.check == CATALOG_CHECK:
        for claim in situation.claims:
            for check in claim.commands:
                yield _Signal(claim.item, check.state, check.answer.why_unknown.value)
    if requirement.repetition and not situation.submitted:
        for item in situation.items.ids if requirement.scope is Scope.ITEM else [None]:
            yield _Signal(item, State.UNKNOWN, Reason.NOT_SENT.value)
    if requirement.kind is RequirementKind.JUDGMENT:
        yield from _doubts(requirement, situation)
        for claim in situation.unruled:
            if claim.requirement == requirement.id:
                yield _Signal(claim.item, State.UNKNOWN, Reason.SHAPE_NOT_RULED.value)


def _doubts(requirement: Requirement, situation: Situation) -> Iterator[_Signal]:
    """The items for which a judgment does not count, each with the reason."""
    ids = situation.items.ids
    everything: Sequence[str | None] = ids if requirement.scope is Scope.ITEM else [None]
    doubted: Sequence[str | None]
    unread = situation.unread if requirement.needs_reading else ()
    if not situation.submitted:
        doubted, reason = everything, Reason.NOT_SUBMITTED
    elif requirement.judge_not_author and not situation.independent:
        doubted, reason = everything, Reason.NOT_INDEPENDENT
    else:
        doubted, reason = [ids[at] for at in unread], Reason.NOT_READ
    return (_Signal(item, State.UNKNOWN, reason.value) for item in doubted)


def _row(
    requirement: Requirement, items: Items, signals: Sequence[_Signal]
) -> tuple[list[State], tuple[str, ...]]:
    """One requirement's states and reasons. Each item gets the worst state of its signals."""
    per_item = requirement.scope is Scope.ITEM
    placed = [
        (items.index[signal.item] if per_item and signal.item else 0, signal)
        for signal in signals
        if not per_item or signal.item in items.index
    ]
    said = {at: s.state for at, s in sorted(placed, key=lambda p: _WORST_LAST.index(p[1].state))}
    row = [said.get(at, requirement.when_silent) for at in range(len(items) if per_item else 1)]
    reasons = {s.reason for at, s in placed if s.reason and s.state is row[at] is State.UNKNOWN}
    return row, tuple(sorted(reasons))


def _across_items(
    requirement: Requirement, situation: Situation, row: list[State], signals: Sequence[_Signal]
) -> Iterator[CrossItem]:
    if requirement.check == CATALOG_CHECK and requirement.scope is Scope.ITEM:
        # Commands cited on a branch belong to no item, and would otherwise be shown nowhere.
        for claim in situation.claims:
            if claim.item is None and claim.commands:
                state = max((each.state for each in claim.commands), key=_WORST_LAST.index)
                yield CrossItem(id=requirement.id, kind="fact", value=claim.id, state=state)
    if requirement.scope is Scope.ITEM:
        for claim in situation.unruled:
            if claim.item is None and claim.requirement == requirement.id:
                yield CrossItem(
                    id=requirement.id, kind="judgment", value=claim.id, state=State.UNKNOWN
                )
    if requirement.scope is Scope.TARGET and requirement.kind is RequirementKind.JUDGMENT:
        claims = [claim for claim in situation.claims if claim.requirement == requirement.id]
        withheld = any(signal.reason == Reason.NOT_INDEPENDENT for signal in signals)
        value = situation.checked.values.get(requirement.id, _value(claims))
        yield CrossItem(
            id=requirement.id,
            kind="judgment",
            value=None if withheld else value,
            state=row[0],
            rests_on=tuple(fact for claim in claims for fact in claim.rests_on),
        )


def _value(claims: Sequence[Claim]) -> JsonValue:
    values = [
        claim.value.get("value", claim.value) if isinstance(claim.value, dict) else claim.value
        for claim in claims
    ]
    return values[0] if len(values) == 1 else values or None
