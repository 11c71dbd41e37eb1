"""The report of a proposal and its review."""

from collections.abc import Iterator
from dataclasses import asdict

from circle_hub_contracts import (
    Annotation,
    Claim,
    Items,
    Language,
    Report,
    ReportTable,
    Result,
    RunContext,
    RunState,
    Section,
    Severity,
    Standing,
)
from circle_hub_plugins import escaped, marked

from .positions import position_of
from .results import Advice, Disposition, Finding, PassedTest, Proposal, Verdict
from .wording import MESSAGES


def render(run: RunContext, items: Items, standing: Standing, language: Language) -> Report:
    is_review = run.task == "review"
    proposal, review = (
        (standing.earlier, standing.own) if is_review else (standing.own, standing.later)
    )
    if review and review.state is not RunState.COMPLETED:
        review = None  # An incomplete review may not be independent.
    findings = [
        (claim, Finding.model_validate(claim.value)) for claim in _claims(review, "findings")
    ]
    lines = {
        "verdict": _verdict(proposal, review, language),
        "findings": (
            f"**{escaped(each.id)}** ({each.severity.label.to(language)}) "
            f"{escaped(each.description)}"
            f"\n  {escaped(each.location.ref)}\n  > {marked(claim.citations[0])}"
            for claim, each in findings
        ),
        "proposal": _proposal(proposal, language),
        "authors": (
            MESSAGES.say(
                language, key, session=escaped(a.session or "?"), model=escaped(a.model or "?")
            )
            for key, result in (("author", proposal), ("reviewer", review))
            for a in (result.authors if result else ())
        ),
    }
    texts = {name: "\n".join(f"- {line}" for line in each) for name, each in lines.items()}
    title, *columns = MESSAGES.say(language, "findings_table").split("|")
    rows = tuple(
        (f.id, f.severity.value, f.location.ref, f.location.quote, f.description)
        for _, f in findings
    )
    return Report(
        title=MESSAGES.say(language, "report_title", name=run.target.title if run.target else ""),
        sections=tuple(
            Section(title=MESSAGES.say(language, f"section_{n}"), text=t)
            for n, t in texts.items()
            if t
        ),
        tables=(ReportTable(title=title, columns=tuple(columns), rows=rows),),
        annotations=tuple(
            Annotation(
                ref=each.location.ref,
                label=each.id,
                severity=Severity(each.severity.value),
                text=each.description,
                code=each.severity.value,
                claims=(f"{claim.run}/{claim.id}",),
                **asdict(position_of(claim, items)),
            )
            for claim, each in findings
        ),
    )


def _claims(result: Result | None, field: str) -> list[Claim]:
    return [claim for claim in result.claims if claim.field == field] if result else []


def _verdict(proposal: Result | None, review: Result | None, language: Language) -> Iterator[str]:
    if review and review.outcome:
        verdict = Verdict(str(review.outcome["verdict"]))
        yield MESSAGES.say(language, "verdict", value=verdict.value, meaning=verdict)
    else:
        yield MESSAGES.say(language, "not_reviewed")
    if proposal and proposal.outcome:
        yield MESSAGES.say(language, "attempt", number=proposal.outcome["attempt"])


def _proposal(result: Result | None, language: Language) -> Iterator[str]:
    if result:
        yield escaped(Proposal.model_validate(result.value).summary)
    for claim in _claims(result, "tests"):
        command = escaped(PassedTest.model_validate(claim.value).command)
        for citation in claim.citations:
            origin = citation.source.origin if citation.source else ""
            yield MESSAGES.say(
                language, "test", command=command, origin=origin, quote=marked(citation)
            )
    for advice in (Advice.model_validate(claim.value) for claim in _claims(result, "advice")):
        texts = {name: escaped(getattr(advice, name)) for name in ("model", "text", "reason")}
        yield MESSAGES.say(language, "advice", decision=advice.decision, **texts)
    for each in (
        Disposition.model_validate(claim.value) for claim in _claims(result, "dispositions")
    ):
        yield f"{escaped(each.finding)}: {each.value.label.to(language)}. {escaped(each.reason)}"
