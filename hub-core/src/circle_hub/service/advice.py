"""`next`: the one thing that an agent should do now."""

from collections.abc import Sequence

from circle_hub_contracts import (
    Author,
    KnownBuild,
    Language,
    Mode,
    Reason,
    RecoverableError,
    RequirementKind,
    RunState,
    Scheme,
    short_ref,
)

from ..runs import (
    Assessment,
    Decision,
    Run,
    authors_to_differ_from,
    blocking,
    characters_served,
    may_judge,
    reading_of_target,
)
from ..wording import MESSAGES
from .paging import cursor_of
from .suggesting import candidate_builds

_BUILDS_NAMED = 10


def on_start(run: Run, language: Language, judge: Author) -> str:
    if run.state is not RunState.OPEN:
        return _on_end(run, language, run.state, run.turn.result)
    if run.is_executing:
        return MESSAGES.say(language, "next_executing", run=run.id)
    if run.locked.continues and not _has_its_pack(run):
        return MESSAGES.say(language, "next_pack_changed", pack=run.locked.pack.name)
    advice = []
    # Packs and systems are asked only for an agent, never for a person who looks at the run.
    if judge.user and (builds := candidate_builds(run)):
        advice.append(_on_builds(builds, language))
    if run.locked.coverage and run.locked.coverage.left_out:
        advice.append(reading_of_target(run, language) or "")
    if authors := authors_to_differ_from(run):
        key = "next_be_independent" if may_judge(run, judge) else "next_not_independent"
        advice.append(MESSAGES.say(language, key, models=_models(authors)))
        if run.task.other_user:
            advice.append(MESSAGES.say(language, "next_other_user"))
    if run.locked.continues:
        advice.append(MESSAGES.say(language, "next_continue", read=len(run.inherited.read)))
    if run.inherited.reused:
        reused, carried = len(run.inherited.reused), len(run.inherited.claims)
        advice.append(MESSAGES.say(language, "next_reused", reused=reused, carried=carried))
    key = "next_read_handed" if run.handed_over else "next_read"
    key = key if run.items and _must_read(run) else "next_procedure"
    return " ".join([*advice, MESSAGES.say(language, key, run=run.id, task=run.locked.task)])


def _has_its_pack(run: Run) -> bool:
    try:
        return bool(run.pack)
    except RecoverableError:
        return False


def on_receipt(run: Run, decision: Decision, assessment: Assessment, language: Language) -> str:
    turn = decision.turn
    if turn.state is RunState.COMPLETED and decision.errors:
        return MESSAGES.say(language, "next_follow_fix")
    if turn.state is not RunState.OPEN:
        return _on_end(run, language, turn.state, turn.result)
    if run.is_executing:
        return MESSAGES.say(language, "next_executing", run=run.id)
    if turn.mode is Mode.CHECKPOINT and turn.accepted:
        return MESSAGES.say(language, "next_checkpointed")
    reasons = {reason for each in assessment.reasons.values() for reason in each}
    advice = []
    if not turn.accepted:
        advice.append(MESSAGES.say(language, "next_mend", rounds=turn.rounds_left))
    elif blocking(run.task.requirements, assessment):
        advice.append(MESSAGES.say(language, "next_repair", rounds=turn.rounds_left))
    if turn.accepted and Reason.NOT_INDEPENDENT in reasons:
        models = _models(authors_to_differ_from(run))
        advice.append(MESSAGES.say(language, "next_not_independent", models=models))
    elif turn.resume is not None and _must_read(run):
        advice.append(MESSAGES.say(language, "next_read_on", cursor=cursor_of(turn.resume)))
    if turn.unruled:
        values = ", ".join(f"{requirement}={value}" for requirement, value in turn.unruled)[:600]
        advice.append(MESSAGES.say(language, "next_unruled", values=values, task=run.locked.task))
    return " ".join(advice) or MESSAGES.say(language, "next_final")


def on_page(run: Run, session: str, characters: int, language: Language) -> str | None:
    """At half of the context budget, and again at nine tenths."""
    budget = run.locked.parameters.get("context_budget")
    if not isinstance(budget, int):
        return None
    served = characters_served(run, session) + characters
    if served * 10 >= budget * 9:
        return MESSAGES.say(language, "next_hand_off", served=served, budget=budget)
    if served * 2 >= budget and run.turn.checkpoint == run.inherited.checkpoint:
        return MESSAGES.say(language, "next_checkpoint", served=served, budget=budget)
    return None


def _on_builds(builds: Sequence[KnownBuild], language: Language) -> str:
    names = [
        f"{each.build} (= {each.alias_of})" if each.alias_of else each.build for each in builds
    ]
    shown = ", ".join(names[:_BUILDS_NAMED] + ["…"] * (len(names) > _BUILDS_NAMED))
    product = builds[0].product
    return MESSAGES.say(language, "next_builds", product=product, count=len(names), builds=shown)


def _on_end(run: Run, language: Language, state: RunState, result: str | None) -> str:
    if run.row and run.row.successor:
        return MESSAGES.say(language, "next_successor", run=run.row.successor)
    if state is RunState.COMPLETED and run.task.next_task and result:
        ref = short_ref(Scheme.RECORD, result)
        key = "next_task_on_bed" if run.locked.bed else "next_task"
        return MESSAGES.say(language, key, task=run.task.next_task, result=ref)
    if state is RunState.FAILED and run.locked.script:
        return MESSAGES.say(language, "next_execution_failed")
    return MESSAGES.say(language, f"next_{state}", run=run.id, task=run.locked.task)


def _must_read(run: Run) -> bool:
    judgments = (each for each in run.task.requirements if each.kind is RequirementKind.JUDGMENT)
    return any(each.needs_reading for each in judgments)


def _models(authors: Sequence[Author]) -> str:
    return ", ".join(dict.fromkeys(author.model for author in authors if author.model))[:400]
