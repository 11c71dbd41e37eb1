"""The formats of a report, and which of them a target allows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZipFile

from circle_hub_contracts import Annotation, Document, Severity, Term
from circle_hub_plugins import escaped

from ..wording import MESSAGES
from .controls import for_json, for_reading
from .junit import joined_junit, junit
from .maps import kityminder, xmind
from .page import offline_page
from .report_data import Note, ReportData
from .sarif import joined_sarif, sarif
from .target_map import chart_of


class ReportFormat(Term):
    MARKDOWN = "md", "Markdown", "Markdown"
    HTML = "html", "网页（可离线打开）", "Web page (works offline)"
    XLSX = "xlsx", "Excel 工作簿", "Excel workbook"
    KITYMINDER = "km", "KityMinder 脑图", "KityMinder map"
    XMIND = "xmind", "XMind 脑图", "XMind map"
    SARIF = "sarif", "SARIF", "SARIF"
    JUNIT = "junit", "JUnit XML", "JUnit XML"

    @property
    def is_text(self) -> bool:
        return self not in (ReportFormat.XLSX, ReportFormat.XMIND)


@dataclass(frozen=True, slots=True)
class Export:
    format: ReportFormat
    name: str
    media_type: str
    data: bytes


def _markdown(report_data: ReportData) -> bytes:
    report = report_data.report
    sections = (f"## {each.title}\n\n{each.text.strip()}\n" for each in report.sections)
    return "\n".join((f"# {escaped(report.title)}\n", *sections)).encode(errors="replace")


def _workbook(report_data: ReportData) -> bytes:
    from .workbook import workbook  # Its library takes a while to import.

    return workbook(report_data)


_SPREADSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_WRITERS = {
    ReportFormat.MARKDOWN: (_markdown, "md", "text/markdown"),
    ReportFormat.HTML: (offline_page, "html", "text/html"),
    ReportFormat.XLSX: (_workbook, "xlsx", _SPREADSHEET),
    ReportFormat.KITYMINDER: (kityminder, "km", "application/vnd.kityminder+json"),
    ReportFormat.XMIND: (xmind, "xmind", "application/vnd.xmind.workbook"),
    ReportFormat.SARIF: (sarif, "sarif", "application/sarif+json"),
    ReportFormat.JUNIT: (junit, "xml", "application/xml"),
}
_WITHOUT_CONTROLS = {
    ReportFormat.MARKDOWN: for_reading,
    ReportFormat.HTML: for_reading,
    ReportFormat.KITYMINDER: for_json,
    ReportFormat.SARIF: for_json,
}
_MAPS = (ReportFormat.KITYMINDER, ReportFormat.XMIND)


def formats_for(report_data: ReportData) -> list[ReportFormat]:
    is_outline = bool(
        report_data.report.outline or (report_data.document and report_data.document.outline)
    )
    return [each for each in ReportFormat if is_outline or each not in _MAPS]


def export(report_data: ReportData, name: str, path: str | None = None) -> Export:
    """Write a report in a format. `path` is the target's path in its repository."""
    if path:
        place = PurePosixPath(path).as_posix()
        report_data = replace(report_data, name=place, folder="" if place == "." else f"{place}/")
    wanted, possible = name.strip().lower(), formats_for(report_data)
    if wanted not in possible:
        key = "export_needs_outline" if wanted in _MAPS else "format_unknown"
        raise MESSAGES.error(key, format=name[:40], known=", ".join(possible))
    kind = ReportFormat(wanted)
    write, suffix, media_type = _WRITERS[kind]
    if kind in _MAPS:
        report_data = _naming_extensions(_as_made(report_data))
    stem = PurePosixPath(report_data.name).stem[:80] or "folder"
    data = write(report_data)
    if kind is ReportFormat.XLSX and _has_macros(data):  # Excel refuses it under another suffix.
        suffix, media_type = "xlsm", "application/vnd.ms-excel.sheet.macroEnabled.12"
    if harmless := _WITHOUT_CONTROLS.get(kind):
        data = harmless(data.decode()).encode()
    return Export(kind, f"{stem}-report.{suffix}", media_type, data)


def _has_macros(workbook: bytes) -> bool:
    return b"sheet.macroEnabled.main" in ZipFile(BytesIO(workbook)).read("[Content_Types].xml")


def joined_export(
    reports: Sequence[tuple[ReportData, str]], unreadable: Mapping[str, str], kind: ReportFormat
) -> bytes:
    """Several targets, each with its path, as one SARIF log or one JUnit file."""
    files = [export(report_data, kind, path).data for report_data, path in reports]
    return (joined_sarif if kind is ReportFormat.SARIF else joined_junit)(files, unreadable)


def _as_made(report_data: ReportData) -> ReportData:
    """If the run produced a map of its own, use that instead of the target."""
    if report_data.report.outline is None:
        return report_data
    document = Document(media_type="", outline=report_data.report.outline)
    chart = chart_of(report_data.name, document, report_data.items)
    return replace(report_data, document=document, chart=chart, notes=())


def _naming_extensions(report_data: ReportData) -> ReportData:
    """A map has no place for prose, so each extension is a remark on its root."""
    remarks = (
        Note(Annotation(ref="", label=each, severity=Severity.INFO, text=each), None, 0, (), None)
        for each in report_data.extensions
    )
    return replace(report_data, notes=(*report_data.notes, *remarks))
