"""The findings and facts as tables, and as marks on the target. Their texts are plain."""

from circle_hub_contracts import (
    Annotation,
    Citation,
    Language,
    ReportTable,
    Severity,
    Standing,
    State,
)

from ..vocabulary import CODE_LABELS
from ..wording import MESSAGES
from .review import Entry, Review, Status


def tables(review: Review, standing: Standing, language: Language) -> tuple[ReportTable, ...]:
    def table(name: str, rows: list[tuple[str, ...]]) -> ReportTable:
        return ReportTable(
            title=MESSAGES.say(language, f"table_{name}"),
            columns=tuple(MESSAGES.say(language, f"table_{name}_columns").split("|")),
            rows=tuple(rows),
        )

    findings: list[tuple[str, ...]] = [
        (
            entry.claim.id,
            entry.finding.code.value,
            entry.finding.severity.label.to(language),
            entry.status.label.to(language),
            entry.ref,
            entry.finding.location.quote,
            _description(entry, language),
            "\n".join(_evidence(each, language) for each in entry.evidence),
            entry.reason,
        )
        for entry in review.entries
    ]
    facts: list[tuple[str, ...]] = [
        (
            fact.id,
            fact.code,
            fact.state.label.to(language),
            fact.ref or "",
            fact.message.to(language),
        )
        for fact in standing.facts
    ]
    return table("findings", findings), table("facts", facts)


def annotations(review: Review, standing: Standing, language: Language) -> tuple[Annotation, ...]:
    faults = (
        Annotation(
            ref=fact.ref,
            label=CODE_LABELS[fact.code].to(language) if fact.code in CODE_LABELS else fact.code,
            severity=fact.severity or Severity.MINOR,
            text=fact.message.to(language),
            code=fact.code,
        )
        for fact in standing.facts
        if fact.state is State.VIOLATED and fact.ref
    )
    return (*(_annotation(entry, language) for entry in review.entries), *faults)


def _annotation(entry: Entry, language: Language) -> Annotation:
    finding, text = entry.finding, _description(entry, language)
    if entry.word:
        text += "\n" + MESSAGES.say(
            language, "report_word", status=entry.status, reason=entry.reason
        )
    return Annotation(
        ref=entry.ref,
        label=MESSAGES.say(
            language, "annotation_label", id=entry.claim.id, code=finding.code, status=entry.status
        ),
        severity=Severity.INFO
        if entry.status is Status.REFUTED
        else Severity(finding.severity.value),
        text=text,
        code=finding.code.value,
        claims=tuple(f"{claim.run}/{claim.id}" for claim in (entry.claim, entry.word) if claim),
    )


def _description(entry: Entry, language: Language) -> str:
    caveat = f" ({entry.caveat.label.to(language)})" if entry.caveat else ""
    return entry.finding.description + caveat


def _evidence(citation: Citation, language: Language) -> str:
    source = None if citation.in_target else citation.source
    origin = f", {source.origin.label.to(language)}" if source else ""
    return f"“{citation.quote}” ({citation.ref}{origin})"
