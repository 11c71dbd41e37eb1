"""What each drafted case must meet. A fault sends that case alone to repair."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from circle_hub_contracts import (
    Claim,
    CommandStatus,
    Fact,
    Role,
    State,
    Violation,
)

from .behaviour import Behaviour
from .commands import CheckedLine
from .results import DraftCase
from .wording import MESSAGES

UNDECIDED = "case-drafting.command_unknown"


@dataclass(frozen=True, slots=True)
class Drafted:
    item: str
    case: DraftCase
    claim: Claim
    lines: list[CheckedLine]

    def violation(self, requirement: str, key: str, at: str = "", /, **values: object) -> Violation:
        problem = MESSAGES.problem(key, f"{self.claim.at}{at}", title=self.case.title, **values)
        return Violation(requirement=requirement, item=self.item, problem=problem)


def violations(
    drafted: Drafted, behaviour: Behaviour, earlier: Mapping[str, str]
) -> Iterator[Violation]:
    """`earlier` names, by digest, the indexed cases and those before this one."""
    case = drafted.case
    for line in drafted.lines:
        if (answer := line.answer).status is CommandStatus.INVALID and not line.may_fail:
            why = answer.message or answer.reason
            values = {"line": answer.text, "reason": why, "known": answer.alternatives}
            yield drafted.violation("commands", "command_invalid", line.at, **values)
    for cited in drafted.claim.citations:
        if not cited.in_target and not (cited.source and cited.source.role is Role.EXPECTED):
            yield drafted.violation("cases", "not_expected", cited.at)
        elif cited.in_target and behaviour.is_actual(cited.exact or cited.quote):
            yield drafted.violation("cases", "actual_behaviour", cited.at, quote=cited.quote[:200])
    if any(step.expects_error for step in case.steps) and case.type != "Negative":
        yield drafted.violation("shape", "error_not_negative", "/type")
    if case.digest in earlier:
        yield drafted.violation("novel", "duplicate", other=earlier[case.digest])


def command_facts(drafted: Drafted) -> Iterator[Fact]:
    for answer in (line.answer for line in drafted.lines):
        if answer.status is CommandStatus.UNKNOWN:
            yield Fact(
                code=UNDECIDED,
                requirement="commands",
                state=State.UNKNOWN,
                reason=answer.why_unknown.value,
                item=drafted.item,
                message=MESSAGES.text("command_unknown", line=answer.text, reason=answer.reason),
            )
