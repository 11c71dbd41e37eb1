"""The pack's own rules for a submission."""

from collections.abc import Iterator

from circle_hub_contracts import Checked, Problem, Submission, Violation, pointer
from circle_hub_plugins import ungrounded

from .results import Draft, Verification
from .vocabulary import DispositionValue, Verdict
from .wording import MESSAGES

_IDS_SHOWN = 20


def check_draft(submission: Submission) -> Checked:
    level = Draft.model_validate(submission.result).level.value.value
    return Checked(
        violations=tuple(_ungrounded_findings(submission)),
        values={"level": level},
        outcome={"level": level},
    )


def check_verification(submission: Submission) -> Checked:
    verification = Verification.model_validate(submission.result)
    verdict = verification.verdict.value
    return Checked(
        refusals=(*_unpaired(verification, submission), *_unearned_pass(verification, submission)),
        violations=tuple(_ungrounded_findings(submission)),
        values={"final": verdict},
        outcome={"verdict": verdict, "level": verification.level.value.value},
    )


def _ungrounded_findings(submission: Submission) -> Iterator[Violation]:
    for claim in submission.claims:
        about_product = isinstance(claim.value, dict) and claim.value.get("about_product")
        if about_product and (violation := ungrounded(claim)):
            yield violation


def _unpaired(verification: Verification, submission: Submission) -> Iterator[Problem]:
    """Report each finding or claimed fix of the draft that lacks exactly one disposition."""
    settled = set(submission.settled)
    drafted = dict.fromkeys(
        each.id
        for each in submission.handed_over
        if each.field in ("findings", "rechecks") and each.id not in settled
    )
    known = ", ".join(list(drafted)[:_IDS_SHOWN]) + (", …" if len(drafted) > _IDS_SHOWN else "")
    disposed = set()
    for index, disposition in enumerate(verification.dispositions):
        finding, at = disposition.finding, pointer("result", "dispositions", index, "finding")
        if finding not in drafted and finding not in settled:
            yield MESSAGES.problem("disposition_unknown", at, finding=finding[:80], known=known)
        elif finding in disposed:
            yield MESSAGES.problem("disposition_repeated", at, finding=finding)
        disposed.add(finding)
    for finding in drafted:
        if finding not in disposed:
            yield MESSAGES.problem("disposition_missing", "/result/dispositions", finding=finding)


def _unearned_pass(verification: Verification, submission: Submission) -> Iterator[Problem]:
    if verification.verdict is not Verdict.PASS:
        return
    # Refuting a finding from an earlier round does not count against this draft.
    own = (each for each in verification.dispositions if each.finding not in submission.settled)
    refuted = sum(each.value is DispositionValue.REFUTED for each in own)
    if refuted or verification.new_findings:
        yield MESSAGES.problem(
            "verdict_inconsistent",
            "/result/verdict",
            refuted=refuted,
            new=len(verification.new_findings),
        )
    probes = (claim for claim in submission.claims if claim.field == "checks" and not claim.carried)
    # A failed quotation has its own error, and may turn out to be in the target once corrected.
    if not any(each.in_target or not each.holds for claim in probes for each in claim.citations):
        yield MESSAGES.problem("pass_without_check", "/result/checks")
