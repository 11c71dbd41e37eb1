"""Findings, which the Hub tracks from round to round: what code found or a model claimed."""

from typing import Literal

from .runs import Claim
from .shape import Shape
from .text import Term, Text
from .vocabulary import Severity


class FindingStatus(Term):
    OPEN = "open", "未解决", "open"
    FIXED = "fixed", "已修复", "fixed"
    REFUTED = "refuted", "已否定", "refuted"
    DISMISSED = "dismissed", "已忽略", "dismissed"


class FindingChange(Term):
    """How a finding has changed since the previous round."""

    NEW = "new", "新增", "new"
    UNCHANGED = "unchanged", "未变", "unchanged"
    FIXED = "fixed", "本轮修复", "fixed"
    REOPENED = "reopened", "重新打开", "reopened"


class FindingEventKind(Term):
    RAISED = "raised", "提出", "raised"
    RAISED_AGAIN = "raised_again", "再次提出", "raised again"
    VERIFIED = "verified", "已证实", "verified"
    PARTIALLY_CORRECT = "partially_correct", "部分正确", "partly correct"
    REFUTED = "refuted", "已否定", "refuted"
    SAID_FIXED = "said_fixed", "起草方认为已修复", "said to be fixed"
    SAID_OPEN = "said_open", "起草方认为仍存在", "said to be still open"
    FIX_REFUTED = "fix_refuted", "修复未获认可", "the fix was not accepted"
    FIXED = "fixed", "已修复", "fixed"
    CASE_DELETED = "case_deleted", "用例已删除", "its case was deleted"
    UNCHECKED = "unchecked", "不再检查", "no longer checked"
    CAME_BACK = "came_back", "再次出现", "came back"
    DISMISSED = "dismissed", "人工忽略", "dismissed"
    CONFIRMED = "confirmed", "人工确认", "confirmed"
    REOPENED = "reopened", "人工重新打开", "reopened"
    COMMENTED = "commented", "评论", "comment"


class FindingEvent(Shape):
    event: FindingEventKind
    run: str
    at: str
    user: str | None = None
    """The user who made the decision or the comment."""
    model: str | None = None
    text: str = ""


class CaseName(Shape):
    """The last known id, title and file of a finding's item."""

    autoid: str | None = None
    title: str | None = None
    file: str | None = None
    deleted: bool = False
    unread: bool = False
    """Whether its file is still in the folder, but could not be read in this round."""

    @property
    def is_away(self) -> bool:
        """Whether the case is not among this round's items."""
        return self.deleted or self.unread

    def __str__(self) -> str:
        return " ".join(filter(None, (self.autoid, self.title)))


class TrackedFinding(Shape):
    key: str
    """Identifies the finding across rounds. It is assigned when the finding is first raised."""
    code: str
    severity: Severity
    by: Literal["code", "model"]
    status: FindingStatus = FindingStatus.OPEN
    change: FindingChange = FindingChange.NEW
    item: str | None = None
    case: CaseName = CaseName.model_construct()
    ref: str | None = None
    text: Text
    history: tuple[FindingEvent, ...] = ()
    fact: str | None = None
    """The id of the fact that reports this finding in the current round."""
    claim: Claim | None = None
    """The model's own words and quotations."""
    word: Claim | None = None
    """The verifier's disposition."""
    verdict: Literal["verified", "partially_correct", "refuted", "new"] | None = None
    """None until a verifier has judged it; `new` for one that a verifier raised."""
    is_confirmed: bool = False
    """Whether a person has confirmed the finding."""
    is_suspected: bool = False
    """Whether code raised the finding as a lead rather than as a fault."""
    needs_recheck: bool = False
    """Whether its subject has changed and no drafter has rechecked it yet, or its rule failed."""
    fix: Claim | None = None
    """The drafter's recheck, if it says that the finding is fixed."""
    digest: str | None = None
    """The item's digest when the finding was last seen in it."""

    @property
    def is_open(self) -> bool:
        return self.status is FindingStatus.OPEN

    @property
    def is_lead(self) -> bool:
        """Whether the finding is still only suspected.

        A lead becomes a fault when a person confirms it, or when a model confirms it and no
        verifier refutes that.
        """
        is_claimed = self.claim is not None and self.verdict != "refuted"
        return self.is_suspected and not (self.is_confirmed or is_claimed)

    @property
    def is_open_fault(self) -> bool:
        return self.is_open and not self.is_lead

    @property
    def is_unchecked(self) -> bool:
        """Whether it ended only because its rule, catalog or requirements were taken away."""
        ends = (FindingEventKind.UNCHECKED, FindingEventKind.FIXED, FindingEventKind.CASE_DELETED)
        last = next((each.event for each in reversed(self.history) if each.event in ends), None)
        return self.status is FindingStatus.FIXED and last is FindingEventKind.UNCHECKED

    def after(self, event: FindingEvent, **changes: object) -> "TrackedFinding":
        return self.model_copy(update={"history": (*self.history, event), **changes})


class FindingRules(Shape):
    """Names the result fields that hold findings, so that the Hub can track them across rounds."""

    raised_in: str
    """A field whose claims have a `location`, `severity`, `description` and perhaps a `code`."""
    judged_in: str | None = None
    """A field whose claims have `finding`, `reason` and a `value` of `verified`,
    `partially_correct` (with an optional `severity`) or `refuted`."""
    rechecked_in: str | None = None
    """A field whose claims have `finding` (a key), `reason` and a `value` of `fixed` or `open`.

    Only a task with this field inherits the findings that models raised in earlier rounds.
    """
    gap_codes: tuple[str, ...] = ()
    """The codes that report something missing. Such a finding concerns the items near its place."""
    restating_codes: tuple[str, ...] = ()
    """A finding with one of these codes is merged with the fault of its item that it `rests_on`."""
