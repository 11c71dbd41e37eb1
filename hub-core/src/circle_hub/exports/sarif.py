"""The annotations as SARIF 2.1.0, for code-scanning viewers."""

import json
import re
from importlib.metadata import version
from urllib.parse import quote

from circle_hub_contracts import JsonObject, RunState, Severity, Text

from .dossier import Dossier, Note

_LEVELS = {Severity.CRITICAL: "error", Severity.MAJOR: "warning"}
_LINK = re.compile(r"\[([^\[\]]*)\](?=\()")


def sarif(dossier: Dossier) -> bytes:
    standing = dossier.standing
    codes = dict.fromkeys(_rule(dossier, note) for note in dossier.notes)
    labels = {code: dossier.labels.get(code, Text.plain(code)) for code in codes}
    rules = [
        {"id": code, "shortDescription": _message(label.to(dossier.language))}
        for code, label in labels.items()
    ]
    run = {
        "tool": {
            "driver": {"name": "Circle Hub", "version": version("circle-hub"), "rules": rules}
        },
        "automationDetails": {"id": f"{dossier.task}/{standing.run}"},
        "invocations": [{"executionSuccessful": standing.state is RunState.COMPLETED}],
        "results": [_result(dossier, note) for note in dossier.notes],
        "properties": {
            "state": standing.state.value,
            "outcomes": {r.task: r.outcome for r in (standing.own, standing.later) if r},
        },
    }
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(log, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def _rule(dossier: Dossier, note: Note) -> str:
    return note.annotation.code or dossier.task


def _result(dossier: Dossier, note: Note) -> JsonObject:
    outline, annotation = dossier.chart.outline, note.annotation
    physical: JsonObject = {"artifactLocation": {"uri": quote(dossier.name, errors="replace")}}
    if dossier.document and dossier.document.prose and note.position:
        physical["region"] = {"startLine": note.position}
    path = [outline.texts[node] for node in (*outline.ancestors(note.node), note.node)]
    logical: JsonObject = {"name": path[-1], "fullyQualifiedName": " / ".join(path)}
    return {
        "ruleId": _rule(dossier, note),
        "kind": "fail" if note.is_fault else "informational",
        "level": _LEVELS.get(note.severity, "note") if note.is_fault else "none",
        "message": _message(f"{annotation.label}\n{dossier.in_full(note)}"),
        "locations": [{"physicalLocation": physical, "logicalLocations": [logical]}],
        "properties": {"ref": annotation.ref, "severity": note.severity.value},
    }


def _message(text: str) -> JsonObject:
    """In SARIF a single brace opens a placeholder, and `[a](b)` is a link."""
    return {"text": _LINK.sub(r"\\[\1\\]", text).replace("{", "{{").replace("}", "}}")}
