"""`catalog@1`: whether what a claim says of a command agrees with the catalog's answer."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from circle_hub_contracts import (
    Assertion,
    Claim,
    CommandAnswer,
    CommandCheck,
    CommandReason,
    CommandStatus,
    Requirement,
    State,
    Violation,
)

from ..wording import MESSAGES

if TYPE_CHECKING:
    from ..references import Citable


def state_of(assertion: Assertion, answer: CommandAnswer) -> State:
    about_command = assertion in (Assertion.EXISTS, Assertion.ABSENT)
    truth = _exists(answer) if about_command else _is_valid(answer)
    if truth is None:
        return State.UNKNOWN
    claimed = assertion in (Assertion.EXISTS, Assertion.VALID)
    return State.SATISFIED if claimed == truth else State.VIOLATED


def found_in_item(
    checks: Sequence[CommandCheck], citable: "Citable", item: str | None
) -> tuple[CommandCheck, ...]:
    """Mark each check with whether its command appears in the item."""
    texts = citable.texts_of(item) if checks and item else []
    return tuple(
        check.model_copy(update={"in_item": any(map(check.stands_in, texts))}) for check in checks
    )


def refutations(requirement: Requirement, claims: Sequence[Claim]) -> Iterator[Violation]:
    for claim in claims:
        for check in claim.commands:
            if check.state is State.VIOLATED:
                answer = check.answer
                problem = MESSAGES.problem(
                    "command_present" if check.claim is Assertion.ABSENT else "command_refuted",
                    claim.at and claim.at + check.at,
                    text=answer.text[:300],
                    command=answer.command,
                    claim=check.claim,
                    status=answer.status,
                    reason=MESSAGES.text("in_brackets", text=answer.message or answer.reason)
                    if answer.reason
                    else "",
                    known=answer.alternatives,
                )
                yield Violation(requirement=requirement.id, item=claim.item, problem=problem)


def _exists(answer: CommandAnswer) -> bool | None:
    if answer.reason is CommandReason.NO_SUCH_COMMAND:
        return False
    # A word that fits no argument may have been meant as part of a longer name.
    in_doubt = (CommandReason.ABBREVIATION, CommandReason.BAD_VALUE, CommandReason.EXTRA_ARGUMENT)
    return True if answer.command is not None and answer.reason not in in_doubt else None


def _is_valid(answer: CommandAnswer) -> bool | None:
    return None if answer.status is CommandStatus.UNKNOWN else answer.status is CommandStatus.VALID
