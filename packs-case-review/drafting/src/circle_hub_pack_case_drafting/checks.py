"""What each drafted case must meet. A fault sends that case alone to repair."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from circle_hub_contracts import (
    Claim,
    CommandAnswer,
    CommandStatus,
    Fact,
    Role,
    State,
    Violation,
)

from .results import DraftCase
from .wording import MESSAGES

UNDECIDED = "case-drafting.command_unknown"


@dataclass(frozen=True, slots=True)
class Drafted:
    item: str
    case: DraftCase
    claim: Claim

    def violation(self, requirement: str, key: str, at: str = "", /, **values: object) -> Violation:
        problem = MESSAGES.problem(key, f"{self.claim.at}{at}", title=self.case.title, **values)
        return Violation(requirement=requirement, item=self.item, problem=problem)


def violations(
    drafted: Drafted, said: Mapping[str, CommandAnswer], earlier: Mapping[str, str]
) -> Iterator[Violation]:
    """`earlier` names, by digest, the indexed cases and those before this one."""
    case = drafted.case
    for number, step in enumerate(case.steps):
        for answer in (said[line] for line in step.commands):
            if answer.status is CommandStatus.INVALID and not step.expects_error:
                values = {
                    "line": answer.text,
                    "reason": answer.reason,
                    "known": answer.alternatives,
                }
                yield drafted.violation(
                    "commands", "command_invalid", f"/steps/{number}/text", **values
                )
    for cited in drafted.claim.citations:
        if not cited.in_target and not (cited.source and cited.source.role is Role.EXPECTED):
            yield drafted.violation("cases", "not_expected", cited.at)
    if any(step.expects_error for step in case.steps) and case.type != "Negative":
        yield drafted.violation("shape", "error_not_negative", "/type")
    if case.digest in earlier:
        yield drafted.violation("novel", "duplicate", other=earlier[case.digest])


def command_facts(drafted: Drafted, said: Mapping[str, CommandAnswer]) -> Iterator[Fact]:
    for answer in (said[line] for step in drafted.case.steps for line in step.commands):
        if answer.status is CommandStatus.UNKNOWN:
            yield Fact(
                code=UNDECIDED,
                requirement="commands",
                state=State.UNKNOWN,
                reason=answer.why_unknown.value,
                item=drafted.item,
                message=MESSAGES.text("command_unknown", line=answer.text, reason=answer.reason),
            )
