"""A model's remarks on a run that code computed. They are judgments, and change no fact."""

from functools import cache

from pydantic import Field

from circle_hub_contracts import JsonObject, Language, Mode, RunState, Section
from circle_hub_plugins import (
    FactId,
    Model,
    Quotation,
    Statement,
    escaped,
    judges,
    marked,
    schema_of,
)

from ..wording import MESSAGES
from .gate import Gate
from .judging import Attempt, Decision
from .run import Run
from .stored import Judged


class Comment(Model):
    id: Statement
    text: Statement
    rests_on: list[FactId] = Field(
        min_length=1, description="The ids of the facts that it is about."
    )
    evidence: list[Quotation] = Field(default=[])


class Commentary(Model):
    """Optional, once the run is completed. A later one replaces it."""

    comments: list[Comment] = judges("commentary")


@cache
def commentary_schema() -> JsonObject:
    return schema_of(Commentary)


def is_commentary(run: Run, attempt: Attempt) -> bool:
    is_computed = run.state is RunState.COMPLETED and not run.task.needs_model
    return is_computed and attempt.mode in (Mode.FINAL, Mode.CHECK)


def comment(run: Run, attempt: Attempt) -> Decision:
    gated = Gate(run, commentary_schema()).admit(attempt.result, attempt.author)
    turn = run.turn.model_copy(update={"number": run.turn.number + 1, "accepted": not gated.errors})
    if gated.errors:
        return Decision(turn, gated.errors)
    judged = Judged(
        run=run.id,
        task=run.locked.task,
        value=gated.value,
        claims=gated.claims,
        authors=(attempt.author,),
    )
    return Decision(turn, judged=judged)


def sections(run: Run, language: Language) -> tuple[Section, ...]:
    """For the end of a report, apart from what code found."""
    judged = run.judged(run.turn.commentary)
    if judged is None or not judged.claims:
        return ()
    facts, author = {fact.id: fact for fact in run.facts}, judged.authors[0]
    by = {"model": escaped(author.model), "user": escaped(author.user)}
    lines = [MESSAGES.say(language, "commentary_by", **by), ""]
    for claim in judged.claims:
        lines.append(f"- {escaped(Comment.model_validate(claim.value).text)}")
        lines += (f"  - {escaped(facts[each].message.to(language))}" for each in claim.rests_on)
        lines += (f"  - {marked(each)} ({escaped(each.ref)})" for each in claim.citations)
    return (Section(title=MESSAGES.say(language, "commentary"), text="\n".join(lines)),)
