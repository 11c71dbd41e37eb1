"""The faults that make a request invalid, or leave it in doubt."""

from dataclasses import dataclass
from typing import Self

from circle_hub_contracts import CommandReason, CommandStatus, Text

from .wording import MESSAGES

_DOUBTS = (
    CommandReason.PLACEHOLDER,
    CommandReason.TYPE_NOT_UNDERSTOOD,
    CommandReason.CATALOG_INCOMPLETE,
)
_LONGEST_VALUE = 420


@dataclass(frozen=True, slots=True)
class Fault:
    reason: CommandReason
    subject: str
    """What is at fault, as its signature names it, such as `query limit` or `body.tags[].name`."""
    message: Text

    @classmethod
    def of(cls, reason: CommandReason, subject: str, key: str, /, **values: object) -> Self:
        shown = {
            name: value[:_LONGEST_VALUE] if isinstance(value, str) else value
            for name, value in {"subject": subject, **values}.items()
        }
        return cls(reason, subject, MESSAGES.text(key, **shown))

    @property
    def status(self) -> CommandStatus:
        return CommandStatus.UNKNOWN if self.reason in _DOUBTS else CommandStatus.INVALID

    @property
    def argument(self) -> str | None:
        """The argument's name as the request's author would know it."""
        if self.subject.startswith("->"):
            return "status"
        is_field = self.subject.startswith("body")
        name = self.subject.removeprefix("body.") if is_field else self.subject.partition(" ")[2]
        return name[:_LONGEST_VALUE] or None


def first_refuting(faults: list[Fault]) -> Fault | None:
    return next((each for each in faults if each.status is CommandStatus.INVALID), None)
