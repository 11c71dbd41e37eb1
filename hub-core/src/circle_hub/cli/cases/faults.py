"""Showing what code found in a target, to a person or to a build server."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import typer

from circle_hub_contracts import Severity, State
from circle_hub_contracts.operations import CheckedTarget, ExportChecks
from circle_hub_plugins.local import printable

from ..shell import Shell
from .targets import CheckedPath

_LISTED = 20


def show_faults(shell: Shell, result: CheckedTarget) -> None:
    """Print the faults by rule, the most severe first, then the leads and dismissed ones."""
    body = result.body
    facts = {fact["id"]: fact for fact in body["facts"]}
    parts: dict[str, dict[str, list[tuple[str, str]]]] = {"": {}, "leads": {}, "dismissed": {}}
    for finding in body["findings"]:
        if fact := facts.pop(finding.get("fact"), None):
            is_open = finding["status"] == "open"
            part = "dismissed" if not is_open else "leads" if finding.get("lead") else ""
            heading = f"{finding['code']}, {Severity(finding['severity']).label.to(shell.language)}"
            named = filter(None, (finding["location"], finding["case"]["autoid"], fact["message"]))
            line = f"{': '.join(named)} [{fact['id']}, {finding['key']}]"
            fix = finding["fix"] if is_open else None
            parts[part].setdefault(heading, []).append((line, fix or ""))
    for fact in facts.values():
        if fact["state"] == State.UNKNOWN:
            heading = f"{fact['code']}, {State.UNKNOWN.label.to(shell.language)}"
            parts[""].setdefault(heading, []).append((f"{fact['message']} [{fact['id']}]", ""))
    for part, groups in parts.items():
        if part and groups:
            shell.say(f"check_{part}")
        for heading, entries in groups.items():
            shell.say("check_facts", heading=heading, count=len(entries))
            _show_entries(shell, entries)
        if not part and not result.has_a_fault:
            shell.say("check_clean")


def _show_entries(shell: Shell, entries: Sequence[tuple[str, str]]) -> None:
    """Print the entries. A fix that consecutive entries share is printed once."""
    listed = entries[:_LISTED]
    for (line, fix), (_, next_fix) in zip_longest(listed, listed[1:], fillvalue=("", "")):
        shell.write(f"    {' '.join(line.split())}")
        if fix and fix != next_fix:
            shell.write(f"      → {fix}")
    if len(entries) > _LISTED:
        shell.say("check_more", count=len(entries) - _LISTED)


def export_faults(shell: Shell, checked: Sequence[CheckedPath], kind: str, strict: bool) -> None:
    """Print one document for all targets. Unreadable ones are reported on standard error."""
    paths = {}
    for each in checked:
        if each.run is None:
            shell.write(each.name, error=True)
            shell.errors(each.result.body["errors"])
            continue
        # Code scanning wants a path within the repository.
        inside = each.path.is_absolute() and each.path.is_relative_to(Path.cwd())
        paths[each.run] = printable(str(each.path.relative_to(Path.cwd()) if inside else each.path))
    if paths:
        typer.echo(shell.ask(ExportChecks(paths=paths, format=kind, strict=strict)).encode())
