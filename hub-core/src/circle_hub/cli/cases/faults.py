"""Showing what code found in a target, to a person or to a build server."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from circle_hub_contracts.operations import CheckedTarget, ExportChecks, FaultGroup
from circle_hub_plugins.local import printable

from ..shell import Shell
from .targets import CheckedPath


def show_faults(shell: Shell, result: CheckedTarget) -> None:
    """Print the faults by rule, then the leads and the dismissed ones."""
    for part in ("", "leads", "dismissed"):
        groups = [each for each in map(FaultGroup._make, result.groups) if each.part == part]
        if part and groups:
            shell.say(f"check_{part}")
        for group in groups:
            _show_group(shell, group)
        if not part and not result.has_a_fault:
            shell.say("check_clean")


def _show_group(shell: Shell, group: FaultGroup) -> None:
    """A fix that consecutive entries share is printed once."""
    listed = group.entries
    shell.say("check_facts", heading=group.heading, count=group.size)
    for (line, fix), (_, next_fix) in zip_longest(listed, listed[1:], fillvalue=("", "")):
        shell.write(f"    {' '.join(line.split())}")
        if fix and fix != next_fix:
            shell.write(f"      → {fix}")
    if group.size > len(listed):
        shell.say("check_more", count=group.size - len(listed))


def export_faults(shell: Shell, checked: Sequence[CheckedPath], kind: str, strict: bool) -> None:
    """Print one document for all targets. Unreadable ones are named on standard error too."""
    paths, unreadable = {}, {}
    for each in checked:
        # Code scanning wants a path within the repository.
        inside = each.path.is_absolute() and each.path.is_relative_to(Path.cwd())
        path = printable(str(each.path.relative_to(Path.cwd()) if inside else each.path))
        if each.run is None:
            shell.write(each.name, error=True)
            shell.errors(errors := each.result.body["errors"])
            unreadable[path] = " ".join(f"{e['message']} {e['fix']}" for e in errors)
        else:
            paths[each.run] = path
    asked = ExportChecks(paths=paths, unreadable=unreadable, format=kind, strict=strict)
    shell.echo(shell.ask(asked).encode())
