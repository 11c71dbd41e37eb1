"""Carrying findings from an earlier round over to a new version of the document."""

from collections.abc import Iterator

from circle_hub_contracts import (
    CaseName,
    FindingChange,
    FindingEvent,
    FindingRules,
    FindingStatus,
    Items,
    TrackedFinding,
    at_place,
    cached_property,
)
from circle_hub_contracts import FindingEventKind as Event

from ...findings import case_name, fault_traits, item_digest
from ...wiring import wired
from ..run import Run
from .lost_checks import LostChecks
from .moving import ClaimMover, branch_of


@wired
class Carrier:
    """Carries findings from one earlier run to the new run, with no I/O."""

    old: Run
    new: Run
    mover: ClaimMover
    lost: LostChecks
    rules: FindingRules | None
    now: str

    @cached_property
    def is_same_document(self) -> bool:
        """Whether most of the old run's items are in the new one. Used across lineages."""
        match = self.mover.match
        return 2 * (len(match.same) + len(match.changed)) > len(self.old.projection.items)

    def code_findings(
        self, findings: list[TrackedFinding]
    ) -> Iterator[tuple[TrackedFinding, TrackedFinding]]:
        """Each finding as it was and as it is: linked to its new fact, or ended if that is gone."""
        new_items, match = self.new.projection.items, self.mover.match
        earlier = {now: was for was, now in (match.changed | match.same).items()}
        names = {item: earlier.get(item) or f"new {item}" for item in new_items.ids}
        now = fault_traits(self.new.part.whole.facts, names.get)
        facts, before = dict(zip(now.values(), now, strict=True)), self.old.part.fault_traits
        current = {f.key: facts.get(before.get(f.fact or "", "")) for f in findings if f.fact}
        taken = set(current.values())
        unclaimed = {
            (f.code, f.item, f.message): f.id
            for f in self.new.part.whole.facts
            if f.is_finding and f.id not in taken
        }
        for each in findings:
            if fact := current.get(each.key):
                yield each, self._moved(each, fact=fact, needs_recheck=False)
                continue
            moved = self._moved(each)
            if not each.fact and (fact := unclaimed.pop((each.code, moved.item, each.text), None)):
                yield each, moved.model_copy(update={"fact": fact, "needs_recheck": False})
            elif each.status is FindingStatus.FIXED:
                yield each, moved
            elif moved.case.deleted:
                yield each, self._without_case(moved)
            elif moved.case.unread or self.lost.has_failed(each):
                yield each, moved.model_copy(update={"needs_recheck": True})
            elif not self.lost.covers(each):
                yield each, self._fixed(moved, Event.FIXED)
            elif self.old.inputs.lineage == self.new.inputs.lineage:
                # In another lineage it is left out, and so stays open in its own.
                yield each, self._fixed(moved, Event.UNCHECKED)

    def model_finding(self, finding: TrackedFinding) -> TrackedFinding:
        moved, match = self._moved(finding), self.mover.match
        if finding.status is FindingStatus.FIXED:
            return (
                moved.after(
                    self._event(Event.CAME_BACK),
                    status=FindingStatus.OPEN,
                    fix=None,
                    needs_recheck=moved.fix is not None and not self._is_reverted(finding, moved),
                    change=FindingChange.REOPENED,
                )
                if self._came_back(finding, moved)
                else moved
            )
        if moved.case.deleted and not self._is_gap(finding):
            return self._without_case(moved) if finding.is_open else moved
        if not finding.is_open:
            return moved
        if moved.case.unread:
            return moved.model_copy(update={"needs_recheck": True, "fix": None})
        is_changed = finding.item is not None and finding.item not in match.same
        is_due = finding.needs_recheck and not self._is_reverted(finding, moved)
        is_due |= is_changed and not self._is_reverted(finding, moved)
        is_due |= finding.fix is not None  # No verifier accepted that fix.
        is_due |= not self.mover.still_holds(finding.claim) or (
            self._is_gap(finding) and self._scope_changed(moved)
        )
        return moved.model_copy(update={"needs_recheck": is_due, "fix": None})

    def _moved(self, finding: TrackedFinding, **more: object) -> TrackedFinding:
        items, match = self.new.projection.items, self.mover.match
        item = match.now(finding.item) or (
            self._returned(finding) if finding.case.is_away else None
        )
        claims = {
            name: self.mover.relocated(claim, item)
            for name in ("claim", "word", "fix")
            if (claim := getattr(finding, name))
        }
        location = claims["claim"].location if "claim" in claims else None
        whole = self._target
        own = at_place(whole or "", items.selectors[items.index[item]]) if item else whole
        changes = {
            "item": item,
            "case": self._case(finding, item) if item else self._absent(finding),
            "ref": location.ref if location else own,
            "fact": None,
            "change": FindingChange.UNCHANGED,
            # A move changes an item's digest, but not what it says.
            "digest": item_digest(item, items, "")
            if self._is_as_found(finding) and finding.item in match.same
            else finding.digest,
        }
        return finding.model_copy(update=claims | changes | more)

    @cached_property
    def _target(self) -> str | None:
        return self.new.item_ref(None)

    def _case(self, finding: TrackedFinding, item: str) -> CaseName:
        """The name of its case now. Decoding the item is spared if that has not changed at all."""
        old, new = self.old.projection.items, self.new.projection.items
        was = old.index.get(finding.item or "")
        is_same = was is not None and old.fields[was] == new.fields[new.index[item]]
        return finding.case if is_same else case_name(new, item)

    def _absent(self, finding: TrackedFinding) -> CaseName:
        """The name of its case where no new item is that case."""
        case, item = finding.case, finding.item
        if not case.is_away and (item is None or item in self.mover.match.ambiguous):
            return case
        is_unread = not case.deleted and case.file in self.lost.unread_files
        return case.model_copy(update={"deleted": not is_unread, "unread": is_unread})

    def _without_case(self, finding: TrackedFinding) -> TrackedFinding:
        is_there = finding.case.file in self.lost.files_without_a_reader
        return self._fixed(finding, Event.UNCHECKED if is_there else Event.CASE_DELETED)

    def _is_as_found(self, finding: TrackedFinding) -> bool:
        return finding.digest == item_digest(finding.item, self.old.projection.items, "")

    def _is_reverted(self, finding: TrackedFinding, moved: TrackedFinding) -> bool:
        """Whether the case had changed since the finding was raised, and has now changed back."""
        now = item_digest(moved.item, self.new.projection.items, "")
        return moved.item is not None and now == finding.digest and not self._is_as_found(finding)

    def _came_back(self, finding: TrackedFinding, moved: TrackedFinding) -> bool:
        """Whether the fix was undone: the case was reverted, or the case added for it is gone."""
        match = self.mover.match
        shown = [
            c.item
            for c in (finding.fix.citations if finding.fix else ())
            if c.in_target and c.item and c.item != finding.item
        ]
        is_undone = bool(shown) and not any(
            match.now(item) or item in match.ambiguous for item in shown
        )
        return self._is_reverted(finding, moved) or (is_undone and not moved.case.deleted)

    def _returned(self, finding: TrackedFinding) -> str | None:
        """Its case, if that is back. One whose file was mended may have been edited too."""
        case, same = finding.case, self._added_by_digest.get(finding.digest or "")
        if same or not case.unread:
            return same
        named = self._added_by_name.get((case.file, case.autoid or case.title), [])
        return named[0] if len(named) == 1 else None

    @cached_property
    def _added(self) -> list[str]:
        match = self.mover.match
        kept = {*match.same.values(), *match.changed.values()}
        return [item for item in self.new.projection.items.ids if item not in kept]

    @cached_property
    def _added_by_digest(self) -> dict[str, str]:
        return {item_digest(item, self.new.projection.items, ""): item for item in self._added}

    @cached_property
    def _added_by_name(self) -> dict[tuple[str | None, str | None], list[str]]:
        found: dict[tuple[str | None, str | None], list[str]] = {}
        for item in self._added:
            case = case_name(self.new.projection.items, item)
            found.setdefault((case.file, case.autoid or case.title), []).append(item)
        return found

    def _is_gap(self, finding: TrackedFinding) -> bool:
        return (finding.item is None and not finding.case.unread) or (
            self.rules is not None and finding.code in self.rules.gap_codes
        )

    def _scope_changed(self, gap: TrackedFinding) -> bool:
        """Whether a new or changed item might fill the gap.

        That is an item in the gap's branch, in the module of the gap's item, or in a new module.
        """
        if not self._fresh:
            return False
        items, citable = self.new.projection.items, self.new.citable()
        if gap.item:
            own = self._path(items, items.index[gap.item])
            return any(
                path[: len(own)] == own or path not in self._old_paths
                for path in self._fresh.values()
            )
        first, last = branch_of(citable.place(gap.ref or ""))
        inside = [at for at in range(len(items)) if first <= items.firsts[at] <= last]
        return not inside or not self._fresh.keys().isdisjoint(inside)

    @cached_property
    def _fresh(self) -> dict[int, tuple[str, ...]]:
        """The paths of the new and changed items, by their index."""
        items, same = self.new.projection.items, set(self.mover.match.same.values())
        return {at: self._path(items, at) for at, item in enumerate(items.ids) if item not in same}

    @cached_property
    def _old_paths(self) -> set[tuple[str, ...]]:
        items = self.old.projection.items
        return {self._path(items, at) for at in range(len(items))}

    @staticmethod
    def _path(items: Items, index: int) -> tuple[str, ...]:
        return tuple(items[index].fields.get("path", ()))

    def _event(self, kind: Event) -> FindingEvent:
        return FindingEvent(event=kind, run=self.new.id, at=self.now)

    def _fixed(self, finding: TrackedFinding, why: Event) -> TrackedFinding:
        change = FindingChange.FIXED if finding.is_open else FindingChange.UNCHANGED
        return finding.after(
            self._event(why), status=FindingStatus.FIXED, change=change, needs_recheck=False
        )
