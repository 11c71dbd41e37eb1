"""Which of a draft's lines are the product's commands, and what its catalog says of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from circle_hub_contracts import (
    Answers,
    CommandAnswer,
    CommandReason,
    FoundCommand,
    Needs,
    QueryKind,
    StepText,
)
from circle_hub_plugins import answered, asking

from .results import DraftCase

_CODE = re.compile(r"`([^`]+)`")
_NOT_IN_THE_CATALOG = (CommandReason.NO_SUCH_COMMAND, CommandReason.NO_CATALOG)


@dataclass(frozen=True, slots=True)
class CheckedLine:
    at: str
    """A JSON Pointer into its case."""
    answer: CommandAnswer
    may_fail: bool


@dataclass(frozen=True, slots=True)
class _Passage:
    """A step or a precondition."""

    case: int
    at: str
    said: StepText
    may_fail: bool
    may_be_outside: bool

    @property
    def lines(self) -> list[str]:
        return [line for each in _CODE.findall(self.said.text) if (line := each.strip())]


def checked_lines(cases: Sequence[DraftCase], answers: Answers) -> list[list[CheckedLine]] | Needs:
    """Each case's checked lines. If the pack can't find commands, all code in backticks counts."""
    passages = [each for number, case in enumerate(cases) for each in _passages(number, case)]
    if QueryKind.FINDABLE not in answers:
        return asking(QueryKind.FINDABLE)
    found: list[tuple[_Passage, CommandAnswer, bool | None]]
    if answers[QueryKind.FINDABLE]:
        if QueryKind.FOUND not in answers:
            return asking(QueryKind.FOUND, steps=[each.said for each in passages])
        pairs = answered(answers, QueryKind.FOUND, list[tuple[FoundCommand, CommandAnswer]])
        found = [(passages[each.step], answer, each.expects_refusal) for each, answer in pairs]
    else:
        lines = sorted({line for each in passages for line in each.lines})
        if QueryKind.COMMANDS not in answers:
            return asking(QueryKind.COMMANDS, lines=lines)
        replies = answered(answers, QueryKind.COMMANDS, list[CommandAnswer])
        said = dict(zip(lines, replies, strict=True))
        found = [
            (each, said[line], None)
            for each in passages
            for line in each.lines
            if not (each.may_be_outside and _is_foreign(said[line]))
        ]
    by_case: list[list[CheckedLine]] = [[] for _ in cases]
    for passage, answer, expects_refusal in found:
        may_fail = passage.may_fail or bool(expects_refusal)
        by_case[passage.case].append(CheckedLine(passage.at, answer, may_fail))
    return by_case


def _passages(number: int, case: DraftCase) -> list[_Passage]:
    before = StepText(text=case.precondition)
    return [
        _Passage(number, "/precondition", before, may_fail=False, may_be_outside=True),
        *(
            _Passage(
                number,
                f"/steps/{at}/text",
                StepText(text=step.text, expected=step.result),
                may_fail=step.expects_error,
                may_be_outside=step.outside_product,
            )
            for at, step in enumerate(case.steps)
        ),
    ]


def _is_foreign(answer: CommandAnswer) -> bool:
    """Whether no build of the product has this command."""
    return answer.reason in _NOT_IN_THE_CATALOG and not (answer.command or answer.builds)
