"""The CI gate: whether exactly these bytes have independent results with a required outcome."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath

from pydantic import JsonValue

from circle_hub_contracts import Items, JsonObject, RecoverableError, Task, Tier

from ..access import Caller, Offer, Offers
from ..assignments import as_flags
from ..checks import Verdict, rules_for, weakened_rules, worst, worst_of_each_draft
from ..packs import Packs
from ..proof import check_seals
from ..records import Store, sha256
from ..runs import (
    Recorded,
    RunInputs,
    Runs,
    Setup,
    TargetReader,
    Verifications,
    completed_among,
    covered,
    pins_of,
    settings_beyond,
    started_on,
)
from ..tools import as_text
from ..wiring import wired
from ..wording import MESSAGES


@dataclass(frozen=True, slots=True)
class GateRequest:
    task: str
    expected: Mapping[str, JsonValue]
    data: bytes
    name: str | None = None
    """None for standard input."""
    settings: JsonObject | None = None


@dataclass(frozen=True, slots=True)
class _Answer:
    reason: str
    verdict: Verdict | None = None
    values: Mapping[str, object] = field(default_factory=dict)


@wired
class Gate:
    store: Store
    packs: Packs
    offers: Offers
    runs: Runs
    verifications: Verifications
    reader: TargetReader

    def decide(self, caller: Caller, request: GateRequest) -> JsonObject:
        check_seals(self.store)
        digest, lifted = sha256(request.data), self.verifications.overrulings()
        recorded = completed_among(
            self.store, caller.user, request.task, started_on(self.store, digest)
        )
        results = {each.inputs.run: each for each in recorded if each.inputs.run not in lifted}
        answer = self._answer(caller, request, results)
        shown = (
            answer.verdict if answer.verdict and results[answer.verdict.run].is_readable else None
        )
        outcome = shown.outcome if shown and answer.reason in ("passed", "other_outcome") else None
        key = "withheld" if answer.reason == "other_outcome" and not shown else answer.reason
        values = {
            "task": request.task,
            "digest": digest[:16],
            "run": shown.run if shown else "-",
            "outcome": as_text(outcome),
        }
        return {
            "passed": answer.reason == "passed",
            "reason": answer.reason,
            "message": MESSAGES.say(caller.language, f"gate_{key}", **values, **answer.values),
            "sha256": digest,
            "run": shown.run if shown else None,
            "outcome": outcome,
        }

    def _answer(
        self, caller: Caller, request: GateRequest, results: Mapping[str, Recorded]
    ) -> _Answer:
        readable = sorted(
            (r for r in results.values() if r.is_readable), key=lambda r: r.verdict.order
        )
        if not readable:
            return _Answer("no_result")
        latest = readable[-1]
        stored = self.runs.shapes.get(Task, latest.inputs.definition)
        if not latest.draft or not any(
            each.judge_not_author and each.tier is Tier.BLOCKING for each in stored.requirements
        ):
            return _Answer("not_independent", latest.verdict)
        task = self.packs.tasks().get(request.task, stored)
        # Once the viewer can read one verification of a draft, all its verifications count.
        drafts = {each.verdict.draft for each in readable}
        verdicts = (each.verdict for each in results.values() if each.verdict.draft in drafts)
        standing = worst_of_each_draft(verdicts, task.worst_first)

        first = self._first_run(latest.inputs)
        offer = self._offer(caller, first.task)
        parameters = self.reader.parameters(offer, rules_for(offer.task, request.settings or {}))
        team = self.reader.parameters(offer, None)
        flags = {"flags": as_flags(settings_beyond(parameters, first.parameters)) or "-"}
        wanted = self._items(caller, request, offer, parameters, first)
        if wanted is None:
            return _Answer("no_reading", latest.verdict, flags)

        # Each item has the verdict of the latest draft that covers it.
        by_item: dict[int, Verdict] = {}
        for verdict in standing:
            inputs = results[verdict.run].inputs
            # Under the same settings, a later version of the pack may serve an item differently.
            is_alike = _reads_alike(self._first_run(inputs), offer, parameters, request)
            read = self.runs.part_of(inputs).items
            by_item |= dict.fromkeys(covered(wanted, read, by_place_alone=is_alike), verdict)
        for verdict in {v.run: v for v in by_item.values() or [latest.verdict]}.values():
            used = self._first_run(results[verdict.run].inputs)
            if lacking := lacking_extensions(used, offer):
                return _Answer("extension_missing", verdict, {"names": ", ".join(lacking)})
            if weakened := weakened_rules(used.parameters, offer.pack.manifest, parameters, team):
                return _Answer("weaker_rules", verdict, {"rules": ", ".join(weakened)})
        if not by_item or len(by_item) < len(wanted):
            whole = self.runs.part_of(latest.inputs).projection.items
            if latest.inputs.block and len(covered(wanted, whole)) == len(wanted):
                return _Answer("blocks_missing", latest.verdict)
            counts = {"left_out": len(wanted) - len(by_item), "count": len(wanted)}
            return _Answer("other_reading", latest.verdict, flags | counts)

        deciding = [*{each.run: each for each in by_item.values()}.values()]
        deciding += _last_of_each_lineage(standing, results) if task.judges_target else ()
        found = worst(deciding, task.worst_first)
        is_met = all(
            k in found.outcome and found.outcome[k] == v for k, v in request.expected.items()
        )
        return _Answer("passed" if is_met else "other_outcome", found)

    def _items(
        self,
        caller: Caller,
        request: GateRequest,
        offer: Offer,
        parameters: JsonObject,
        first: RunInputs,
    ) -> Items | None:
        """Read the items as the gate would: with the team's defaults and the gate's `--set`."""
        assert first.target
        is_alike = _reads_alike(first, offer, parameters, request)
        if is_alike and first.pack.digest == offer.pack.digest:
            return self.runs.part_of(first).projection.items
        # The name decides the format. Try the gate's first, since the drafter chose the run's.
        for name in filter(None, (request.name, first.target.source.name)):
            source, setup = (
                first.target.source.model_copy(update={"name": name}),
                Setup(parameters, None),
            )
            with suppress(RecoverableError):
                return self.reader.read(
                    caller.user, offer, setup, source, request.data
                ).projection.items
        return None

    def _offer(self, caller: Caller, name: str) -> Offer:
        pack, task = self.packs.named(name.partition(".")[0]), self.packs.tasks().get(name)
        if not pack or not task:
            raise MESSAGES.error("gate_pack_absent", task=name)
        return Offer(pack, task, self.offers.extensions(caller.user, pack.name))

    def _first_run(self, inputs: RunInputs) -> RunInputs:
        """Follow a chain of runs on results back to the run that read the document."""
        while inputs.handed_over:
            inputs = self.runs.recorded_inputs(self.store.require(inputs.handed_over).body["run"])
        return inputs


def _last_of_each_lineage(
    standing: Sequence[Verdict], results: Mapping[str, Recorded]
) -> list[Verdict]:
    """Each lineage's latest verdict. Only the same author's next attempt replaces a verdict."""
    drafts = ((results[each.run].draft, each) for each in standing)
    return [*{(d.lineage, d.owner, d.block): each for d, each in drafts if d}.values()]


def lacking_extensions(run: RunInputs, offer: Offer) -> list[str]:
    """The extensions of the gate's user that the run did not have, or that failed in it."""
    applied = {each.name for each in run.extensions if not each.failure}
    return [each.name for each in offer.extensions if each.name not in applied]


def _reads_alike(
    run: RunInputs, offer: Offer, parameters: JsonObject, request: GateRequest
) -> bool:
    if run.extensions != pins_of(offer.extensions):
        return False
    theirs = run.target.source.name if run.target else ""
    suffixes = {PurePath(name).suffix.lower() for name in (theirs, request.name or theirs)}
    shared = {name: value for name, value in run.parameters.items() if name in parameters}
    return len(suffixes) == 1 and not settings_beyond(parameters, shared)
