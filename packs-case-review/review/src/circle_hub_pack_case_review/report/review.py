"""A draft and its verification, side by side."""

from dataclasses import dataclass

from circle_hub_contracts import Citation, Claim, Result, RunContext, RunState, Standing, Term
from circle_hub_plugins import Grounding, grounding_of

from ..results import Disposition, Finding, Grade, Suggestion
from ..vocabulary import DispositionValue, FindingSeverity, Verdict


class Status(Term):
    """Where a finding stands, in the order of the report."""

    VERIFIED = "verified", "已证实", "verified"
    PARTIALLY_CORRECT = "partially_correct", "部分正确", "partly correct"
    NEW = "new", "复核新增", "new in the verification"
    UNVERIFIED = "unverified", "未经复核", "not verified"
    REFUTED = "refuted", "已否定", "refuted"


@dataclass(frozen=True, slots=True)
class Entry:
    claim: Claim
    finding: Finding
    status: Status
    word: Claim | None = None
    """The verifier's disposition."""

    @property
    def ref(self) -> str:
        return self.claim.location.ref if self.claim.location else self.finding.location.ref

    @property
    def reason(self) -> str:
        return Disposition.model_validate(self.word.value).reason if self.word else ""

    @property
    def evidence(self) -> list[Citation]:
        return [each for each in self.claim.citations if each.kind == "evidence"]

    @property
    def caveat(self) -> Grounding | None:
        grounding = grounding_of(self.claim)
        return grounding if grounding in (Grounding.UNCONFIRMED, Grounding.HINTS) else None


@dataclass(frozen=True, slots=True)
class Review:
    draft: Result | None
    verification: Result | None
    """Only a completed one: any other may not be independent."""
    entries: list[Entry]
    """The gravest first."""

    @property
    def verdict(self) -> Verdict | None:
        return Verdict(str(self.verification.value["verdict"])) if self.verification else None

    @property
    def suggestions(self) -> list[Suggestion]:
        listed = self.verification.value.get("suggestions") if self.verification else None
        return (
            [Suggestion.model_validate(each) for each in listed] if isinstance(listed, list) else []
        )


def grade_of(result: Result) -> Grade:
    return Grade.model_validate(result.value["level"])


def claims_in(result: Result | None, field: str) -> list[Claim]:
    return [claim for claim in result.claims if claim.field == field] if result else []


def review_of(run: RunContext, standing: Standing) -> Review:
    if run.task == "check":
        return Review(None, None, [])
    draft, verification = (
        (standing.earlier, standing.own) if run.task == "verify" else (standing.own, standing.later)
    )
    if verification and (
        verification.state is not RunState.COMPLETED or verification.task != "case-review.verify"
    ):
        verification = None
    words: dict[str, tuple[DispositionValue, Claim]] = {}
    for claim in claims_in(verification, "dispositions"):
        disposition = Disposition.model_validate(claim.value)
        words[disposition.finding] = disposition.value, claim
    entries = []
    for claim in claims_in(draft, "findings"):
        value, word = words.get(claim.id, (Status.UNVERIFIED, None))
        entries.append(Entry(claim, Finding.model_validate(claim.value), Status(value.value), word))
    for claim in claims_in(verification, "new_findings"):
        entries.append(Entry(claim, Finding.model_validate(claim.value), Status.NEW))
    entries.sort(key=lambda entry: list(FindingSeverity).index(entry.finding.severity))
    return Review(draft, verification, entries)
