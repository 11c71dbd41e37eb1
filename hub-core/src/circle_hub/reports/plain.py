"""The fallback report, for a pack that has no layout or is gone: the records in tables."""

import json
from collections.abc import Sequence

from circle_hub_contracts import (
    Annotation,
    Claim,
    Language,
    Report,
    ReportTable,
    Section,
    Severity,
    Standing,
    State,
)
from circle_hub_plugins import escaped

from ..wording import MESSAGES


def plain_report(title: str, standing: Standing, language: Language) -> Report:
    def table(name: str, rows: Sequence[tuple[str, ...]]) -> ReportTable:
        heading, *columns = MESSAGES.say(language, f"table_{name}").split("|")
        return ReportTable(title=heading, columns=tuple(columns), rows=tuple(rows))

    results = [each for each in (standing.earlier, standing.own, standing.later) if each]
    claims = [claim for result in results for claim in result.claims]
    tables = [
        table(
            "outcome",
            [(r.run, r.task, r.state.label.to(language), _json(r.outcome)) for r in results],
        ),
        table(
            "claims", [(c.id, c.item or "", c.author.model or "", _json(c.value)) for c in claims]
        ),
        table(
            "facts",
            [(f.code, f.state.label.to(language), f.message.to(language)) for f in standing.facts],
        ),
        table("gaps", [(gap.group, gap.reason.to(language)) for gap in standing.gaps]),
    ]
    faults = [fact for fact in standing.facts if fact.state is State.VIOLATED]
    return Report(
        title=title,
        sections=tuple(Section(title=t.title, text=_markdown(t)) for t in tables if t.rows),
        tables=tuple(each for each in tables if each.rows),
        annotations=(
            *(_annotation(claim, claim.location.ref) for claim in claims if claim.location),
            *(
                Annotation(
                    ref=fact.ref,
                    label=fact.id,
                    severity=Severity.INFO,
                    text=fact.message.to(language),
                    code=fact.code,
                )
                for fact in faults
                if fact.ref
            ),
        ),
    )


def _annotation(claim: Claim, ref: str) -> Annotation:
    return Annotation(
        ref=ref,
        label=claim.id,
        severity=Severity.MINOR,
        text=_json(claim.value),
        code=claim.requirement,
        claims=(f"{claim.run}/{claim.id}",),
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _markdown(table: ReportTable) -> str:
    head, *rows = [
        "| " + " | ".join(map(escaped, row)) + " |" for row in (table.columns, *table.rows)
    ]
    return "\n".join([head, "|" + "---|" * len(table.columns), *rows])
