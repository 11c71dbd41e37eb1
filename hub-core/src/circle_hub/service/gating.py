"""Whether exactly these bytes have independent results with some outcome, for all their items."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from pydantic import JsonValue

from circle_hub_contracts import Items, JsonObject, Projection, RecoverableError, Task, Tier

from .. import proof
from ..records import Kind, sha256
from ..runs import Caller, Engine, Offer
from ..runs.coverage import covered, read_items, settings_beyond
from ..runs.material import Material
from ..runs.overrulings import overrulings
from ..runs.replay import Recorded, completed_on
from ..runs.reporting import as_flags
from ..runs.request import parameters_for
from ..runs.stored import Locked
from ..runs.verdicts import Verdict, worst, worst_of_each_draft
from ..wording import MESSAGES
from .paging import as_text


@dataclass(frozen=True, slots=True)
class GateRequest:
    task: str
    expected: Mapping[str, JsonValue]
    data: bytes
    name: str | None = None
    """None for standard input."""
    settings: JsonObject | None = None


@dataclass(frozen=True, slots=True)
class _Decision:
    reason: str
    verdict: Verdict | None = None
    values: Mapping[str, object] | None = None


def gate(engine: Engine, caller: Caller, request: GateRequest) -> JsonObject:
    proof.check_seals(engine.store)
    digest, lifted = sha256(request.data), overrulings(engine.store)
    recorded = completed_on(engine.store, caller.user, request.task, digest)
    results = {each.locked.run: each for each in recorded if each.locked.run not in lifted}
    decision = _decide(engine, caller, request, results)
    verdict = decision.verdict
    is_shown = verdict is not None and results[verdict.run].is_readable
    run = verdict.run if verdict and is_shown else None
    is_judged = is_shown and decision.reason in ("passed", "other_outcome")
    outcome = verdict.outcome if verdict and is_judged else None
    key = "withheld" if decision.reason == "other_outcome" and not is_shown else decision.reason
    values = {
        "task": request.task,
        "digest": digest[:16],
        "run": run or "-",
        "outcome": as_text(outcome),
    }
    return {
        "passed": decision.reason == "passed",
        "reason": decision.reason,
        "message": MESSAGES.say(
            caller.language, f"gate_{key}", **values, **(decision.values or {})
        ),
        "sha256": digest,
        "run": run,
        "outcome": outcome,
    }


def _decide(
    engine: Engine, caller: Caller, request: GateRequest, results: Mapping[str, Recorded]
) -> _Decision:
    readable = sorted((r for r in results.values() if r.is_readable), key=lambda r: r.verdict.order)
    if not readable:
        return _Decision("no_result")
    latest = readable[-1]
    stored = engine.shelf.get(Task, latest.locked.definition)
    if not latest.draft or not any(
        each.judge_not_author and each.tier is Tier.BLOCKING for each in stored.requirements
    ):
        return _Decision("not_independent", latest.verdict)
    task = engine.packs.tasks().get(request.task, stored)
    # A draft counts once the viewer can read a verification of it. Then all its verifications do.
    drafts = {each.verdict.draft for each in readable}
    verdicts = (each.verdict for each in results.values() if each.verdict.draft in drafts)
    standing = worst_of_each_draft(verdicts, task.worst_first)

    reader = _Reader(engine, caller, request, results[standing[-1].run].draft or latest.draft)
    wanted = reader.items()
    flags = as_flags(settings_beyond(reader.parameters, reader.first.parameters)) or "-"
    if wanted is None:
        return _Decision("no_reading", latest.verdict, {"flags": flags})

    # Each item has the verdict of the latest draft that covers it.
    by_item: dict[int, Verdict] = {}
    for verdict in standing:
        by_item |= dict.fromkeys(reader.covered_by(results[verdict.run], wanted), verdict)
    deciding = [*{each.run: each for each in by_item.values()}.values()]
    deciding += _refusals_elsewhere(standing, results, task)
    found = worst(deciding, task.worst_first) if deciding else None
    if found is None or len(by_item) < len(wanted):
        whole = Material(engine.shelf.get(Projection, latest.locked.projection or ""))
        if latest.locked.block and len(covered(wanted, whole.items)) == len(wanted):
            return _Decision("blocks_missing", latest.verdict)
        counts = {"left_out": len(wanted) - len(by_item), "count": len(wanted)}
        return _Decision("other_reading", latest.verdict, {"flags": flags, **counts})
    return _Decision("passed" if _is_as_expected(found, request) else "other_outcome", found)


def _is_as_expected(verdict: Verdict, request: GateRequest) -> bool:
    outcome = verdict.outcome
    return all(k in outcome and outcome[k] == value for k, value in request.expected.items())


def _refusals_elsewhere(
    standing: Sequence[Verdict], results: Mapping[str, Recorded], task: Task
) -> list[Verdict]:
    """Where a verdict is on the bytes themselves, only its author's next attempt can replace it."""
    if not task.judges_target:
        return []
    drafts = ((results[each.run].draft, each) for each in standing)
    return [*{(d.lineage, d.owner, d.block): each for d, each in drafts if d}.values()]


class _Reader:
    """The gate's own reading of the bytes: the team's defaults, and the gate's `--set`."""

    def __init__(self, engine: Engine, caller: Caller, request: GateRequest, draft: Locked) -> None:
        self._engine, self._caller, self._request = engine, caller, request
        self.first = self._first_run(draft)
        pack_name, _, task_name = self.first.task.partition(".")
        pack = engine.packs.named(pack_name)
        task = pack and next((t for t in pack.manifest.tasks if t.name == task_name), None)
        if not pack or not task:
            raise MESSAGES.error("gate_pack_absent", task=self.first.task)
        self._offer = Offer(pack, task)
        self.parameters = parameters_for(engine, self._offer, request.settings or {})

    def items(self) -> Items | None:
        first, offer = self.first, self._offer
        assert first.target and first.projection
        if self._reads_alike(first) and first.pack.digest == offer.pack.digest:
            return self._engine.shelf.get(Projection, first.projection).items
        # The name decides the format, and a drafter chose the run's.
        for name in filter(None, (self._request.name, first.target.source.name)):
            source = first.target.source.model_copy(update={"name": name})
            with suppress(RecoverableError):
                return read_items(
                    self._engine,
                    self._caller.user.id,
                    offer.pack,
                    offer.task,
                    self.parameters,
                    source,
                    self._request.data,
                )
        return None

    def covered_by(self, result: Recorded, wanted: Items) -> set[int]:
        """Under the same settings, a later version of the pack may serve an item otherwise."""
        locked = result.locked
        projection = self._engine.shelf.get(Projection, locked.projection or "")
        is_alike = self._reads_alike(self._first_run(result.draft or locked))
        return covered(wanted, Material(projection, locked.block).items, by_place_alone=is_alike)

    def _reads_alike(self, run: Locked) -> bool:
        theirs = run.target.source.name if run.target else ""
        suffixes = {
            PurePath(name).suffix.lower() for name in (theirs, self._request.name or theirs)
        }
        shared = {k: v for k, v in run.parameters.items() if k in self.parameters}
        return len(suffixes) == 1 and not settings_beyond(self.parameters, shared)

    def _first_run(self, run: Locked) -> Locked:
        """The one that read the document, in a chain of runs that each took a result."""
        store = self._engine.store
        while run.handed_over:
            run = Locked.model_validate(
                store.find(Kind.RUN, store.require(run.handed_over).body["run"])[0].body
            )
        return run
