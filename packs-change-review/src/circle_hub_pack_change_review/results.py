"""What an author and a reviewer submit."""

from pydantic import Field

from circle_hub_contracts import Term
from circle_hub_plugins import Location, Model, Quotation, Statement, judges


class Decision(Term):
    ACCEPTED = "accepted", "已采纳", "accepted"
    REJECTED = "rejected", "未采纳", "rejected"
    NEEDS_VERIFICATION = "needs_verification", "有待核实", "needs verification"


class Handling(Term):
    FIXED = "fixed", "已修复", "fixed"
    REJECTED = "rejected", "未采纳", "rejected"
    DEFERRED = "deferred", "留待以后", "deferred"


class Verdict(Term):
    APPROVED = "approved", "通过", "approved"
    CHANGES_REQUESTED = "changes_requested", "需要修改", "changes requested"
    BLOCKED = "blocked", "受阻，须由人决定", "blocked, for a person to decide"


class Gravity(Term):
    CRITICAL = "critical", "严重", "critical"
    MAJOR = "major", "主要", "major"
    MINOR = "minor", "次要", "minor"


class PackCode(Term):
    TEST_WITHOUT_LOG = "change-review.test_without_log", "测试缺少日志", "A test has no log"
    DISPOSITION_MISSING = (
        "change-review.disposition_missing",
        "发现未处置",
        "A finding is unanswered",
    )
    VERDICT_INCONSISTENT = (
        "change-review.verdict_inconsistent",
        "结论矛盾",
        "The verdict does not fit",
    )


class PassedTest(Model):
    command: Statement
    evidence: list[Quotation] | Quotation = Field(default=[], description="From a bound log.")


class Advice(Model):
    model: Statement
    session: Statement
    text: Statement
    decision: Decision
    reason: Statement


class Disposition(Model):
    finding: Statement = Field(description="The id of a finding of the review before.")
    value: Handling
    reason: Statement


class Proposal(Model):
    summary: Statement = judges("proposal")
    tests: list[PassedTest] = judges("proposal", default=[])
    advice: list[Advice] = judges("proposal", default=[])
    dispositions: list[Disposition] = judges("proposal", default=[])


class Finding(Model):
    id: Statement
    severity: Gravity
    location: Location
    description: Statement


class Review(Model):
    verdict: Verdict = judges("verdict")
    findings: list[Finding] = judges("findings", default=[])
