"""`start_run`, and the object that describes a run."""

from collections.abc import Sequence

from circle_hub_contracts import (
    Author,
    FindingStatus,
    JsonObject,
    Language,
    Mode,
    RunState,
    Scheme,
    TrackedFinding,
    short_ref,
)

from ..findings import finding_json
from ..runs import FindingLists, PackCalls, Run, RunRequest, Runs, Starter, Verifications
from ..wiring import wired
from ..wording import MESSAGES
from .advice import Advice
from .answers import Checkpoint, EvidenceGap, Locked, NextCall, RunAnswer, RunExtension, StartAnswer
from .arguments import StartRun
from .calls import Call
from .get_nodes import NodeReader
from .next_calls import Bookmark, NextCalls, cursor_in, has_claims, submit
from .paging import size_of
from .submit_result import Receipts
from .target_views import projection
from .views import View, blocks, sources

_MOST_SOURCES = 40
_LONGEST_CHECKPOINT = 5_000
_FOR_EARLIER_FINDINGS = 2_500
_AROUND_THE_PAGES = 300
"""Bytes for the names of the lists, their totals, and the cursors."""


@wired
class RunDescriptions:
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists
    pack_calls: PackCalls
    starter: Starter
    node_reader: NodeReader
    advice: Advice
    next_calls: NextCalls
    receipts: Receipts

    def start_run(self, call: Call, arguments: StartRun) -> StartAnswer:
        request = RunRequest.model_validate(
            arguments.model_dump(exclude={"session", "with_items"}, exclude_unset=True)
        )
        # An agent's token is tied to a run that has already been started.
        run = call.run = call.run or self.starter.start(call.caller, request)
        judge = Author(user=call.caller.user.name, session=call.session)
        answer = StartAnswer(**dict(self._state_of(run, call.language)))
        answer.next = self.advice.on_start(
            run, call.language, judge, arguments.with_items, may_restart=not call.caller.scope
        )
        if run.state is RunState.OPEN and run.inputs.findings:
            self._add_earlier_findings(run, answer, call.language)
        if len(answer.sources) > _MOST_SOURCES:
            answer.sources_total = len(answer.sources)
            del answer.sources[_MOST_SOURCES:]
        bookmark = self._add_first_pages(call, run, answer) if arguments.with_items else {}
        answer.next_call = self._next_call(run, call.session, bookmark)
        return answer

    def describe(self, run: Run, language: Language) -> RunAnswer:
        """The run's current state, for a person who is viewing it."""
        answer = self._state_of(run, language)
        answer.next = self.advice.on_start(run, language, Author())
        answer.next_call = self._next_call(run, None, {})
        return answer

    def _state_of(self, run: Run, language: Language) -> RunAnswer:
        inputs, lock = run.inputs, run.inputs.lock
        now = run.revision.changed(
            overall=self.verifications.overall(run), outcome=self.pack_calls.outcome(run)
        )
        root = lock and short_ref(Scheme.TREE, lock.root)
        return RunAnswer(
            run=run.id,
            task=inputs.task,
            pack_version=inputs.pack.version,
            extensions=_extensions(run, language) or None,
            state=run.state,
            title=inputs.title,
            lineage=inputs.lineage,
            target=inputs.target.source.ref if inputs.target else None,
            block=inputs.block.id if inputs.block else None,
            handed_over=inputs.handed_over and short_ref(Scheme.RECORD, inputs.handed_over),
            predecessor=inputs.predecessor or None,
            successor=run.row.successor if run.row else None,
            bed=inputs.bed,
            progress=self.node_reader.progress_of(run),
            locked=Locked(product=lock.product, build=lock.build, root=root) if lock else Locked(),
            projection=projection(run),
            item_count=len(run.items),
            reused=len(run.inherited.reused),
            not_reused=[
                {"reason": reason, "message": MESSAGES.say(language, f"not_reused_{reason}")}
                for reason in run.inherited.not_reused
            ]
            or None,
            last_outcome=run.inherited.last_outcome,
            blocks=blocks(run),
            sources=sources(run),
            evidence_gaps=[
                EvidenceGap(group=gap.group, reason=gap.reason.to(language)) for gap in inputs.gaps
            ],
            fact_count=len(run.facts),
            rounds_left=now.rounds_left,
            checkpoint=self._checkpoint(run),
            receipt=self.receipts.of_revision(run, now, language) if now.number else None,
        )

    def _add_earlier_findings(self, run: Run, answer: StartAnswer, language: Language) -> None:
        """Add as many earlier findings as fit. The view `findings` has them all."""
        found = [
            f
            for f in self.finding_lists.of(run).shown
            if f.by == "model" or f.status is FindingStatus.DISMISSED
        ]
        skipped = set(run.inherited.reused)
        due = [
            each for each in found if each.is_open and each.needs_recheck and not each.case.unread
        ]
        others = [
            f
            for f in found
            if f.item not in skipped
            and f.status is not FindingStatus.FIXED
            and not f.case.is_away
            and not (f.is_open and f.needs_recheck)
        ]
        answer.rechecks, answer.rechecks_total = _first_that_fit(due, language)
        answer.earlier, answer.earlier_total = _first_that_fit(
            others if len(skipped) < len(run.items) else [], language
        )
        if due:
            answer.next = f"{MESSAGES.say(language, 'next_rechecks', count=len(due))} {answer.next}"

    def _add_first_pages(self, call: Call, run: Run, answer: StartAnswer) -> Bookmark:
        """Fill the rest of the answer with items, facts and claims, and return their cursors."""
        room = call.answer_bytes - size_of(answer.as_json()) - _AROUND_THE_PAGES
        pages = self.node_reader.first_pages(call, run, room)
        items, facts, claims = pages[View.ITEMS], pages[View.FACTS], pages[View.CLAIMS]
        answer.items, answer.facts = items.nodes, facts.nodes
        answer.facts_total = facts.count if facts.next_cursor else None
        if has_claims(run):
            answer.claims = claims.nodes
            answer.claims_total = claims.count if claims.next_cursor else None
        # An empty view stays out of the bookmark, which keeps most cursors plain.
        bookmark = {v: page.next_cursor for v, page in pages.items() if page.count or page is items}
        answer.next_cursor = cursor_in(View.ITEMS, bookmark)
        return bookmark

    def _next_call(self, run: Run, session: str | None, bookmark: Bookmark) -> NextCall | None:
        if run.state is RunState.OPEN and self.advice.has_lost_its_pack(run):
            return submit(run, Mode.CANCEL)
        return self.next_calls.of_run(run, session, bookmark)

    def _checkpoint(self, run: Run) -> Checkpoint | None:
        digest = run.revision.checkpoint
        kept = self.runs.accepted(run, digest)
        if digest is None or kept is None:
            return None
        fits = size_of([kept.value, kept.note]) <= _LONGEST_CHECKPOINT
        return Checkpoint(
            ref=short_ref(Scheme.RECORD, digest),
            note=kept.note,
            claim_count=len(kept.claims),
            result=kept.value if fits else None,
            result_in_view=None if fits else View.CLAIMS.value,
        )


def _extensions(run: Run, language: Language) -> list[RunExtension]:
    return [
        RunExtension(
            name=each.name,
            version=each.version,
            failure=each.failure.to(language) if each.failure else None,
        )
        for each in run.inputs.extensions
    ]


def _first_that_fit(
    findings: Sequence[TrackedFinding], language: Language
) -> tuple[list[JsonObject] | None, int | None]:
    """A summary of each finding that fits, and the total if some are left out."""
    shown: list[JsonObject] = []
    for each in findings:
        whole = finding_json(each, language)
        brief = {
            name: whole[name]
            for name in ("key", "code", "severity", "status", "case", "ref", "text")
        }
        if reasons := [f"{e.user} {e.event}: {e.text}" for e in each.history if e.user]:
            brief["people"] = [*reasons]
        if size_of([*shown, brief]) > _FOR_EARLIER_FINDINGS:
            return shown, len(findings)
        shown.append(brief)
    return shown or None, None
