"""Taking submissions one after the other, and keeping each with its fate."""

import json
from dataclasses import dataclass

from circle_hub_contracts import HubError, Mode, RunState

from ..records import Kind, Provenance, sha256
from ..wording import MESSAGES
from . import commentary, rulings
from .caller import Caller
from .grants import hold_to_owner
from .independence import authors_to_differ_from
from .judging import Attempt, Decision, judge
from .lookup import again, as_owner
from .offers import hold_to_assigned
from .own_rules import rules_of
from .reading import Reading, reading_of
from .run import Run
from .stored import Turn
from .turns import OvertakenError, decision_of, keep_turn, shelved


@dataclass(frozen=True, slots=True)
class Submitted:
    run: Run
    decision: Decision
    replayed: bool = False


def submit(run: Run, caller: Caller, attempt: Attempt) -> Submitted:
    """No lock is held while a pack works: who loses the race to store is judged again."""
    hold_to_owner(run.locked.owner, caller)
    if attempt.mode is not Mode.CANCEL:
        hold_to_assigned(run.engine, caller.user, run.locked.pack.name, "/run")
    run = as_owner(run)
    verbatim = _verbatim(attempt)
    run.engine.limits.hold("submission", len(verbatim), "/result")
    stamp = caller.stamp(run.id, attempt.author.session)
    submission = None
    while True:
        reading = counted_reading(run)
        key = _replay_key(attempt, reading)
        if attempt.mode is not Mode.CHECK and (earlier := _turn_with(run, key)):
            return Submitted(run, decision_of(run, earlier), replayed=True)
        is_remark = commentary.is_commentary(run, attempt)
        if run.state is not RunState.OPEN and not is_remark:
            raise closed(run, "/run")
        if attempt.mode is not Mode.CHECK:
            submission = submission or _keep_verbatim(run, attempt, verbatim, stamp)
        decision = commentary.comment(run, attempt) if is_remark else judge(run, attempt, reading)
        if attempt.mode is Mode.CHECK or (is_remark and decision.errors):
            return Submitted(run, decision)
        decision = shelved(run, decision, submission=submission, replay_key=key)
        on_completion = rules_of(run.locked.task).on_completion
        try:
            with run.engine.store.write() as connection:
                turn = keep_turn(connection, run, decision, stamp)
                if on_completion and decision.judged and turn.state is RunState.COMPLETED:
                    on_completion(connection, run, decision.judged.claims, stamp)
        except OvertakenError:
            run = again(run)
        else:
            return Submitted(run, decision_of(run, turn))


def counted_reading(run: Run) -> Reading:
    """What an author's session read does not count."""
    return reading_of(run, {author.session for author in authors_to_differ_from(run)})


def closed(run: Run, at: str) -> HubError:
    if run.row and run.row.successor:
        return MESSAGES.error("run_continued", at, run=run.id, successor=run.row.successor)
    key = "run_handed_off" if run.state is RunState.HANDED_OFF else "run_closed"
    return MESSAGES.error(key, at, run=run.id, state=run.state)


def _verbatim(attempt: Attempt) -> bytes:
    return json.dumps(attempt.result, ensure_ascii=False, separators=(",", ":")).encode()


def _keep_verbatim(run: Run, attempt: Attempt, verbatim: bytes, stamp: Provenance) -> str:
    store = run.engine.store
    body = {
        "run": run.id,
        "mode": attempt.mode.value,
        "model": attempt.author.model,
        "note": attempt.note,
        "result": store.objects.put(verbatim),
    }
    with store.write() as connection:
        return store.append(connection, Kind.SUBMISSION, body, stamp).digest


def _replay_key(attempt: Attempt, reading: Reading) -> str:
    author = attempt.author
    same = [attempt.mode, attempt.result, attempt.note, author.model, author.session]
    return sha256(json.dumps([*same, sorted(reading.unread)], sort_keys=True).encode())


def _turn_with(run: Run, key: str) -> Turn | None:
    """A ruling that a submission waited for makes it a new one."""
    for record in reversed(run.engine.store.find(Kind.VALIDATION_RESULT, run.id)):
        if record.body.get("replay_key") == key:
            turn = Turn.model_validate(record.body)
            is_overtaken = turn.unruled and not rulings.ruled(run).isdisjoint(turn.unruled)
            return None if is_overtaken else turn
    return None
