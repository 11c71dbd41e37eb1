"""The evidence for a claim about the product. Hints and the subject itself are not enough."""

from circle_hub_contracts import Claim, Role, State, Term, Violation

from .wording import MESSAGES


class Grounding(Term):
    EXPECTED = "expected", "有预期依据", "grounded in an expected source"
    CATALOG = "catalog", "经命令目录确认", "confirmed by the catalog"
    UNCONFIRMED = "unconfirmed", "未经确认：命令目录未能确认", "unconfirmed by the catalog"
    HINTS = "hints", "仅依据线索", "rests on hints"
    NONE = "none", "没有外部证据", "no outside evidence"


def grounding_of(claim: Claim) -> Grounding:
    """The strongest kind of evidence that the claim has."""
    roles = {
        Role.SUBJECT if each.in_target else each.source.role
        for each in claim.citations
        if each.kind == "evidence" and each.holds and each.source is not None
    }
    if Role.EXPECTED in roles:
        return Grounding.EXPECTED
    if any(e.state is State.SATISFIED and not claim.is_unrelated(e) for e in claim.commands):
        return Grounding.CATALOG
    if claim.commands:
        return Grounding.UNCONFIRMED
    return Grounding.HINTS if Role.HINT in roles else Grounding.NONE


def ungrounded(claim: Claim) -> Violation | None:
    """A violation if a claim about the product cites neither an expected source nor a command."""
    if grounding_of(claim) not in (Grounding.HINTS, Grounding.NONE):
        return None
    problem = MESSAGES.problem("hint_only_evidence", claim.at, claim=claim.id)
    return Violation(requirement=claim.requirement, item=claim.item, problem=problem)
