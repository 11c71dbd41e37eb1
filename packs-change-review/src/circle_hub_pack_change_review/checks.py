"""The rules of a proposal and of a review."""

from collections.abc import Iterator, Sequence

from circle_hub_contracts import Author, Checked, JsonObject, Problem, Result, Submission

from .results import Gravity, Proposal, Review, Verdict
from .wording import MESSAGES

PROPOSE, REVIEW, LOGS = "change-review.propose", "change-review.review", "log"
ATTEMPTS = 2


def check_proposal(submission: Submission, lineage: Sequence[Result]) -> Checked:
    proposal = Proposal.model_validate(submission.result)
    earlier = [result for result in lineage if result.task == PROPOSE]
    advisers = (Author(session=each.session.strip(), model=each.model) for each in proposal.advice)
    outcome: JsonObject = {"attempt": len(earlier) + 1}
    return Checked(
        refusals=(*_tests_without_logs(submission), *_unanswered(proposal, lineage)),
        # The authors and advisers of earlier attempts count as authors of this one.
        authors=(*advisers, *(author for result in earlier for author in result.authors)),
        values={"proposal": proposal.summary},
        outcome=outcome | ({"verdict": Verdict.BLOCKED.value} if _is_blocked(lineage) else {}),
    )


def check_review(submission: Submission, lineage: Sequence[Result]) -> Checked:
    review = Review.model_validate(submission.result)
    grave = [each.id for each in review.findings if each.severity is not Gravity.MINOR]
    refusals = []
    if review.verdict is Verdict.APPROVED and grave:
        refusals.append(
            MESSAGES.problem("approved_with_faults", "/result/verdict", ids=", ".join(grave))
        )
    if review.verdict is Verdict.CHANGES_REQUESTED and not review.findings:
        refusals.append(MESSAGES.problem("changes_without_faults", "/result/verdict"))
    blocked = _is_blocked(lineage, review.verdict)
    verdict = Verdict.BLOCKED if blocked else review.verdict
    return Checked(refusals=tuple(refusals), outcome={"verdict": verdict.value})


def _is_blocked(lineage: Sequence[Result], *more: Verdict) -> bool:
    """Whether a reviewer blocked it, or two different attempts were sent back."""
    given = (Review.model_validate(r.value).verdict if r.task == REVIEW else None for r in lineage)
    attempt, failed = 0, set()
    for verdict in (*given, *more):
        attempt += verdict is None
        if verdict is Verdict.BLOCKED:
            return True
        if verdict is Verdict.CHANGES_REQUESTED:
            failed.add(attempt)
    return len(failed) >= ATTEMPTS


def _tests_without_logs(submission: Submission) -> Iterator[Problem]:
    for claim in submission.claims:
        from_logs = (
            c for c in claim.citations if not c.holds or (c.source and c.source.group == LOGS)
        )
        if claim.field == "tests" and not any(from_logs):
            yield MESSAGES.problem("test_without_log", claim.at)


def _unanswered(proposal: Proposal, lineage: Sequence[Result]) -> Iterator[Problem]:
    reviews = [Review.model_validate(result.value) for result in lineage if result.task == REVIEW]
    is_sent_back = reviews and reviews[-1].verdict is not Verdict.APPROVED
    findings = {each.id: each for each in reviews[-1].findings} if is_sent_back else {}
    answered = [each.finding for each in proposal.dispositions]
    for name, finding in findings.items():
        if answered.count(name) != 1:
            said = finding.description[:200]
            yield MESSAGES.problem(
                "disposition_missing", "/result/dispositions", id=name, said=said
            )
    for at, name in enumerate(answered):
        if name not in findings:
            yield MESSAGES.problem("disposition_stray", f"/result/dispositions/{at}", id=name[:80])
