"""The findings and facts as tables, and as marks on the target. Their texts are plain."""

from circle_hub_contracts import (
    Annotation,
    Citation,
    Language,
    ReportTable,
    Severity,
    Standing,
    Text,
)

from ..vocabulary import CODE_LABELS, PackCode
from ..wording import MESSAGES
from .matrix import matrix_rows
from .review import Entry, Review, Status, place_of


def tables(review: Review, standing: Standing, language: Language) -> tuple[ReportTable, ...]:
    def table(name: str, rows: list[tuple[str, ...]]) -> ReportTable:
        return ReportTable(
            title=MESSAGES.say(language, f"table_{name}"),
            columns=tuple(MESSAGES.say(language, f"table_{name}_columns").split("|")),
            rows=tuple(rows),
        )

    findings: list[tuple[str, ...]] = [
        (
            entry.name,
            entry.finding.code,
            entry.finding.severity.label.to(language),
            entry.status.label.to(language),
            entry.case(language) or place_of(entry.finding.ref),
            next((each.quote for each in entry.citations if each.kind == "location"), ""),
            _description(entry, language),
            "\n".join(
                _evidence(each, language) for each in entry.citations if each.kind == "evidence"
            ),
            entry.reason,
            entry.finding.change.label.to(language),
            entry.finding.key,
        )
        for entry in review.entries
        if entry.finding.claim
    ]
    by_fact = {entry.finding.fact: entry for entry in review.entries}
    facts: list[tuple[str, ...]] = [
        (
            fact.id,
            fact.code,
            fact.state.label.to(language),
            (by_fact[fact.id].case(language) if fact.id in by_fact else "") or place_of(fact.ref),
            fact.message.to(language),
            by_fact[fact.id].finding.key if fact.id in by_fact else "",
        )
        for fact in standing.facts
        if fact.code != PackCode.REQUIREMENT_CASES
    ]
    always, matrix = (
        (table("findings", findings), table("facts", facts)),
        matrix_rows(standing.facts, language),
    )
    return (*always, table("matrix", matrix)) if matrix else always


def annotations(review: Review, language: Language) -> tuple[Annotation, ...]:
    """Annotate the open findings. A model's refuted or dismissed ones are shown as information."""
    shown = (
        e
        for e in review.entries
        if e.finding.is_open or (e.finding.by == "model" and e.status is not Status.FIXED)
    )
    return tuple(_annotation(entry, language) for entry in shown if entry.finding.ref)


def _annotation(entry: Entry, language: Language) -> Annotation:
    finding, text = entry.finding, _description(entry, language)
    if finding.word:
        text += "\n" + MESSAGES.say(
            language, "report_word", status=entry.status, reason=entry.reason
        )
    label = CODE_LABELS.get(finding.code, Text.plain(finding.code)).to(language)
    if finding.is_lead:
        label = MESSAGES.say(language, "annotation_lead", label=label)
    if finding.by == "model":
        label = MESSAGES.say(
            language, "annotation_label", id=entry.name, code=entry.code, status=entry.status
        )
    return Annotation(
        ref=finding.ref,
        label=label,
        severity=finding.severity if finding.is_open_fault else Severity.INFO,
        text=text,
        code=finding.code,
        finding=finding.key,
        claims=tuple(f"{claim.run}/{claim.id}" for claim in (finding.claim, finding.word) if claim),
    )


def _description(entry: Entry, language: Language) -> str:
    caveat = f" ({entry.caveat.label.to(language)})" if entry.caveat else ""
    return "\n".join(entry.texts(language)) + caveat


def _evidence(citation: Citation, language: Language) -> str:
    source = None if citation.in_target else citation.source
    named = (source.name, source.origin.label.to(language)) if source else ()
    where = ", ".join(filter(None, (*named, place_of(citation.ref))))
    return f"{'∅ ' * citation.absent}“{citation.quote}” ({where})"
