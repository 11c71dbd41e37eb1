"""What people type into a form's fields."""

import json
from contextlib import suppress

from circle_hub_contracts import JsonObject

from ..wording import MESSAGES
from .visit import Visit

_SETTING = "setting."


def pairs(text: str) -> dict[str, str]:
    """One `KEY=VALUE` on each line."""
    found = {}
    for line in filter(str.strip, text.splitlines()):
        key, sign, value = line.partition("=")
        if not sign or not key.strip():
            raise MESSAGES.error("pair_wrong", text=line[:200])
        found[key.strip()] = value.strip()
    return found


def json_pairs(text: str) -> JsonObject:
    """As `--set` reads them: a value that is JSON is taken as such."""
    values: JsonObject = {}
    for key, value in pairs(text).items():
        values[key] = value
        with suppress(ValueError, RecursionError):
            values[key] = json.loads(value)
    return values


def settings_of(visit: Visit) -> dict[str, str]:
    names = (name for name in visit.form if name.startswith(_SETTING))
    return {name.removeprefix(_SETTING): visit.sent(name) for name in names}


def typed_settings(visit: Visit) -> dict[str, str]:
    """A refused form comes back filled in, but never with what may be a password in clear."""
    return {name: value for name, value in settings_of(visit).items() if name != "password"}
