"""Running the checks on a submission, and storing it with its outcome."""

import json
from dataclasses import dataclass, replace

from circle_hub_contracts import Checked, Mode, RunState, Submission

from ..access import Caller, Offers, require_owner
from ..checks import CheckedResult, ReadProgress
from ..findings import RuledValue, Rulings, ruled_value, with_rechecks
from ..records import Kind, Provenance, Store, sha256
from ..wiring import wired
from .commentary import commentary_schema
from .driver import DriverFor
from .finding_lists import FindingLists
from .loading import Runs
from .next_revision import Attempt, PendingRevision, on_commentary, on_final, on_interim
from .pack_calls import PackCalls
from .run import Run
from .storage.revisions import OvertakenError, Revisions
from .stored import RunRevision
from .verifications import Verifications


@dataclass(frozen=True, slots=True)
class Submitted:
    run: Run
    decision: PendingRevision
    replayed: bool = False


@wired
class Submissions:
    store: Store
    offers: Offers
    rulings: Rulings
    runs: Runs
    revisions: Revisions
    verifications: Verifications
    finding_lists: FindingLists
    pack_calls: PackCalls
    driver_for: DriverFor

    def submit(self, run: Run, caller: Caller, attempt: Attempt) -> Submitted:
        """No lock is held while a pack works. A submission that loses the race is checked again."""
        require_owner(run.inputs.owner, caller)
        if attempt.mode is not Mode.CANCEL:
            self.offers.require_assigned(caller.user, run.inputs.pack.name, "/run")
        run, is_trial = self.runs.as_owner(run), attempt.mode is Mode.CHECK
        verbatim = json.dumps(attempt.result, ensure_ascii=False, separators=(",", ":")).encode()
        self.store.settings.limit.hold("submission", len(verbatim), "/result")
        by, submission = caller.provenance(run.id, attempt.author.session), None
        while True:
            progress = self.runs.progress(run)
            key = _replay_key(attempt, progress)
            if not is_trial and (earlier := self._revision_with(run, key)):
                return Submitted(
                    run, PendingRevision(earlier, self.runs.errors(run, earlier)), replayed=True
                )
            is_comment = _is_commentary(run, attempt)
            if run.state is not RunState.OPEN and not is_comment:
                raise run.closed_error("/run")
            if not is_trial:
                submission = submission or self._keep_verbatim(run, attempt, verbatim, by)
            decision = self._decide(run, attempt, progress)
            if is_trial or (is_comment and decision.errors):
                return Submitted(run, decision)
            decision = self.revisions.prepared(decision, submission=submission, replay_key=key)
            try:
                return Submitted(
                    run, PendingRevision(self._keep(run, decision, by), decision.errors)
                )
            except OvertakenError:
                run = self.runs.again(run)

    def _decide(self, run: Run, attempt: Attempt, progress: ReadProgress) -> PendingRevision:
        result, author = attempt.result, attempt.author
        if _is_commentary(run, attempt):
            checker = self.pack_calls.checker(run, commentary_schema())
            return on_commentary(run, attempt, checker.check(result, author))
        checker = self.pack_calls.checker(run)
        if attempt.mode in (Mode.FINAL, Mode.CHECK):
            decision = self._final(run, attempt, progress, checker.check(result, author))
        else:
            partial = (
                None if attempt.mode is Mode.CANCEL else checker.check(result, author, partial=True)
            )
            decision = on_interim(run, attempt, progress, partial)
        revision = decision.revision.changed(resume=progress.resume)
        if attempt.mode is Mode.CHECK:
            unchanged = ("state", "rounds_left", "outcome", "overall", "first_cause")
            revision = revision.changed(**{name: getattr(run.revision, name) for name in unchanged})
        elif revision.state is RunState.COMPLETED:
            revision = revision.changed(overall=self.verifications.overall(run, revision.outcome))
        return replace(decision, revision=revision)

    def _final(
        self, run: Run, attempt: Attempt, progress: ReadProgress, result: CheckedResult
    ) -> PendingRevision:
        rules = run.task.findings
        if rules and rules.rechecked_in:
            carried = self.finding_lists.carried(run.inputs).findings
            result = with_rechecks(result, rules.rechecked_in, carried)
        claims, checked = run.inherited.claims + result.claims, Checked()
        if result.fits_schema:
            submission = Submission(
                result=result.value,
                author=attempt.author,
                claims=claims,
                handed_over=run.handed_claims,
                settled=self.finding_lists.of(run).settled if rules and rules.judged_in else (),
            )
            checked = self.pack_calls.check(run, submission)
        valued = [(claim, value) for claim in claims if (value := ruled_value(run.task, claim))]
        approved = self._approved(run) if valued else set()
        unruled = [claim for claim, value in valued if value not in approved]
        return on_final(run, attempt, progress, result, checked, unruled)

    def _keep(self, run: Run, decision: PendingRevision, by: Provenance) -> RunRevision:
        with self.store.write() as connection:
            revision = self.revisions.append(connection, run, decision, by)
            if decision.accepted and revision.state is RunState.COMPLETED:
                driver = self.driver_for(run.inputs.task, run.task)
                driver.complete(connection, run, decision.accepted.claims, by)
        return revision

    def _keep_verbatim(self, run: Run, attempt: Attempt, verbatim: bytes, by: Provenance) -> str:
        body = {
            "run": run.id,
            "mode": attempt.mode.value,
            "model": attempt.author.model,
            "note": attempt.note,
            "result": self.store.objects.put(verbatim),
        }
        with self.store.write() as connection:
            return self.store.append(connection, Kind.SUBMISSION, body, by).digest

    def _revision_with(self, run: Run, key: str) -> RunRevision | None:
        """Find the revision to replay. There is none once a ruling it waited for has been given."""
        for revision, _ in reversed(self.runs.revisions(run)):
            if revision.replay_key == key:
                is_ruled = revision.unruled and not self._approved(run).isdisjoint(revision.unruled)
                return None if is_ruled else revision
        return None

    def _approved(self, run: Run) -> set[RuledValue]:
        return self.rulings.approved(self.pack_calls.pinned(run), run.inputs.task)


def _is_commentary(run: Run, attempt: Attempt) -> bool:
    is_computed = run.state is RunState.COMPLETED and not run.task.needs_model
    return is_computed and attempt.mode in (Mode.FINAL, Mode.CHECK)


def _replay_key(attempt: Attempt, progress: ReadProgress) -> str:
    author = attempt.author
    same = [attempt.mode, attempt.result, attempt.note, author.model, author.session]
    return sha256(json.dumps([*same, sorted(progress.unread)], sort_keys=True).encode())
