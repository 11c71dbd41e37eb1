"""What an admin's form sent, and how it comes back when it is refused."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..visit import Visit

State = Mapping[str, object]
"""The state that a form was rendered from. Editable values are keyed by field name."""

_SETTING = "setting."
_CREDENTIALS = (f"{_SETTING}password", f"{_SETTING}token")


def settings_of(visit: Visit) -> dict[str, str]:
    names = (name for name in visit.form if name.startswith(_SETTING))
    return {name.removeprefix(_SETTING): visit.sent(name) for name in names}


def as_fields(settings: Mapping[str, str]) -> dict[str, str]:
    return {_SETTING + name: value for name, value in settings.items()}


def ticked(visit: Visit, name: str) -> list[str]:
    return [each for each in visit.form.getlist(name) if isinstance(each, str)]


def seen_by(visit: Visit) -> State | None:
    try:
        seen = json.loads(visit.sent("seen"))
    except (ValueError, RecursionError):
        return None
    return seen if isinstance(seen, dict) else None


@dataclass(frozen=True, slots=True)
class FormValues:
    """A form's current values, with the admin's edits kept if the form was refused."""

    refused: Visit | None = None

    def __bool__(self) -> bool:
        return self.refused is not None

    def text(self, name: str, now: str = "", default: str = "") -> str:
        """`default` is what the field shows for an empty value."""
        if self.refused is None or name not in self.refused.form:
            return now
        typed, seen = self.refused.sent(name), seen_by(self.refused)
        if name in _CREDENTIALS and typed and not typed.startswith("${secret:"):
            return now  # It may be the password itself.
        return now if seen is not None and typed == seen.get(name, default) else typed

    def ticks(self, name: str, now: Sequence[str] = ()) -> list[str]:
        if self.refused is None:
            return [*now]
        typed, seen = ticked(self.refused, name), (seen_by(self.refused) or {}).get(name)
        if not isinstance(seen, list):
            return typed
        kept = (each for each in now if each in typed or each not in seen)
        return [*kept, *(each for each in typed if each not in seen)]
