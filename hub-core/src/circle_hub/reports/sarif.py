"""The annotations as SARIF 2.1.0, for code-scanning viewers."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from urllib.parse import quote

from circle_hub_contracts import FindingChange, JsonObject, RunState, Severity, Text

from ..findings import count_findings
from ..wording import MESSAGES
from .report_data import Note, ReportData

_LEVELS = {Severity.CRITICAL: "error", Severity.MAJOR: "warning"}
_BASELINE = {
    FindingChange.NEW: "new",
    FindingChange.REOPENED: "new",
    FindingChange.UNCHANGED: "unchanged",
    FindingChange.FIXED: "absent",
}
_LINK = re.compile(r"\[([^\[\]]*)\](?=\()")


def sarif(report_data: ReportData) -> bytes:
    standing = report_data.standing
    codes = dict.fromkeys(_rule(report_data, note) for note in report_data.notes)
    labels = {code: report_data.labels.get(code, Text.plain(code)) for code in codes}
    rules = [_described(report_data, code, label) for code, label in labels.items()]
    # A later upload replaces an earlier one of the same category, which is all up to the last "/".
    category = "/".join(filter(None, (report_data.task, report_data.name, _block_of(report_data))))
    seen, failures = Counter[str](), report_data.failed_extensions.values()
    run = {
        "tool": _tool(rules),
        "automationDetails": {"id": f"{category}/{standing.run}"},
        "invocations": [_invocation(failures, is_complete=standing.state is RunState.COMPLETED)],
        "results": [_result(report_data, note, seen) for note in report_data.notes],
        "properties": {
            "state": standing.state.value,
            **({"extensions": report_data.extensions} if report_data.extensions else {}),
            "reading": report_data.reading,
            "findings": count_findings(standing.findings),
            "outcomes": {r.task: r.outcome for r in (standing.own, standing.later) if r},
        },
    }
    return _log([run])


def joined_sarif(files: Sequence[bytes], unreadable: Mapping[str, str]) -> bytes:
    # With no `results` and another category, such a run closes none of the target's alerts.
    failed = (
        {
            "tool": _tool([]),
            "automationDetails": {"id": f"unreadable/{path}/"},
            "invocations": [_invocation([cause])],
        }
        for path, cause in unreadable.items()
    )
    return _log([*(run for each in files for run in json.loads(each)["runs"]), *failed])


def _log(runs: Sequence[object]) -> bytes:
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": runs,
    }
    return json.dumps(log, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def _tool(rules: list[JsonObject]) -> JsonObject:
    return {"driver": {"name": "Circle Hub", "version": version("circle-hub"), "rules": [*rules]}}


def _invocation(failures: Collection[str], *, is_complete: bool = True) -> JsonObject:
    told: JsonObject = {
        "toolExecutionNotifications": [
            {"level": "error", "message": _message(each)} for each in failures
        ]
    }
    return {"executionSuccessful": is_complete and not failures, **(told if failures else {})}


def _rule(report_data: ReportData, note: Note) -> str:
    return note.annotation.code or report_data.task


def _described(report_data: ReportData, code: str, label: Text) -> JsonObject:
    def said(key: str) -> JsonObject:
        return _message(MESSAGES.say(report_data.language, key, label=label, task=report_data.task))

    return {
        "id": code,
        "shortDescription": _message(label.to(report_data.language)),
        "fullDescription": said("sarif_rule"),
        "help": said("sarif_help"),
    }


def _block_of(report_data: ReportData) -> str:
    """The range of items, for a run that has only some of the target's."""
    own = report_data.partitions
    return f"{min(own) + 1}-{max(own) + 1}" if 0 < len(own) < len(report_data.items) else ""


def _result(report_data: ReportData, note: Note, seen: Counter[str]) -> JsonObject:
    outline, annotation = report_data.chart.outline, note.annotation
    file, line = report_data.file_and_line(note)
    file = (
        f"{report_data.folder}{file}"
        if report_data.is_folder and file
        else file or report_data.name
    )
    physical: JsonObject = {
        "artifactLocation": {"uri": quote(file, errors="replace")},
        "region": {"startLine": line or 1},
    }
    path = [outline.texts[node] for node in (*outline.ancestors(note.node), note.node)]
    logical: JsonObject = {"name": path[-1], "fullyQualifiedName": " / ".join(path)}
    # It has no line number or run id, so that a viewer recognizes the finding after an edit.
    identity = json.dumps([_rule(report_data, note), file, path[1:]])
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
        "ruleId": _rule(report_data, note),
        "kind": "fail" if note.is_fault else "review" if is_lead else "informational",
        "level": _LEVELS.get(note.severity, "note") if note.is_fault else "none",
        "message": _message(f"{annotation.label}\n{report_data.in_full(note)}"),
        "locations": [{"physicalLocation": physical, "logicalLocations": [logical]}],
        **tracked,
        "properties": {"ref": annotation.ref, "severity": note.severity.value},
    }


def _message(text: str) -> JsonObject:
    """In SARIF a single brace opens a placeholder, and `[a](b)` is a link."""
    return {"text": _LINK.sub(r"\\[\1\\]", text).replace("{", "{{").replace("}", "}}")}
