"""Reading a tool's arguments as models really send them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from circle_hub_contracts import Code, HubError, Limits

from ..checks import violations_of
from ..wording import MESSAGES

_DEEPEST = 64
_ADDED_BY_CLIENTS = ("wait_for_previous",)
"""Gemini CLI orders its calls by this argument, and sends it on."""


def encoded(arguments: object, limits: Limits) -> bytes:
    """The arguments as UTF-8 JSON; what has no such form is refused before any tool sees it."""
    level: list[object] = [arguments]
    for _ in range(min(limits.depth, _DEEPEST)):
        level = [
            inner
            for each in level
            if isinstance(each, dict | list)
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
    if level:
        raise MESSAGES.error("arguments_too_deep", depth=min(limits.depth, _DEEPEST))
    try:
        return json.dumps(arguments, ensure_ascii=False, allow_nan=False, sort_keys=True).encode()
    except ValueError:
        raise MESSAGES.error("arguments_not_json") from None


def checked(
    schema: Mapping[str, Any], arguments: Mapping[str, Any], limits: Limits
) -> dict[str, Any]:
    """Null stands for an argument left out, and a JSON string for the value that it spells."""
    fields = schema["properties"]
    read = {
        name: _as_type(value, fields.get(name, {}).get("type"))
        for name, value in arguments.items()
        if value is not None and name not in _ADDED_BY_CLIENTS
    }
    if any(value is not arguments[name] for name, value in read.items()):
        encoded(read, limits)
    if problems := violations_of(schema, read, Code.INVALID_ARGUMENT, ""):
        raise HubError(*problems)
    return read


def _as_type(value: Any, wanted: object) -> Any:
    if isinstance(value, str) and wanted in ("object", "array", "integer"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if wanted == "string" and type(value) is int:
        return str(value)
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if wanted == "array" and isinstance(value, list):
        return [
            {name: inner for name, inner in each.items() if inner is not None}
            if isinstance(each, dict)
            else each
            for each in value
        ]
    return value
