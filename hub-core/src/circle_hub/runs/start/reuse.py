"""Which items need not be judged again, because an earlier round judged them as they are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from circle_hub_contracts import Author, Claim, Items, RunState, Scope, Task

from ...checks import distinct
from ...findings import item_digest
from ...wiring import wired
from ..finding_lists import FindingLists
from ..loading import Runs
from ..pack_calls import PackCalls
from ..run import Run, RunSummary
from ..storage.query import RunFilter
from ..storage.rows import RunRow
from ..stored import Inherited, RunInputs
from ..verifications import Verifications
from .moving import ClaimMover
from .reading import settings_beyond


@wired
class Reuse:
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists
    pack_calls: PackCalls

    def earlier_rounds(self, run: Run) -> list[RunRow]:
        """The lineage's completed runs that read a document, the latest first."""
        return [row for row in self._completed(run) if row.target and not row.takes]

    def of_draft(self, run: Run, earlier: Sequence[RunRow]) -> Inherited:
        """What a draft reuses. If the task tracks no findings, claims move with their items."""
        own = [row for row in earlier if row.task == run.inputs.task]
        block = run.inputs.block and run.inputs.block.id
        if not run.keeps_findings:
            own = sorted(own, key=lambda row: row.block != block)[:1]
        if not own:
            return Inherited(not_reused=["no_round"])
        digests: set[str] = set()
        authors: list[Author] = []
        for old in self._up_to_a_whole_one(run, own):
            if reasons := _differences(old.task, old.inputs, run.inputs):
                if not digests:
                    return Inherited(not_reused=reasons)
                break
            if not run.keeps_findings:
                return self._with_claims(self.runs.open(old), run)
            digests.update(self.runs.part_of(old.inputs).items.digests)
            result = self.runs.accepted(old, old.revision.result)
            authors += result.authors if result else ()
            counts = self.runs.part_of(old.inputs).whole.items.digests
        reused = _among(run.items, digests, counts)
        return Inherited(
            reused=reused,
            authors=distinct(authors) if reused else (),
            not_reused=["items"] * (len(reused) < len(run.items)),
        )

    def of_verification(self, run: Run) -> Inherited:
        """An item is verified again if it changed, or if something is claimed about it."""
        assert run.handed_over
        rows = [r for r in self._completed(run) if r.task == run.inputs.task and r.takes]
        rules = run.task.findings
        if not (rules and rules.judged_in):
            last = self.runs.get(run.viewer, rows[0].id) if rows else None
            if last is None or last.withheld or _differences(last.task, last.inputs, run.inputs):
                return Inherited()
            return self._with_claims(last, run)
        draft, digests, counts = self.runs.recorded_inputs(run.handed_over.run), set(), []
        outcome = None
        for old in self._up_to_a_whole_one(run, [row for row in rows if row.takes != draft.run]):
            assert old.row and old.row.takes
            if _differences(run.task, self.runs.recorded_inputs(old.row.takes), draft):
                break
            part = self.runs.part_of(old.inputs)
            digests.update(part.items.digests)
            counts, outcome = part.whole.items.digests, outcome or old.revision.outcome
        if not digests:
            return Inherited()
        settled = set(self.finding_lists.of(run).settled)
        claimed = {claim.item for claim in run.handed_claims if claim.id not in settled}
        return Inherited(
            reused=[item for item in _among(run.items, digests, counts) if item not in claimed],
            last_outcome=outcome,
        )

    def _completed(self, run: Run) -> list[RunRow]:
        inputs, lifted = (
            run.inputs,
            self.verifications.overrulings() if run.inputs.predecessor else {},
        )
        if not inputs.predecessor:
            return []
        done = RunFilter(lineage=inputs.lineage, state=RunState.COMPLETED)
        # An admin may read every run, but must not carry a stranger's findings into their own.
        rows = self.runs.index.rows(run.viewer, replace(done, own_or_shared=True))
        named = self.runs.index.rows(run.viewer, RunFilter(ids=[inputs.predecessor]))
        rows += self.runs.index.rows(
            run.viewer, replace(done, ids=[r for row in named for r in (row.id, row.takes) if r])
        )
        found = {row.id: row for row in rows if row.id not in lifted}
        return sorted(found.values(), key=lambda row: -row.changed)

    def _up_to_a_whole_one(self, run: Run, rows: Sequence[RunRow]) -> Iterator[RunSummary]:
        for row in rows:
            yield from self.runs.find(run.viewer, RunFilter(ids=[row.id]))
            if row.block is None:
                return

    def _with_claims(self, old: Run, run: Run) -> Inherited:
        """Reuse unchanged items with their claims. A verification rejudges items that had one."""
        result = self.runs.accepted(old, old.revision.result)
        assert result is not None
        per_item = {each.id for each in run.task.requirements if each.scope is Scope.ITEM}
        mover = ClaimMover(old, run, self.pack_calls.checker(run))
        claims = [claim for claim in result.claims if claim.requirement in per_item]
        moved = [(claim, None if run.inputs.handed_over else mover.move(claim)) for claim in claims]
        # If a carried claim fails its checks, its item is judged again.
        reopened = {was.item for was, now in moved if now is None and was.item}
        before, after = old.items, run.items
        reused = {
            was: now
            for was, now in mover.match.same.items()
            if was not in reopened
            and item_digest(was, before, "old") == item_digest(now, after, "new")
        }
        kept = [now for was, now in moved if now and (was.item is None or was.item in reused)]
        return Inherited(
            reused=sorted(reused.values(), key=after.index.__getitem__),
            claims=[renamed(claim, f"R{number}") for number, claim in enumerate(kept, 1)],
            authors=result.authors if reused or kept else (),
            not_reused=["items"] * (len(reused) < len(after)),
        )


def renamed(claim: Claim, name: str) -> Claim:
    value = claim.value
    if isinstance(value, dict) and "id" in value:
        value = value | {"id": name}
    return claim.model_copy(update={"id": name, "value": value, "at": None, "carried": True})


def _among(items: Items, judged: set[str], before: Sequence[str]) -> list[str]:
    """The items that were judged before. An extra copy of a judged item counts as new."""
    left, found = Counter(before), []
    for item, digest in zip(items.ids, items.digests, strict=True):
        left[digest] -= 1
        if digest in judged and left[digest] >= 0:
            found.append(item)
    return found


def _differences(task: Task, old: RunInputs, new: RunInputs) -> list[str]:
    """The changed inputs that prevent reuse. Adding a source does not prevent it."""
    aside = {group.id for group in task.groups if not group.bears_on_items}

    def sources(inputs: RunInputs) -> set[object]:
        return {
            (s.digest, s.source.role, s.source.group)
            for s in inputs.sources
            if s.source.group not in aside
        }

    differs = {
        "pack": old.pack.digest != new.pack.digest,
        "extensions": [e.digest for e in old.extensions] != [e.digest for e in new.extensions],
        "parameters": settings_beyond({}, old.parameters) != settings_beyond({}, new.parameters),
        "build": (old.lock and old.lock.root) != (new.lock and new.lock.root),
        "sources": not sources(old) <= sources(new),
    }
    return [name for name, is_other in differs.items() if is_other]
