"""`next`: the one thing that an agent should do now."""

from collections.abc import Sequence

from circle_hub_contracts import (
    Author,
    KnownBuild,
    Language,
    Mode,
    Reason,
    RecoverableError,
    RunState,
    Scheme,
    short_ref,
)

from ..checks import Assessment, blocking
from ..reports import reading_of_target
from ..runs import PackCalls, PendingRevision, Run, RunIndex
from ..wiring import wired
from ..wording import MESSAGES
from .answers import NextCall
from .build_suggestions import BuildSuggestions
from .next_calls import must_read, submit
from .paging import cursor_of

_BUILDS_NAMED = 10


@wired
class Advice:
    index: RunIndex
    pack_calls: PackCalls
    suggestions: BuildSuggestions

    def on_start(
        self,
        run: Run,
        language: Language,
        judge: Author,
        with_items: bool = False,
        may_restart: bool = True,
    ) -> str:
        if run.state is not RunState.OPEN:
            return _on_end(run, language, run.state, run.revision.result)
        if run.is_executing:
            return MESSAGES.say(language, "next_executing", run=run.id)
        if self.has_lost_its_pack(run):
            return MESSAGES.say(language, "next_pack_changed", pack=run.inputs.pack.name)
        advice = []
        # Ask packs and systems only for an agent, not for a person who is viewing the run.
        if judge.user and may_restart and (builds := self.suggestions.candidate_builds(run)):
            advice.append(_on_builds(builds, language))
        if run.inputs.coverage and run.inputs.coverage.left_out:
            advice.append(reading_of_target(run, language) or "")
        if authors := run.authors_to_differ_from:
            key = "next_be_independent" if run.may_judge(judge) else "next_not_independent"
            advice.append(MESSAGES.say(language, key, models=_models(authors)))
            if run.task.other_user:
                advice.append(MESSAGES.say(language, "next_other_user"))
        if run.inputs.continues:
            advice.append(MESSAGES.say(language, "next_continue", read=len(run.inherited.read)))
        if run.inherited.reused:
            reused, carried = len(run.inherited.reused), len(run.inherited.claims)
            advice.append(MESSAGES.say(language, "next_reused", reused=reused, carried=carried))
        key = "next_read_handed" if run.handed_over else "next_read"
        key = "next_read_given" if with_items else key
        key = key if run.items and must_read(run) else "next_procedure"
        return " ".join([*advice, MESSAGES.say(language, key, run=run.id, task=run.inputs.task)])

    def on_page(
        self, run: Run, session: str, characters: int, language: Language
    ) -> tuple[str, NextCall] | None:
        """Advise a checkpoint at 50% of the context budget, and a handoff at 90%."""
        budget = run.inputs.parameters.get("context_budget")
        if not isinstance(budget, int):
            return None
        served = self.index.characters_served(run.id, session) + characters
        if served * 10 >= budget * 9:
            key, mode = "next_hand_off", Mode.HANDOFF
        elif served * 2 >= budget and run.revision.checkpoint == run.inherited.checkpoint:
            key, mode = "next_checkpoint", Mode.CHECKPOINT
        else:
            return None
        return MESSAGES.say(language, key, served=served, budget=budget), submit(run, mode)

    def has_lost_its_pack(self, run: Run) -> bool:
        """Whether the run continues one whose version of the pack is gone."""
        try:
            return run.inputs.continues and not self.pack_calls.pinned(run)
        except RecoverableError:
            return True


def on_receipt(
    run: Run, decision: PendingRevision, assessment: Assessment, language: Language
) -> str:
    revision = decision.revision
    if revision.state is RunState.COMPLETED and decision.errors:
        return MESSAGES.say(language, "next_follow_fix")
    if revision.state is not RunState.OPEN:
        return _on_end(run, language, revision.state, revision.result)
    if run.is_executing:
        return MESSAGES.say(language, "next_executing", run=run.id)
    if revision.mode is Mode.CHECKPOINT and revision.accepted:
        return MESSAGES.say(language, "next_checkpointed")
    reasons = {reason for each in assessment.reasons.values() for reason in each}
    advice = []
    if not revision.accepted:
        advice.append(MESSAGES.say(language, "next_mend", rounds=revision.rounds_left))
    elif blocking(run.task.requirements, assessment):
        advice.append(MESSAGES.say(language, "next_repair", rounds=revision.rounds_left))
    if revision.accepted and Reason.NOT_INDEPENDENT in reasons:
        models = _models(run.authors_to_differ_from)
        advice.append(MESSAGES.say(language, "next_not_independent", models=models))
    elif revision.resume is not None and must_read(run):
        advice.append(MESSAGES.say(language, "next_read_on", cursor=cursor_of(revision.resume)))
    if revision.unruled:
        values = ", ".join(map("=".join, revision.unruled))[:600]
        advice.append(MESSAGES.say(language, "next_unruled", values=values, task=run.inputs.task))
    return " ".join(advice) or MESSAGES.say(language, "next_final")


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
        key = "next_task_on_bed" if run.inputs.bed else "next_task"
        return MESSAGES.say(language, key, task=run.task.next_task, result=ref)
    if state is RunState.FAILED and run.inputs.script:
        return MESSAGES.say(language, "next_execution_failed")
    return MESSAGES.say(language, f"next_{state}", run=run.id, task=run.inputs.task)


def _models(authors: Sequence[Author]) -> str:
    return ", ".join(dict.fromkeys(author.model for author in authors if author.model))[:400]
