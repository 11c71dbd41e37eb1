"""One report for a target that was reviewed in blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from circle_hub_contracts import ReportTable, Section, TrackedFinding

from ..findings import summary_of
from ..wording import MESSAGES
from .report_data import ReportData


def distinct_findings(lists: Iterable[Iterable[TrackedFinding]]) -> list[TrackedFinding]:
    """Merge the blocks' findings. Of a repeated key, keep the one with the longest history."""
    found: dict[str, TrackedFinding] = {}
    for each in (finding for findings in lists for finding in findings):
        if each.key not in found or len(each.history) > len(found[each.key].history):
            found[each.key] = each
    return [*found.values()]


def joined(blocks: Sequence[tuple[str, ReportData]]) -> ReportData:
    """Join the blocks' reports. Each block is given as its title and its report data."""
    last, parts = blocks[-1][1], [report_data for _, report_data in blocks]
    findings = distinct_findings(each.standing.findings for each in parts)
    opening = Section(
        title=last.report.sections[0].title, text=f"**{summary_of(findings, last.language)}**"
    )
    sections = (
        section.model_copy(
            update={
                "title": MESSAGES.say(
                    last.language, "block_title", block=block, title=section.title
                )
            }
        )
        for block, report_data in blocks
        for section in report_data.report.sections
    )
    tables: dict[str, ReportTable] = {}
    for table in (table for each in parts for table in each.report.tables):
        before = tables[table.title].rows if table.title in tables else ()
        rows = {str(row): row for row in (*before, *table.rows)}
        tables[table.title] = table.model_copy(update={"rows": tuple(rows.values())})
    notes = {
        note.finding.key if note.finding else note.annotation: note
        for each in parts
        for note in each.notes
    }
    partitions = {at: placed for each in parts for at, placed in each.partitions.items()}
    return replace(
        last,
        standing=last.standing.model_copy(
            update={"findings": tuple(findings), "item_count": len(partitions)}
        ),
        report=last.report.model_copy(
            update={"sections": (opening, *sections), "tables": tuple(tables.values())}
        ),
        partitions=partitions,
        notes=tuple(sorted(notes.values(), key=lambda note: note.rank)),
    )
