"""A draft and its verification, side by side, with the Hub's list of findings."""

from dataclasses import dataclass

from circle_hub_contracts import (
    Citation,
    Claim,
    FindingChange,
    FindingStatus,
    Language,
    Result,
    RunContext,
    RunState,
    Standing,
    Term,
    Text,
    TrackedFinding,
)
from circle_hub_plugins import Grounding, grounding_of

from ..results import Grade, Suggestion
from ..vocabulary import FindingCode, Verdict
from ..wording import MESSAGES


class Status(Term):
    """The status of a finding, in the order of the report."""

    VERIFIED = "verified", "已证实", "verified"
    PARTIALLY_CORRECT = "partially_correct", "部分正确", "partly correct"
    NEW = "new", "复核新增", "new in the verification"
    CONFIRMED = "confirmed", "人工确认", "confirmed by a person"
    UNVERIFIED = "unverified", "未经复核", "not verified"
    FIXED = "fixed", "已修复", "fixed"
    UNCHECKED = "unchecked", "不再检查", "no longer checked"
    DISMISSED = "dismissed", "已忽略", "dismissed"
    REFUTED = "refuted", "已否定", "refuted"


@dataclass(frozen=True, slots=True)
class Entry:
    finding: TrackedFinding

    @property
    def status(self) -> Status:
        finding = self.finding
        if not finding.is_open:
            return Status.UNCHECKED if finding.is_unchecked else Status(finding.status.value)
        if finding.verdict and finding.verdict != "refuted":
            return Status(finding.verdict)
        return Status.CONFIRMED if finding.is_confirmed else Status.UNVERIFIED

    @property
    def name(self) -> str:
        """The id that a model gave it, or else its key."""
        return self.finding.claim.id if self.finding.claim else self.finding.key

    @property
    def code(self) -> Text:
        code = self.finding.code
        return FindingCode(code).label if code in tuple(FindingCode) else Text.plain(code)

    def texts(self, language: Language) -> list[str]:
        """The finding's text. If a model restated what code found, both texts."""
        finding, claim = self.finding, self.finding.claim
        restated = claim.value if claim and finding.by == "code" else None
        more = [str(restated["description"])] if isinstance(restated, dict) else []
        return [finding.text.to(language), *more]

    @property
    def reason(self) -> str:
        """The verifier's reason."""
        word = self.finding.word
        return str(word.value.get("reason", "")) if word and isinstance(word.value, dict) else ""

    @property
    def citations(self) -> tuple[Citation, ...]:
        return self.finding.claim.citations if self.finding.claim else ()

    @property
    def caveat(self) -> Grounding | None:
        grounding = self.finding.claim and grounding_of(self.finding.claim)
        return grounding if grounding in (Grounding.UNCONFIRMED, Grounding.HINTS) else None

    def case(self, language: Language) -> str:
        """The case's id, title and file. Empty if the finding is about no case."""
        case = self.finding.case
        # A case with no id needs its place, to tell it from others with the same title.
        place = "" if case.autoid or case.deleted or not case.title else place_of(self.finding.ref)
        where = case.file or place
        name = f"{case} ({where})" if where else str(case)
        return MESSAGES.say(language, "report_deleted", name=name) if case.deleted else name

    def marks(self, language: Language) -> list[str]:
        """Notes on the finding that are shown beside its status."""
        finding = self.finding
        said = {
            "reopened": finding.change is FindingChange.REOPENED,
            "not_rechecked": finding.is_open and finding.needs_recheck,
            "fix_unverified": finding.is_open and finding.fix is not None,
            "carried": finding.is_open and finding.change is FindingChange.UNCHANGED,
        }
        return [MESSAGES.say(language, f"report_{name}") for name, holds in said.items() if holds]


@dataclass(frozen=True, slots=True)
class Review:
    draft: Result | None
    verification: Result | None
    """Set only once it is completed, since an incomplete one may not be independent."""
    entries: list[Entry]
    """The findings, most severe first, without those that were fixed before this round."""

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


def place_of(ref: str | None) -> str:
    """The place within its document, such as `lines=3-4`."""
    return (ref or "").partition("#")[2]


def review_of(run: RunContext, standing: Standing) -> Review:
    entries = [
        Entry(each)
        for each in standing.findings
        if each.status is not FindingStatus.FIXED or each.change is not FindingChange.UNCHANGED
    ]
    if run.task == "check":
        return Review(None, None, entries)
    draft, verification = (
        (standing.earlier, standing.own) if run.task == "verify" else (standing.own, standing.later)
    )
    if verification and (
        verification.state is not RunState.COMPLETED or verification.task != "case-review.verify"
    ):
        verification = None
    return Review(draft, verification, entries)
