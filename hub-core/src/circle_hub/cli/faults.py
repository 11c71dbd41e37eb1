"""What code found in a target: for a person, and for a build server."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from circle_hub_contracts import Severity, State

from .shell import Shell

if TYPE_CHECKING:
    from ..history import FileCheck

_LISTED = 20


def show_faults(shell: Shell, result: "FileCheck") -> None:
    """The faults by their rule, the gravest first. Leads, and what is dismissed, come apart."""
    body: Any = result.body
    facts = {fact["id"]: fact for fact in body["facts"]}
    parts: dict[str, dict[str, list[tuple[str, str]]]] = {"": {}, "leads": {}, "dismissed": {}}
    for finding, shown in zip(result.findings, body["findings"], strict=True):
        if fact := facts.pop(finding.fact, None):
            part = "dismissed" if not finding.is_open else "leads" if finding.is_lead else ""
            heading = f"{finding.code}, {Severity(finding.severity).label.to(shell.language)}"
            named = filter(None, (shown["location"], finding.case.autoid, fact["message"]))
            line = f"{': '.join(named)} [{fact['id']}, {finding.key}]"
            fix = shown["fix"] if finding.is_open else None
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
        if not part and not result.found_a_fault:
            shell.say("check_clean")


def _show_entries(shell: Shell, entries: Sequence[tuple[str, str]]) -> None:
    """Neighbours that have the same fix share it."""
    listed = entries[:_LISTED]
    for (line, fix), (_, next_fix) in zip_longest(listed, listed[1:], fillvalue=("", "")):
        shell.write(f"    {' '.join(line.split())}")
        if fix and fix != next_fix:
            shell.write(f"      → {fix}")
    if len(entries) > _LISTED:
        shell.say("check_more", count=len(entries) - _LISTED)


def export_faults(
    shell: Shell, results: Sequence[tuple[Path, "FileCheck"]], kind: str, strict: bool
) -> None:
    """One document for all the targets. One that can't be read is told on standard error."""
    from ..reports import ReportFormat, joined_export  # Late, so that a worker starts sooner.

    dossiers = []
    for path, result in results:
        if result.run is None:
            shell.write(str(path), error=True)
            shell.errors(result.body["errors"])
            continue
        dossier = shell.hub.dossiers.dossier_of(result.run, shell.language)
        # Code scanning wants a path within the repository.
        inside = path.is_absolute() and path.is_relative_to(Path.cwd())
        place = path.relative_to(Path.cwd()) if inside else path
        dossiers.append((dossier.with_leads_as_faults() if strict else dossier, place.as_posix()))
    if dossiers:
        typer.echo(joined_export(dossiers, ReportFormat(kind)))
