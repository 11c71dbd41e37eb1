"""`KEY=VALUE`, as people type it on a command line or into a form."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from shlex import quote

from circle_hub_contracts import JsonObject

from .wording import MESSAGES


def texts_of(typed: Iterable[str], complaint: str = "assignment_wrong") -> dict[str, str]:
    """Split each `KEY=VALUE`. `complaint` is the id of the message for a malformed one."""
    found = {}
    for each in typed:
        key, sign, text = each.partition("=")
        if not sign or not key.strip():
            raise MESSAGES.error(complaint, text=each[:200])
        found[key.strip()] = text
    return found


def values_of(texts: Mapping[str, str]) -> JsonObject:
    """Decode each text that is valid JSON, and keep the others as they are."""
    values: JsonObject = {**texts}
    for key, text in texts.items():
        with suppress(ValueError, RecursionError):
            values[key] = json.loads(text)
    return values


def setting_texts(texts: Mapping[str, str]) -> dict[str, str]:
    """For a product, whose settings are texts: `10.60` stays as typed, and `null` is empty."""

    def text(typed: str, value: object) -> str:
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return ", ".join(value)
        return "" if value is None else value if isinstance(value, str) else typed

    return {key: text(texts[key], value).strip() for key, value in values_of(texts).items()}


def as_flags(settings: JsonObject) -> str:
    """As `--set` flags that can be pasted into a shell."""

    def typed(value: object) -> str:
        is_word = (
            isinstance(value, str)
            and value.isidentifier()
            and value not in ("true", "false", "null")
        )
        return (
            str(value) if is_word else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        )

    return " ".join(f"--set {quote(f'{k}={typed(v)}')}" for k, v in settings.items())
