"""The annotations as SARIF 2.1.0, for code-scanning viewers."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

from circle_hub_contracts import FindingChange, JsonObject, RunState, Severity, Text

from ..findings import count_findings
from ..wording import MESSAGES
from .dossier import Dossier, Note

_LEVELS = {Severity.CRITICAL: "error", Severity.MAJOR: "warning"}
_BASELINE = {
    FindingChange.NEW: "new",
    FindingChange.REOPENED: "new",
    FindingChange.UNCHANGED: "unchanged",
    FindingChange.FIXED: "absent",
}
_LINK = re.compile(r"\[([^\[\]]*)\](?=\()")


def sarif(dossier: Dossier) -> bytes:
    standing = dossier.standing
    codes = dict.fromkeys(_rule(dossier, note) for note in dossier.notes)
    labels = {code: dossier.labels.get(code, Text.plain(code)) for code in codes}
    rules = [_described(dossier, code, label) for code, label in labels.items()]
    # A later upload replaces an earlier one of the same category, which is all up to the last "/".
    category = "/".join(filter(None, (dossier.task, dossier.name, _block_of(dossier))))
    seen = Counter[str]()
    run = {
        "tool": {
            "driver": {"name": "Circle Hub", "version": version("circle-hub"), "rules": rules}
        },
        "automationDetails": {"id": f"{category}/{standing.run}"},
        "invocations": [{"executionSuccessful": standing.state is RunState.COMPLETED}],
        "results": [_result(dossier, note, seen) for note in dossier.notes],
        "properties": {
            "state": standing.state.value,
            **({"extensions": dossier.extensions} if dossier.extensions else {}),
            "reading": dossier.reading,
            "findings": count_findings(standing.findings),
            "outcomes": {r.task: r.outcome for r in (standing.own, standing.later) if r},
        },
    }
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(log, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def joined_sarif(files: Sequence[bytes]) -> bytes:
    logs = [json.loads(each) for each in files]
    log = logs[0] | {"runs": [run for each in logs for run in each["runs"]]}
    return json.dumps(log, indent=1).encode()


def _rule(dossier: Dossier, note: Note) -> str:
    return note.annotation.code or dossier.task


def _described(dossier: Dossier, code: str, label: Text) -> JsonObject:
    def said(key: str) -> JsonObject:
        return _message(MESSAGES.say(dossier.language, key, label=label, task=dossier.task))

    return {
        "id": code,
        "shortDescription": _message(label.to(dossier.language)),
        "fullDescription": said("sarif_rule"),
        "help": said("sarif_help"),
    }


def _block_of(dossier: Dossier) -> str:
    """The range of items, for a run that has only some of the target's."""
    own = dossier.partitions
    return f"{min(own) + 1}-{max(own) + 1}" if 0 < len(own) < len(dossier.items) else ""


def _result(dossier: Dossier, note: Note, seen: Counter[str]) -> JsonObject:
    outline, annotation = dossier.chart.outline, note.annotation
    file, line = dossier.file_and_line(note)
    file = f"{dossier.folder}{file}" if dossier.is_folder and file else file or dossier.name
    physical: JsonObject = {
        "artifactLocation": {"uri": quote(file, errors="replace")},
        "region": {"startLine": line or 1},
    }
    path = [outline.texts[node] for node in (*outline.ancestors(note.node), note.node)]
    logical: JsonObject = {"name": path[-1], "fullyQualifiedName": " / ".join(path)}
    # No line number or run is in it, so that a viewer knows the finding again after an edit.
    identity = json.dumps([_rule(dossier, note), file, path[1:]])
    fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:16]
    seen[fingerprint] += 1
    finding, marks = note.finding, {"primaryLocationLineHash": f"{fingerprint}:{seen[fingerprint]}"}
    tracked: JsonObject = {"partialFingerprints": {**marks}}
    is_lead = finding and finding.is_open and finding.is_lead
    if finding:
        tracked = {
            "fingerprints": {"circleHubKey/v1": finding.key},
            # Code scanning reads only the first, and a CI job may start a new Hub each time.
            "partialFingerprints": {**marks, "circleHubKey/v1": finding.key},
            "baselineState": _BASELINE[finding.change],
        }
    return {
        "ruleId": _rule(dossier, note),
        "kind": "fail" if note.is_fault else "review" if is_lead else "informational",
        "level": _LEVELS.get(note.severity, "note") if note.is_fault else "none",
        "message": _message(f"{annotation.label}\n{dossier.in_full(note)}"),
        "locations": [{"physicalLocation": physical, "logicalLocations": [logical]}],
        **tracked,
        "properties": {"ref": annotation.ref, "severity": note.severity.value},
    }


def _message(text: str) -> JsonObject:
    """In SARIF a single brace opens a placeholder, and `[a](b)` is a link."""
    return {"text": _LINK.sub(r"\\[\1\\]", text).replace("{", "{{").replace("}", "}}")}
