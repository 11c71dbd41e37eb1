"""Collecting every error of a request, so that one retry is enough."""

from collections.abc import Iterator
from contextlib import contextmanager

from circle_hub_contracts import HubError, RecoverableError


class ErrorList:
    def __init__(self) -> None:
        self._errors: list[HubError] = []

    def __bool__(self) -> bool:
        return bool(self._errors)

    @contextmanager
    def catching(self, at: str) -> Iterator[None]:
        """Collect the block's error and continue. `at` is its location if it has none."""
        try:
            yield
        except RecoverableError as error:
            self._errors.append(error.placed(at))

    def combined(self) -> HubError:
        reasons = "; ".join(each.reason for each in self._errors if each.reason)
        problems = (problem for each in self._errors for problem in each.problems)
        return HubError(*problems, reason=reasons or None)
