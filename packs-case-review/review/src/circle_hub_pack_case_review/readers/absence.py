"""Telling a file that holds no cases from one whose cases can't be read."""

from circle_hub_contracts import HubError

from ..wording import MESSAGES

HOLDS_NO_CASES = "holds no cases"
"""An error's reason: the file has no cases. In a folder, such a file is skipped."""
UNFIT_SETTING = "unfit setting"
"""An error's reason: a setting doesn't fit the file. In a folder, it is meant for others."""


def no_cases(key: str, /, **values: object) -> HubError:
    return HubError(MESSAGES.problem(key, None, **values), reason=HOLDS_NO_CASES)


def unfit(key: str, /, **values: object) -> HubError:
    return HubError(MESSAGES.problem(key, None, **values), reason=UNFIT_SETTING)
