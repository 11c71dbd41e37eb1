"""One round's findings: those carried over, plus what code, models and people added. No I/O."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import (
    Claim,
    Fact,
    FindingChange,
    FindingEvent,
    FindingRules,
    FindingStatus,
    Items,
    Severity,
    Text,
    TrackedFinding,
    at_place,
)
from circle_hub_contracts import FindingEventKind as Event

from .decisions import Decision, dismissal, item_digest
from .keys import key_of_claim, key_of_fact
from .matching import case_name
from .naming import CaseNames
from .repeats import earlier_twin, has_new_evidence

_OPEN, _FIXED = FindingStatus.OPEN, FindingStatus.FIXED
_GRAVEST_FIRST = list(Severity)
_VERDICTS = ("verified", "partially_correct", "refuted")
"""Ordered from full agreement with a finding to none."""


@dataclass(frozen=True, slots=True)
class ModelResult:
    """A draft's or a verification's accepted claims."""

    run: str
    at: str
    claims: Sequence[Claim]
    rules: FindingRules | None

    def claims_in(self, field: str | None) -> list[Claim]:
        return [claim for claim in self.claims if claim.field == field]

    @property
    def raised(self) -> list[Claim]:
        """The claims that raise findings. By default, that is every claim with a location."""
        located = [claim for claim in self.claims if claim.location]
        return self.claims_in(self.rules.raised_in) if self.rules else located

    def event(self, kind: Event, claim: Claim, text: str = "") -> FindingEvent:
        return FindingEvent(
            event=kind, run=self.run, at=self.at, model=claim.author.model, text=text
        )


class Round:
    def __init__(
        self,
        run: str,
        at: str,
        items: Items,
        carried: Sequence[TrackedFinding],
        first_block: str | None = None,
    ) -> None:
        self._run, self._at, self._items, self._first = run, at, items, first_block or run
        self._findings = {each.key: each for each in carried}
        self._on_item: dict[str | None, list[str]] = defaultdict(list)
        for each in carried:
            self._on_item[each.item].append(each.key)
        # Each finding's status at the end of the previous round.
        changed = {FindingChange.FIXED: _OPEN, FindingChange.REOPENED: _FIXED}
        self._before = {each.key: changed.get(each.change, each.status) for each in carried}
        self._keys: dict[str, str] = {}
        """Finding keys by the id of the draft's claim."""
        self._severities: dict[str | None, Severity] = {}
        """By fact id, the severity that the fact's rule gives it."""
        self._names = CaseNames(items, None)
        self.settled: set[str] = set()
        """The draft's claims that need no disposition."""

    def add_facts(
        self, facts: Sequence[Fact], ref: str | None, decisions: Mapping[str, Sequence[Decision]]
    ) -> None:
        """Add code's findings. `decisions` are by fact id, and `ref` is the target's reference."""
        self._names = CaseNames(self._items, ref)
        by_fact = {each.fact: each for each in self._findings.values()}
        raised = FindingEvent(event=Event.RAISED, run=self._run, at=self._at)
        for fact in (each for each in facts if each.is_finding):
            known, decided = by_fact.get(fact.id), decisions.get(fact.id, ())
            is_named = known and fact.item and known.item == fact.item
            now = {
                "code": fact.code,
                "severity": fact.severity or Severity.MINOR,
                "item": fact.item,
                "case": known.case if known and is_named else case_name(self._items, fact.item),
                "ref": fact.ref or self._ref_of(fact.item, ref),
                "text": fact.message,
                "fact": fact.id,
                "is_suspected": fact.is_lead,
                "status": FindingStatus.DISMISSED if decided and dismissal(decided) else _OPEN,
                "digest": item_digest(fact.item, self._items, ""),
            }
            self._severities[fact.id] = fact.severity or Severity.MINOR
            if known is None:
                found = TrackedFinding(
                    key=key_of_fact(self._first, fact.id), by="code", history=(raised,), **now
                )
            elif known.status is not _OPEN and now["status"] is _OPEN and not decided:
                found = known.after(raised.model_copy(update={"event": Event.CAME_BACK}), **now)
            else:
                found = known.model_copy(update=now)
            self._put(_with_history(found, decided))

    def add_draft(self, draft: ModelResult) -> None:
        for claim in draft.raised:
            self._keys[claim.id] = key = self._raise(draft, claim)
            found = self._findings[key]
            if found.verdict or found.status is not _OPEN:
                self.settled.add(claim.id)
        for claim in draft.claims_in(draft.rules.rechecked_in if draft.rules else None):
            self._recheck(draft, claim)

    def add_verifications(self, verifications: Sequence[ModelResult]) -> None:
        """Apply the dispositions. If verifiers disagree on a finding, it stays open."""
        words: dict[str, list[tuple[ModelResult, Claim]]] = defaultdict(list)
        for each in verifications:
            for claim in each.claims_in(each.rules.judged_in if each.rules else None):
                about = _text(claim, "finding")
                words[self._keys.get(about, about)].append((each, claim))
        for key, said in words.items():
            if key in self._findings:
                self._judge(self._findings[key], said)
        for each in verifications:
            for claim in each.raised:
                found = self._findings[self._raise(each, claim)]
                if found.verdict is None and found.is_open:
                    self._put(found.model_copy(update={"verdict": "new", "needs_recheck": False}))

    def add_decisions(self, decisions: Sequence[Decision]) -> None:
        """A person's decision outranks a model's, until the finding is fixed or comes back."""
        for decision in decisions:
            found = self._findings.get(decision.key or "")
            if found is None or decision.event in found.history:
                continue
            found = _with_history(found, [decision])
            later = [e.event for e in found.history if e.at > decision.at]
            is_overtaken = not {Event.FIXED, Event.CASE_DELETED, Event.CAME_BACK}.isdisjoint(later)
            may_apply = found.status is not _FIXED or decision.action is Event.REOPENED
            if (
                found.by == "model"
                and decision.action is not Event.COMMENTED
                and may_apply
                and not is_overtaken
            ):
                status = FindingStatus.DISMISSED if decision.action is Event.DISMISSED else _OPEN
                found = found.model_copy(update={"status": status, "fix": None})
            self._put(found)

    def findings(self) -> list[TrackedFinding]:
        """All findings, the most severe first."""
        found = map(self._as_shown, self._findings.values())
        return sorted(found, key=lambda each: _GRAVEST_FIRST.index(each.severity))

    def _as_shown(self, found: TrackedFinding) -> TrackedFinding:
        change, text = self._change(found), self._names.put_in(found.text)
        is_so = change is found.change and text is found.text
        return found if is_so else found.model_copy(update={"change": change, "text": text})

    def _change(self, found: TrackedFinding) -> FindingChange:
        before = self._before.get(found.key)
        if before is None:
            return FindingChange.NEW
        if found.status is _FIXED and before is _OPEN:
            return FindingChange.FIXED
        return (
            FindingChange.REOPENED
            if found.is_open and before is not _OPEN
            else FindingChange.UNCHANGED
        )

    def _put(self, found: TrackedFinding) -> None:
        if found.key not in self._findings:
            self._on_item[found.item].append(found.key)
        self._findings[found.key] = found

    def _raise(self, result: ModelResult, claim: Claim) -> str:
        """Record the claim as a new finding or a repeat of a known one, and return the key."""
        if claim.finding in self._findings:
            self._put(self._findings[claim.finding].model_copy(update={"claim": claim}))
            return claim.finding
        new, rules = self._finding_of(result, claim), result.rules
        neighbours = [self._findings[key] for key in self._on_item[claim.item]]
        again = result.event(Event.RAISED_AGAIN, claim, new.text.en)
        if rules and new.code in rules.restating_codes:
            faults = (each for each in neighbours if each.fact in claim.rests_on)
            if fault := next(faults, None):
                self._put(fault.after(again, claim=claim, severity=_graver(fault, new)))
                return fault.key
        # One result may have several findings on the same words. Only an exact repeat is the same.
        own = [
            f for f in neighbours if f.claim and f.claim.run == claim.run and not f.claim.carried
        ]
        twin = next((f for f in own if f.claim and _said(f.claim) == _said(claim)), None)
        others = (each for each in neighbours if each not in own and each.by == "model")
        twin = twin or (earlier_twin(new, others, rules.gap_codes) if rules else None)
        if twin is None:
            self._put(new)
            return new.key
        if twin.is_open:
            severity = twin.severity if twin.verdict else _graver(twin, new)
            self._put(twin.after(again, severity=severity, needs_recheck=False, fix=None))
        elif twin.status is _FIXED or has_new_evidence(new, twin):
            renewed = {
                name: getattr(new, name) for name in ("claim", "text", "severity", "ref", "digest")
            }
            back = result.event(Event.CAME_BACK, claim, new.text.en)
            self._put(twin.after(back, status=_OPEN, verdict=None, word=None, fix=None, **renewed))
        else:
            self._put(twin.after(again))
        return twin.key

    def _finding_of(self, result: ModelResult, claim: Claim) -> TrackedFinding:
        severity = _text(claim, "severity")
        return TrackedFinding(
            key=key_of_claim(result.run, claim.id),
            code=_text(claim, "code") or claim.requirement,
            severity=Severity(severity) if severity in tuple(Severity) else Severity.MINOR,
            by="model",
            item=claim.item,
            case=case_name(self._items, claim.item),
            ref=claim.location.ref if claim.location else None,
            text=Text.plain(_text(claim, "description") or claim.id),
            history=(result.event(Event.RAISED, claim),),
            claim=claim,
            digest=item_digest(claim.item, self._items, ""),
        )

    def _recheck(self, draft: ModelResult, claim: Claim) -> None:
        if (found := self._findings.get(_text(claim, "finding"))) is None:
            return
        reason, looked = _text(claim, "reason"), {"needs_recheck": False}
        if _text(claim, "value") != "fixed":
            self.settled.add(claim.id)
            digest = item_digest(found.item, self._items, "")
            self._put(
                found.after(draft.event(Event.SAID_OPEN, claim, reason), digest=digest, **looked)
            )
            return
        # What a verifier or a person has confirmed stays open until a verifier accepts the fix.
        status = found.status if found.verdict or found.is_confirmed else _FIXED
        self._put(
            found.after(
                draft.event(Event.SAID_FIXED, claim, reason), fix=claim, status=status, **looked
            )
        )

    def _judge(self, found: TrackedFinding, said: Sequence[tuple[ModelResult, Claim]]) -> None:
        def rank(pair: tuple[ModelResult, Claim]) -> int:
            return _VERDICTS.index(_text(pair[1], "value"))

        is_about_fix = found.fix is not None and found.fix.run == self._run
        result, claim = (max if is_about_fix else min)(said, key=rank)
        verdict, reason = _text(claim, "value"), _text(claim, "reason")
        changes: dict[str, Any] = {"word": claim, "verdict": verdict, "needs_recheck": False}
        if is_about_fix and verdict == "verified":
            self._put(found.after(result.event(Event.FIXED, claim, reason), status=_FIXED))
        elif is_about_fix:
            self._put(
                found.after(result.event(Event.FIX_REFUTED, claim, reason), status=_OPEN, fix=None)
            )
        else:
            if verdict == "partially_correct" and _text(claim, "severity") in tuple(Severity):
                changes["severity"] = Severity(_text(claim, "severity"))
            if found.by == "code":
                # A verifier can refute the model's claim, but code's fault keeps its rule's
                # severity.
                ruled = self._severities.get(found.fact, Severity.MINOR)
                claimed = ruled if verdict == "refuted" else changes.get("severity", found.severity)
                changes["severity"] = min(ruled, claimed, key=_GRAVEST_FIRST.index)
            elif verdict == "refuted" and found.is_open and not found.is_confirmed:
                changes["status"] = FindingStatus.REFUTED
            kept = {} if found.status is not _OPEN and found.verdict else changes
            self._put(found.after(result.event(Event(verdict), claim, reason), **kept))

    def _ref_of(self, item: str | None, target: str | None) -> str | None:
        items = self._items
        return (
            at_place(target, items.selectors[items.index[item]])
            if target and item in items.index
            else target
        )


def _with_history(found: TrackedFinding, decisions: Sequence[Decision]) -> TrackedFinding:
    if not decisions:
        return found
    history = sorted(
        {*found.history, *(each.event for each in decisions)}, key=lambda each: each.at
    )
    decided = [
        e.event for e in history if e.event in (Event.CONFIRMED, Event.DISMISSED, Event.REOPENED)
    ]
    is_confirmed = bool(decided) and decided[-1] is not Event.DISMISSED
    return found.model_copy(update={"history": tuple(history), "is_confirmed": is_confirmed})


def _text(claim: Claim, name: str) -> str:
    value = claim.value.get(name) if isinstance(claim.value, dict) else None
    return value if isinstance(value, str) else ""


def _said(claim: Claim) -> object:
    return (
        {k: v for k, v in claim.value.items() if k != "id"}
        if isinstance(claim.value, dict)
        else claim.value
    )


def _graver(one: TrackedFinding, other: TrackedFinding) -> Severity:
    return min(one.severity, other.severity, key=_GRAVEST_FIRST.index)
