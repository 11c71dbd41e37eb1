"""What went wrong and what to do about it."""

from typing import Self

from .codes import Code
from .shape import Shape
from .text import Text


class Problem(Shape):
    code: str
    message: Text
    fix: Text
    at: str | None = None
    """A JSON Pointer into the caller's arguments."""

    def placed(self, at: str | None) -> Self:
        return self.model_copy(update={"at": at})


class HubError(Exception):
    """The Hub's only error type. Each entry point shows its problems in the caller's language."""

    def __new__(cls, *problems: Problem, reason: str | None = None) -> "HubError":
        # Like `OSError`, the constructor picks a subclass from the error's code.
        is_outage = any(each.code == Code.STORAGE_FAILED for each in problems)
        return super().__new__(RecoverableError if cls is HubError and not is_outage else cls)

    def __init__(self, *problems: Problem, reason: str | None = None) -> None:
        super().__init__("; ".join(f"{each.code}: {each.message.en}" for each in problems))
        self.problems = problems
        self.reason = reason
        """The real cause, for the admin's log, when the caller must not be told it."""

    @property
    def code(self) -> str:
        return self.problems[0].code

    def placed(self, at: str) -> "HubError":
        """The same error, with `at` on each problem that names no place yet."""
        placed = (each if each.at else each.placed(at) for each in self.problems)
        return HubError(*placed, reason=self.reason)


class RecoverableError(HubError):
    """Every `HubError` except a failure of the Hub's own storage.

    Catch this to turn an error into a result, such as a gap or a refusal. A storage outage must
    never be recorded as a result.
    """


def pointer(*parts: str | int) -> str:
    """A JSON Pointer (RFC 6901) from its parts."""
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)
