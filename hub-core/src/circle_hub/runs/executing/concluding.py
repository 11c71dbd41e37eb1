"""An execution's result, from its records alone. So any process can conclude one that died."""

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
    Source,
    Trial,
    at_place,
)

from ...devices import Lease, leases
from ...records import OPERATOR, timestamp
from .. import footprints, index
from ..engine import Engine
from ..judging import compute, failed
from ..lookup import again, as_owner, find
from ..run import Run
from ..stored import Bound
from ..turns import OvertakenError, keep_turn, shelved
from . import transcripts
from .journal import End, end_of, sendings, stamp_of
from .repetition import line_results

_TOLD_TO_THE_PACK = 2_000


def lease_of(run: Run) -> Lease:
    return leases.current(run.engine.store, run.locked.bed or "")


def settled(run: Run) -> Run:
    """The run; concluded first, if it executes and nobody holds its bed for it any more."""
    if not run.is_executing or lease_of(run).is_executing(run.id, run.engine.store.clock()):
        return run
    if again(run).is_executing:
        conclude(as_owner(run))
    return again(run)


def conclude_abandoned(engine: Engine) -> None:
    """The executions whose Hub died, and that nobody has looked at since."""
    executing = [name for name, task in engine.packs.tasks().items() if task.repetition]
    operator = engine.accounts.named(OPERATOR)
    for run in find(engine, operator, index.IS_UNFINISHED, index.runs.c.task.in_(executing)):
        settled(run)


def conclude(run: Run) -> None:
    store, locked, stamp = run.engine.store, run.locked, stamp_of(run)
    assert locked.bed and locked.lock
    end = end_of(store, run.id) or interrupted(run)
    title = f"{locked.lock.product} {locked.lock.build} · {locked.bed} · {run.id}"
    results, transcript = _results(run, end, title)
    execution = Execution(
        bed=locked.bed,
        repetition=run.repetition,
        halted=end.reason,
        is_bed_blocked=end.is_bed_blocked,
        lines=tuple(map(_abridged, results)),
    )
    made, passed = [transcript], transcripts.shown_to_hold(results)
    if passed:
        made.append(
            _kept(
                run,
                "footprint",
                title,
                transcripts.footprint(title, run.script, passed, run.engine.limits),
            )
        )
    changes: dict[str, object] = {"made": tuple(made)}
    if end.reason is Reason.CANCELLED:
        changes |= {"state": RunState.CANCELLED, "outcome": None}
    try:
        decision = compute(run, execution)
    except RecoverableError as error:  # Else it would stay open for good, its transcript unread.
        decision = failed(run, error.problems)
    decision = shelved(run, decision, **changes)
    steps = {each.line.text for each in passed if each.line.phase is Phase.STEP}
    commands = {name for line in steps for name in run.engine.lab.commands(locked.lock, line)[:1]}
    with suppress(OvertakenError), store.write() as connection:
        keep_turn(connection, run, decision, stamp)
        index.add_made(connection, locked, made)
        if passed:
            footprints.file(connection, run, made[1], commands, stamp)
        release(connection, run, end)


def interrupted(run: Run) -> End:
    lease = lease_of(run)
    return End(reason=Reason.INTERRUPTED, is_bed_blocked=lease.run == run.id and lease.is_dirty)


def release(connection: Connection, run: Run, end: End) -> None:
    bed, hold = run.locked.bed or "", run.locked.parameters.get("hold")
    left = Lease(problem=end.detail, block=end.detail if end.is_bed_blocked else None)
    if isinstance(hold, int) and hold:
        until = timestamp(run.engine.store.clock() + timedelta(seconds=hold))
        kept = {"lineage": run.locked.lineage, "user": run.locked.owner, "until": until}
        left = left.model_copy(update=kept)
    while (held := leases.read(connection, bed)).run == run.id:
        block = left.block or held.left_behind
        leases.swap(connection, bed, held, left.model_copy(update={"block": block}))


def _results(run: Run, end: End, title: str) -> tuple[list[LineResult], Bound]:
    sent = sendings(run.engine.store, run.id)
    text, places = transcripts.transcript(title, run.script, sent, run.engine.limits)
    transcript = _kept(run, "transcript", title, text)
    trials = defaultdict(list)
    for each, place in zip(sent, places, strict=True):
        if each.intent.number is not None:
            trials[each.intent.item, each.intent.number].append(
                Trial(
                    attempt=each.intent.attempt,
                    state=each.effect.state,
                    reason=each.effect.reason,
                    output=each.effect.output,
                    ref=at_place(transcript.source.ref, place),
                )
            )
    return list(line_results(run.script, trials, run.repetition, end.reason)), transcript


def _abridged(result: LineResult) -> LineResult:
    def cut(trial: Trial) -> Trial:
        if trial.output is None or len(trial.output.text) <= _TOLD_TO_THE_PACK:
            return trial
        output = trial.output.model_copy(
            update={"text": trial.output.text[:_TOLD_TO_THE_PACK] + "…"}
        )
        return trial.model_copy(update={"output": output})

    return result.model_copy(update={"trials": tuple(map(cut, result.trials))})


def _kept(run: Run, kind: str, title: str, text: str) -> Bound:
    digest = run.engine.store.objects.put(text.encode(errors="replace"))
    held = run.engine.documents.parse(digest, f"{kind}-{run.id}.md")
    source = Source(
        ref=held.ref,
        document_id=digest[:SHORT_DIGEST],
        name=held.name,
        title=title,
        role=Role.EXPECTED,
        group=kind,
        origin=Origin.RESOURCE,
    )
    return Bound(source=source, digest=digest, key=held.key)
