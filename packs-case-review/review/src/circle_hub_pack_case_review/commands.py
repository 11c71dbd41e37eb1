"""The requirement `case_commands`: commands in the cases' own text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from circle_hub_contracts import (
    CommandAnswer,
    CommandStatus,
    Fact,
    JsonObject,
    Limits,
    State,
)

from .cases import Case
from .cases.spelling import unnumbered
from .facts import Target, shortened
from .vocabulary import PackCode
from .wording import MESSAGES

_BACKTICKS = re.compile(r"(`{1,3})([^`\n]+)\1")
_LONGEST = Limits.model_fields["command"].default


def candidates(case: Case) -> dict[str, bool]:
    """Each text that may be a command, and whether backticks say that it is one."""
    texts = [case.title, case.precondition, case.data]
    for step in case.steps:
        texts += [step.text, *step.expected]
    found: dict[str, bool] = {}
    for line in "\n".join([*texts, *case.expected]).split("\n"):
        if "`" in line:
            found |= {match[2].strip(): True for match in _BACKTICKS.finditer(line)}
        else:
            found.setdefault(unnumbered(line).strip(), False)
    return {text: quoted for text, quoted in found.items() if 0 < len(text) <= _LONGEST}


def command_lines(case: Case) -> list[str]:
    """The candidates as the Hub takes them: a leading backtick marks those that are code."""
    return [f"`{text}" if quoted else text for text, quoted in candidates(case).items()]


class Checked(NamedTuple):
    answer: CommandAnswer
    expects_refusal: bool


def command_facts(
    case: Case, answers: Mapping[str, CommandAnswer], target: Target
) -> Iterator[Fact]:
    said = ((answers[text], quoted) for text, quoted in candidates(case).items())
    checked = (Checked(each, case.negative) for each, quoted in said if quoted or each.command)
    return facts_of(case, checked, target)


def facts_of(case: Case, checked: Iterable[Checked], target: Target) -> Iterator[Fact]:
    def fact(
        code: PackCode, state: State, data: JsonObject, reason: str | None = None, **values: object
    ) -> Fact:
        key = code.value.partition(".")[2]
        return Fact(
            code=code.value,
            requirement="case_commands",
            state=state,
            reason=reason,
            item=target.item(case),
            ref=target.ref(case.selector),
            message=MESSAGES.text(key, title=shortened(case.title), **values),
            data=data,
        )

    valid = 0
    for answer, expects_refusal in checked:
        if answer.status is CommandStatus.VALID:
            valid += 1
            continue
        data = answer.model_dump(mode="json", exclude_defaults=True, exclude={"builds", "message"})
        reason = None
        if answer.status is CommandStatus.UNKNOWN:
            code, state = PackCode.COMMAND_UNKNOWN, State.UNKNOWN
            reason = answer.why_unknown.value
        elif expects_refusal:
            code, state = PackCode.REFUTED_AS_EXPECTED, State.SATISFIED
        else:
            code, state = PackCode.COMMAND_REFUTED, State.VIOLATED
        why = answer.message or answer.reason or answer.status
        found = fact(code, state, data, reason, text=shortened(answer.text), why=why)
        if state is State.VIOLATED and (answer.signatures or answer.nearest):
            fix = MESSAGES.text("command_refuted_fix", known=answer.alternatives)
            found = found.model_copy(update={"fix": fix})
        yield found
    if valid:
        yield fact(PackCode.COMMANDS_VALID, State.SATISFIED, {"count": valid}, count=valid)
