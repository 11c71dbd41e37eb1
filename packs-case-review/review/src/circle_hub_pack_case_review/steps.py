"""Commands that are clearly in the cases' steps, where the product's pack can find them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from circle_hub_contracts import (
    CommandAnswer,
    CommandReason,
    Fact,
    FoundCommand,
    State,
    StepText,
)

from .cases import Case
from .commands import Checked, facts_of
from .facts import Target
from .vocabulary import PackCode
from .wording import MESSAGES

_NO_TROUBLE = re.compile(
    r"\b(?:no|without|not|never|0|zero)\b(?: \w+){0,3}? (?:errors?|fail\w*|reject\w*|refus\w*)\b"
    r"|n't (?:fail|be rejected)"
    r"|(?:不|无|没有|未)(?:会|应|出现|任何|提示|被)*(?:报错|错误|异常|失败|拒绝)"
)
# This list is generous: an extra word only hides a fault, but a missing one blames a good case.
_REFUSAL = re.compile(
    r"\b(?:errors?|fail\w*|refus\w+|reject\w*|den(?:y|ies|ied)|declined|invalid|illegal|negative"
    r"|unrecogni[sz]ed|unknown|unsupported|unauthori[sz]ed|forbidden|malformed|bad|wrong|incorrect"
    r"|can ?not|can't|unable|out of (?:range|bounds)"
    r"|too (?:large|small|long|short|many|big|high|low)"
    r"|(?:not|n't) (?:be )?(?:\w+ed|found|valid|set|exist|available|possible)|no such|non-?existent"
    r"|missing|must be|is required|usage|non-?zero|unchanged|ignored"
    r"|[45](?:xx|0[0-9]|1[0-5]|22|29)(?! \w+s\b))\b"
    r"|\bexit(?:s|ed)?\b[ a-z:=]{0,20}[1-9]|退出码[^0-9]{0,4}[1-9非]"
    r"|失败|拒绝|报错|错误|异常|非法|无效|无法|不能|不允许|不支持|不存在|不合法|不成功|不生效|不正确|不通过|未找到"
    r"|找不到|未知|缺少|缺失|必填|必须|超出|超过|越界|负向|反向|未授权|无权"
)
_SUCCESS = re.compile(
    r"\b(?:succe\w+|ok|(?:is|are) (?:accepted|created|saved|set|applied))\b"
    r"|\bexit\w*[ a-z:=]{0,20}0|成功"
)
_IN_A_MESSAGE = 5


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive steps of a case, ending with one that has a result."""

    case: Case
    said: StepText

    def expects_refusal(self, found: FoundCommand) -> bool:
        """Whether a refusal is expected, going by the pack, then the results, then the case."""
        if found.expects_refusal is not None:
            return found.expects_refusal
        case, results = self.case, self.said.expected.lower()
        if _speaks_of_refusal(results):
            return True
        prose = re.sub(r"`[^`]*`|\S*[/={\"]\S*", " ", self.said.text)
        return not (_SUCCESS.search(results) or _NO_TROUBLE.search(results)) and (
            case.negative
            or _speaks_of_refusal(
                "\n".join([prose, case.title, *case.expected, *case.tags]).lower()
            )
        )


def _speaks_of_refusal(text: str) -> bool:
    return _REFUSAL.search(_NO_TROUBLE.sub(" ", text)) is not None


def stretches_of(case: Case) -> list[Stretch]:
    """A result that follows several steps may be about any of them."""
    pairs: list[tuple[list[str], list[str]]] = []
    for step in case.steps:
        if not pairs or pairs[-1][1]:
            pairs.append(([], []))
        pairs[-1][0].append(step.text)
        pairs[-1][1].extend(step.expected)
    pairs = pairs or [([case.title], [])]
    if not pairs[-1][1] or len(pairs) == 1:
        pairs[-1][1].extend(case.expected)
    data = case.data if len(pairs) == 1 else ""
    return [
        Stretch(case, StepText(text="\n".join(texts), expected="\n".join(results), data=data))
        for texts, results in pairs
    ]


def step_facts(
    stretches: Sequence[Stretch],
    found: Sequence[tuple[FoundCommand, CommandAnswer]],
    target: Target,
) -> Iterator[Fact]:
    by_case: dict[str, tuple[Case, dict[tuple[str, bool], Checked]]] = {}
    for command, answer in found:
        stretch = stretches[command.step]
        if not _only_names_it(answer):
            checked = Checked(answer, stretch.expects_refusal(command))
            own = by_case.setdefault(stretch.case.key, (stretch.case, {}))[1]
            own[answer.text, checked.expects_refusal] = checked
    for case, own in by_case.values():
        yield from facts_of(case, own.values(), target)


def _only_names_it(answer: CommandAnswer) -> bool:
    """Whether the step only mentions the command, as in "Use `set timeout` to allow a minute"."""
    is_bare = bool(answer.command) and answer.text.lower().endswith(str(answer.command).lower())
    return is_bare and answer.reason is CommandReason.MISSING_ARGUMENT


def untouched_fact(commands: Sequence[str], touched: set[str | None]) -> Fact:
    left = [each for each in commands if each not in touched]
    first = ", ".join(left[:_IN_A_MESSAGE]) + (", …" if left[_IN_A_MESSAGE:] else "")
    key = "untouched" if left else "all_touched"
    return Fact(
        id=PackCode.UNTOUCHED.value,
        code=PackCode.UNTOUCHED.value,
        state=State.SATISFIED,
        message=MESSAGES.text(key, count=len(left), total=len(commands), first=first),
        data={"total": len(commands), "count": len(left), "commands": [*left]},
    )
