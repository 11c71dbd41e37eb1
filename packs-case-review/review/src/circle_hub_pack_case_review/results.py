"""What a drafter and a verifier submit."""

from pydantic import Field

from circle_hub_plugins import (
    Absence,
    ClaimId,
    CommandClaim,
    FactId,
    Location,
    Model,
    Quotation,
    Statement,
    judges,
)

from .vocabulary import DispositionValue, FindingCode, FindingSeverity, Level, RecheckValue, Verdict


class Finding(Model):
    id: Statement
    code: FindingCode
    severity: FindingSeverity
    location: Location
    description: Statement
    about_product: bool = Field(description="Does it say how the product behaves?")
    evidence: list[Quotation | Absence] = Field(default=[])
    commands: list[CommandClaim] = Field(default=[])
    rests_on: list[FactId] = Field(default=[])


class Grade(Model):
    value: Level
    reason: Statement
    rests_on: list[FactId] = Field(default=[])


class Recheck(Model):
    finding: Statement
    value: RecheckValue
    reason: Statement
    evidence: list[Quotation | Absence] = Field(default=[])


class Draft(Model):
    findings: list[Finding] = judges("findings")
    rechecks: list[Recheck] = judges("findings", default=[])
    level: Grade = judges("level")


class Disposition(Model):
    finding: ClaimId
    value: DispositionValue
    reason: Statement
    evidence: list[Quotation | Absence] = Field(min_length=1)
    severity: FindingSeverity | None = None
    commands: list[CommandClaim] = Field(default=[])


class Probe(Model):
    description: Statement
    evidence: list[Quotation] = Field(default=[])


class Suggestion(Model):
    case: Statement
    why: Statement
    expected: Statement


class Verification(Model):
    dispositions: list[Disposition] = judges("verification", default=[])
    new_findings: list[Finding] = judges("verification", default=[])
    checks: list[Probe] = judges("verification", default=[])
    suggestions: list[Suggestion] = Field(default=[])
    level: Grade = judges("final")
    verdict: Verdict = judges("final")
