"""How a target was read, so that a person sees a wrong reading before its faults."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..shell import Shell
from .targets import CheckedPath

_MOST_ENTRIES = 4
_MOST_NAMES = 12
_WIDTH = 100
_IN_THE_HEADING = ("id", "ref", "title", "autoid", "file")


def show_reading(shell: Shell, checked: CheckedPath) -> None:
    body = checked.result.body
    projection = body["projection"]
    if checked.project_file:
        shell.say("check_project_file", path=checked.project_file)
    if skipped := projection.get("skipped"):
        shell.say("check_skipped", count=len(skipped), names=_some(skipped))
    if columns := projection["columns"]:
        by_field: dict[str | None, list[str]] = {}
        for header, field in columns.items():
            by_field.setdefault(field, []).append(_line(header))
        left_out = by_field.pop(None, None)
        shell.say("check_columns")
        for field, headers in by_field.items():
            shell.write(f"    {_some(headers)} → {field}")
        if left_out:
            shell.say("check_left_out", names=_some(left_out))
    if items := body["items"]:
        shell.say("check_first_items", count=len(items))
    for item in items:
        names = (_line(str(item[k])) for k in ("autoid", "title", "file") if item.get(k))
        shell.write(f"    {' · '.join(names) or item['id']}")
        for name, value in item.items():
            if name not in _IN_THE_HEADING:
                for line in _field(name, value):
                    shell.write(f"      {line}")


def _field(name: str, value: Any) -> Iterator[str]:
    """A list of objects has a line for each, such as a step with its results."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        yield _line(f"{name}: {_text(value)}")
        return
    yield f"{name}:"
    for number, entry in enumerate(value[:_MOST_ENTRIES], 1):
        parts = entry.values() if isinstance(entry, dict) else [entry]
        yield f"  {number}. " + " → ".join(_line(_text(each), _WIDTH // 2) for each in parts)
    if len(value) > _MOST_ENTRIES:
        yield f"  … +{len(value) - _MOST_ENTRIES}"


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}={_text(each)}" for name, each in value.items())
    return " | ".join(map(_text, value)) if isinstance(value, list) else str(value)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMES]) + ", …" * (len(names) > _MOST_NAMES)


def _line(text: str, width: int = _WIDTH) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
