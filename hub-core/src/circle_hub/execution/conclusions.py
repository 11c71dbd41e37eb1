"""An execution's result, from its records alone, so any process can conclude one whose Hub died."""

from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import Connection

from circle_hub_contracts import (
    SHORT_DIGEST,
    Execution,
    LineResult,
    Origin,
    Phase,
    Reason,
    RecoverableError,
    Role,
    RunState,
    Script,
    Source,
    Trial,
    at_place,
)

from ..access import Caller
from ..devices import Lab, Lease, leases
from ..documents import Documents
from ..evidence import BoundSource, Footprints, Observations
from ..packs import Packs
from ..records import Kind, ShapeStore, Store, timestamp
from ..runs import (
    OvertakenError,
    PackCalls,
    Revisions,
    Run,
    RunFilter,
    Runs,
    RunSummary,
    on_computed,
    on_failure,
)
from ..wiring import wired
from . import transcripts
from .journal import END, End, end_of, provenance_of, repetition_of, script_of, sendings
from .repetition import line_results

_TOLD_TO_THE_PACK = 2_000


@wired
class Conclusions:
    store: Store
    shapes: ShapeStore
    packs: Packs
    documents: Documents
    lab: Lab
    footprints: Footprints
    runs: Runs
    revisions: Revisions
    pack_calls: PackCalls

    def lease_of(self, run: RunSummary) -> Lease:
        return leases.current(self.store, run.inputs.bed or "")

    def settled(self, run: Run) -> Run:
        """Return the run, concluding it first if its lease on the bed ended while executing."""
        if not run.is_executing or self.lease_of(run).is_executing(run.id, self.store.clock()):
            return run
        if self.runs.again(run).is_executing:
            self.conclude(self.runs.as_owner(run))
        return self.runs.again(run)

    def conclude_abandoned(self, caller: Caller) -> None:
        """Conclude the executions whose Hub died and that have not been viewed since."""
        executing = [name for name, task in self.packs.tasks().items() if task.repetition]
        for run in self.runs.find(caller.user, RunFilter(tasks=executing, unfinished=True)):
            self.settled(self.runs.open(run))

    def conclude(self, run: Run) -> None:
        bed, lock, by, script = (
            run.inputs.bed,
            run.inputs.lock,
            provenance_of(run),
            script_of(self.shapes, run),
        )
        assert bed and lock
        end = end_of(self.store, run.id) or self._interrupted(run)
        title = f"{lock.product} {lock.build} · {bed} · {run.id}"
        results, transcript = self._results(run, script, end, title)
        execution = Execution(
            bed=bed,
            repetition=repetition_of(run),
            halted=end.reason,
            is_bed_blocked=end.is_bed_blocked,
            lines=tuple(map(_abridged, results)),
        )
        made, passed = [transcript], transcripts.shown_to_hold(results)
        if passed:
            footprint = transcripts.footprint(title, script, passed, self.store.settings.limit)
            made.append(self._keep(run, "footprint", title, footprint))
        try:
            decision = on_computed(run, self.pack_calls.check(run, None, execution))
        # Otherwise the run would stay open forever, with no transcript.
        except RecoverableError as error:
            decision = on_failure(run, error.problems)
        cancelled = (
            {"state": RunState.CANCELLED, "outcome": None} if end.reason is Reason.CANCELLED else {}
        )
        decision = self.revisions.prepared(decision, made=made, **cancelled)
        steps = {each.line.text for each in passed if each.line.phase is Phase.STEP}
        commands = sorted({name for line in steps for name in self.lab.commands(lock, line)[:1]})
        with suppress(OvertakenError), self.store.write() as connection:
            self.revisions.append(connection, run, decision, by)
            if passed:
                seen = Observations(
                    run=run.id, build=lock.build, commands=commands, document=made[1]
                )
                self.footprints.add(connection, lock.product, seen, by)
            self._release(connection, run, end)

    def give_up(self, run: Run) -> None:
        recorded = end_of(self.store, run.id)
        end = recorded or self._interrupted(run)
        with self.store.write() as connection:
            if (
                not recorded
            ):  # Once the bed is released, nothing else says that this run blocked it.
                self.store.append(connection, Kind.EFFECT, end, provenance_of(run), END)
            self._release(connection, run, end)

    def _interrupted(self, run: Run) -> End:
        lease = self.lease_of(run)
        return End(reason=Reason.INTERRUPTED, is_bed_blocked=lease.run == run.id and lease.is_dirty)

    def _release(self, connection: Connection, run: Run, end: End) -> None:
        bed, hold = run.inputs.bed or "", run.inputs.parameters.get("hold")
        left = Lease(problem=end.detail, block=end.detail if end.is_bed_blocked else None)
        if isinstance(hold, int) and hold:
            until = timestamp(self.store.clock() + timedelta(seconds=hold))
            left = left.model_copy(
                update={"lineage": run.inputs.lineage, "user": run.inputs.owner, "until": until}
            )
        while (current := leases.read(connection, bed)).run == run.id:
            block = left.block or current.left_behind
            leases.swap(connection, bed, current, left.model_copy(update={"block": block}))

    def _results(
        self, run: Run, script: Script, end: End, title: str
    ) -> tuple[list[LineResult], BoundSource]:
        sent = sendings(self.store, run.id)
        text, places = transcripts.transcript(title, script, sent, self.store.settings.limit)
        transcript, trials = self._keep(run, "transcript", title, text), defaultdict(list)
        for each, place in zip(sent, places, strict=True):
            if each.intent.number is not None:
                effect, ref = each.effect, at_place(transcript.source.ref, place)
                trial = Trial(
                    attempt=each.intent.attempt,
                    state=effect.state,
                    reason=effect.reason,
                    output=effect.output,
                    ref=ref,
                )
                trials[each.intent.item, each.intent.number].append(trial)
        return list(line_results(script, trials, repetition_of(run), end.reason)), transcript

    def _keep(self, run: Run, kind: str, title: str, text: str) -> BoundSource:
        digest = self.store.objects.put(text.encode(errors="replace"))
        handle = self.documents.parse(digest, f"{kind}-{run.id}.md")
        source = Source(
            ref=handle.ref,
            document_id=digest[:SHORT_DIGEST],
            name=handle.name,
            title=title,
            role=Role.EXPECTED,
            group=kind,
            origin=Origin.RESOURCE,
        )
        return BoundSource(source=source, digest=digest, key=handle.key)


def _abridged(result: LineResult) -> LineResult:
    def cut(trial: Trial) -> Trial:
        if trial.output is None or len(trial.output.text) <= _TOLD_TO_THE_PACK:
            return trial
        output = trial.output.model_copy(
            update={"text": trial.output.text[:_TOLD_TO_THE_PACK] + "…"}
        )
        return trial.model_copy(update={"output": output})

    return result.model_copy(update={"trials": tuple(map(cut, result.trials))})
