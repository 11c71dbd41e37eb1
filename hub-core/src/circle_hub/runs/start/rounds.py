"""What a new round takes from the earlier ones: their findings, and what need not be read again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile

from circle_hub_contracts import Claim, FindingRules, RecoverableError, RunState, TrackedFinding
from circle_hub_contracts import FindingEventKind as Event

from ...checks import distinct
from ...findings import Decision, earlier_twin, item_digest
from ...records import ShapeStore, Store
from ...wiring import later, wired
from ..finding_lists import FindingList, FindingLists
from ..loading import Runs
from ..pack_calls import PackCalls
from ..run import Run, RunSummary
from ..storage.query import RunFilter
from ..storage.rows import RunRow, tags_of_same_cases
from ..stored import CarriedFindings, Inherited, RunInputs
from ..verifications import Verifications
from .carrying import Carrier
from .lost_checks import LostChecks
from .moving import ClaimMover
from .reuse import Reuse, renamed


@wired
class Rounds:
    store: Store
    shapes: ShapeStore
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists
    pack_calls: PackCalls
    reuse: Reuse

    def continued(self, run: Run) -> RunInputs:
        """The inputs of a new run on a document, with what it takes over."""
        earlier = self.reuse.earlier_rounds(run)
        bases = [*self._bases(run, earlier)]
        if not bases and not run.inputs.predecessor:
            return run.inputs
        carriers = [(self._carrier(old, run), found) for old, found in bases]
        findings, claims, aliases = self._merged(run, carriers)
        inherited = (
            self.reuse.of_draft(run, earlier)
            if run.task.needs_model and run.inputs.predecessor
            else Inherited()
        )
        if run.keeps_findings:
            due = {f.item for f in findings if f.by == "model" and f.is_open and f.needs_recheck}
            inherited = inherited.changed(
                reused=[item for item in inherited.reused if item not in due],
                claims=[renamed(claim, f"R{number}") for number, claim in enumerate(claims, 1)],
                authors=distinct((*inherited.authors, *(claim.author for claim in claims))),
            )
        sources = (
            {each for _, found in bases for each in found.sources} if run.keeps_findings else ()
        )
        lineages = {each for old, _ in bases for each in (old.inputs.lineage, *old.inputs.draws_on)}
        return run.inputs.changed(
            inherited=self.shapes.put(inherited.changed(fault_aliases=aliases)),
            findings=self.shapes.put(CarriedFindings(findings=findings, sources=sorted(sources))),
            draws_on=sorted(lineages - {run.inputs.lineage}),
        )

    def load_ahead(self, before: RunSummary) -> None:
        """Bring the findings that `continued` will most likely need into the cache."""
        with suppress(RecoverableError):  # If they are needed, it is raised again.
            old = self.runs.open(before)
            _ = self.finding_lists.of(old), old.part.fault_traits

    def last_review_of(self, run: Run) -> RunInputs | None:
        """For a fresh start, the latest verified review of the same document, if there is one."""
        if not run.keeps_findings:
            return None
        rows = self._on_same_cases(run)
        verified = self.runs.index.followers(run.viewer, [row.id for row in rows])
        reviews = (self.runs.get(run.viewer, row.id) for row in rows if row.id in verified)
        return next((r.inputs for r in reviews if self._carrier(r, run).is_same_document), None)

    def _on_same_cases(self, run: Run) -> list[RunRow]:
        done = RunFilter(
            tasks=[run.inputs.task],
            state=RunState.COMPLETED,
            own_or_shared=True,
            tags=tags_of_same_cases(run.inputs),
        )
        return self.runs.index.rows(run.viewer, done)

    def _bases(self, run: Run, earlier: Sequence[RunRow]) -> Iterator[tuple[Run, FindingList]]:
        """The latest round, then every other whose findings no later one has taken over.

        Those are the other blocks, a verification that came late, and the verified reviews of the
        same cases outside the lineage, so that starting afresh loses none of their findings.
        """
        viewer, index, rows = run.viewer, self.runs.index, [*earlier[:1]]
        if run.keeps_findings:
            rows += (row for row in earlier[1:] if row.task == run.inputs.task)
            rows += self._on_same_cases(run)
        taken: set[str] = set()
        verified = index.followers(viewer, [row.id for row in rows[1 if earlier else 0 :]])
        for row in {row.id: row for row in rows}.values():
            is_outside = row.lineage != run.inputs.lineage
            if {row.id, *verified.get(row.id, ())} <= taken or (
                is_outside and row.id not in verified
            ):
                continue
            old = self.runs.get(viewer, row.id)
            found = self.finding_lists.of(old)
            taken |= found.sources
            yield old, found

    def _carrier(self, old: Run, new: Run) -> Carrier:
        mover = ClaimMover(old, new, later(cache(lambda: self.pack_calls.checker(new))))
        lost = LostChecks(old, new, self.pack_calls.pinned(new).manifest, mover.match.same)
        return Carrier(old, new, mover, lost, new.task.findings, self.store.now())

    def _merged(
        self, run: Run, carriers: Sequence[tuple[Carrier, FindingList]]
    ) -> tuple[list[TrackedFinding], list[Claim], dict[str, list[str]]]:
        """Return the merged findings, the claims that await a verifier, and old fault digests."""
        latest: dict[str, tuple[Carrier, TrackedFinding]] = {}
        for carrier, found in carriers if run.keeps_findings else ():
            is_whole = carrier.old.inputs.lineage == run.inputs.lineage or carrier.is_same_document
            for each in found.whole:
                is_here = is_whole or each.item in carrier.mover.match.same
                is_later = (
                    each.key not in latest
                    or each.history[-1].at > latest[each.key][1].history[-1].at
                )
                if each.by == "model" and is_here and is_later:
                    latest[each.key] = carrier, each

        pairs = [(carrier, old, carrier.model_finding(old)) for carrier, old in latest.values()]
        pairs, aliases = _without_repeats(pairs, run.task.findings), {}
        if closest := _closest(run, carriers):
            carrier, found = closest
            olds = [each for each in found.whole if each.by == "code"]
            moved = [(carrier, *pair) for pair in carrier.code_findings(olds)]
            aliases = _aliases(carrier, moved)
            if back := [(was, now) for _, was, now in moved if was.case.is_away and now.fact]:
                decisions = self.runs.decisions_for(carrier.old.viewer, carrier.old.inputs)
                aliases |= _aliases_of_returned(back, decisions, run)
            pairs += moved

        findings, claims = [], []
        for carrier, old, new in pairs:
            awaits = (
                run.keeps_findings
                and old.claim
                and new.is_open
                and not (new.verdict or new.needs_recheck)
            )
            if awaits and old.claim and (claim := carrier.mover.move(old.claim)):
                claims.append(claim.model_copy(update={"finding": new.key}))
            findings.append(new)
        # In the order in which they were raised, whatever their severity.
        order = {each.key: each.history[0].at for each in findings}
        return findings, sorted(claims, key=lambda claim: order[claim.finding or ""]), aliases


_Carried = tuple[Carrier, TrackedFinding, TrackedFinding]
"""The carrier, the finding in the old round, and the finding in the new round."""


def _closest(
    run: Run, carriers: Sequence[tuple[Carrier, FindingList]]
) -> tuple[Carrier, FindingList] | None:
    """The round that code's findings are carried from: the lineage's latest, else the most similar.

    The latest of all would be wrong, since it may be of another document with the same name.
    """
    if carriers and carriers[0][0].old.inputs.lineage == run.inputs.lineage:
        return carriers[0]
    same = (pair for pair in carriers if pair[0].is_same_document)
    return max(same, key=lambda pair: len(pair[0].mover.match.same), default=None)


def _without_repeats(pairs: list[_Carried], rules: FindingRules | None) -> list[_Carried]:
    """Merge findings that two blocks or reviews both raised, preferring the verified one."""
    kept: dict[str | None, list[_Carried]] = {}
    dropped = set()
    for pair in sorted(
        pairs,
        key=lambda pair: (
            pair[2].verdict is None,
            len(pair[2].history) == 1,
            pair[2].history[0].at,
        ),
    ):
        carrier, _, finding = pair
        others = (
            f
            for c, _, f in kept.setdefault(finding.item, [])
            if c is not carrier and f.is_open == finding.is_open
        )
        if rules and earlier_twin(finding, others, rules.gap_codes):
            dropped.add(finding.key)
        else:
            kept[finding.item].append(pair)
    return [pair for pair in pairs if pair[2].key not in dropped]


def _aliases(carrier: Carrier, moved: Sequence[_Carried]) -> dict[str, list[str]]:
    """By new fact id, the digests under which a decided fault was known before its case moved."""
    old, same = carrier.old, carrier.mover.match.same
    decided = [
        (was.fact, now.fact)
        for _, was, now in moved
        if was.fact in old.decisions and now.fact and (was.item is None or was.item in same)
    ]
    return {
        now: sorted({d.fault for d in old.decisions[was or ""] if d.fault}) for was, now in decided
    }


def _aliases_of_returned(
    back: Sequence[tuple[TrackedFinding, TrackedFinding]], decisions: Sequence[Decision], run: Run
) -> dict[str, list[str]]:
    """The same for a case that was away, and is back as it was when the decision held."""
    aliases = {}
    for was, now in back:
        if now.item and was.digest == item_digest(now.item, run.projection.items, ""):
            since = {*takewhile(lambda e: e.event is not Event.CAME_BACK, reversed(was.history))}
            if faults := {d.fault for d in decisions if d.fault and d.event in since}:
                aliases[now.fact or ""] = sorted(faults)
    return aliases
