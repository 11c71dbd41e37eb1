"""What people type into a form's fields."""

import json
from contextlib import suppress

from circle_hub_contracts import JsonObject

from ..wording import MESSAGES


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
