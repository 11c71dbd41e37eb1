"""The CI gate on cases: their current version is verified, and no severe finding is open."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from circle_hub_contracts import (
    Fact,
    FindingStatus,
    JsonObject,
    Projection,
    Severity,
    TrackedFinding,
)
from circle_hub_contracts.operations import CheckedAgainst

from ..access import Caller, Offer, Offers
from ..checks import Verdict, weakened_rules, worst, worst_of_each_draft
from ..evidence import Originals, as_target, unstored
from ..findings import finding_json
from ..proof import check_seals
from ..records import Accounts, Store, User, sha256
from ..reports import file_of
from ..runs import (
    FindingLists,
    InputsBuilder,
    Recorded,
    RunFilter,
    RunInputs,
    RunRequest,
    Runs,
    Start,
    TargetPart,
    TargetReader,
    Verifications,
    completed_among,
    items_digest,
    started_on,
)
from ..wiring import wired
from ..wording import MESSAGES
from .file_checks import uploaded
from .gate import lacking_extensions
from .gate_findings import OwnedFinding, standing_findings

_GRAVEST_FIRST = list(Severity)
_LEVEL = "level"


@dataclass(frozen=True, slots=True)
class CasesGateRequest:
    name: str
    data: bytes
    fail_on: Severity = Severity.MAJOR
    level: str | None = None
    settings: JsonObject | None = None
    against: CheckedAgainst = field(default_factory=CheckedAgainst)


@wired
class CasesGate:
    store: Store
    offers: Offers
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists
    reader: TargetReader
    accounts: Accounts
    inputs: InputsBuilder
    originals: Originals

    def decide(self, caller: Caller, request: CasesGateRequest) -> JsonObject:
        check_seals(self.store)
        draft, verify = self.tasks(caller.user)
        scales, level = verify.task.worst_first, request.level and request.level.strip().upper()
        if level and level not in scales.get(_LEVEL, ()):
            raise MESSAGES.error(
                "gate_level_unknown",
                level=level[:80],
                known=", ".join(scales.get(_LEVEL, ())[::-1]),
            )
        projection, failed = self._check(caller, draft, request)
        items = projection.items
        content, digest = items_digest(items), sha256(request.data)
        started = [
            each
            for each in started_on(self.store, digest, content, request.name)
            if each.task in (draft.name, verify.name) and self._content_of(each) == content
        ]
        drafts = completed_among(self.store, caller.user, draft.name, started)
        lifted = self.verifications.overrulings()
        results = {
            r.inputs.run: r
            for r in completed_among(self.store, caller.user, verify.name, started)
            if r.inputs.run not in lifted
        }

        rounds = [*drafts, *results.values()]
        weakened = self._weakened(draft, request, rounds)
        missing = {
            run: lacking_extensions(r.draft or r.inputs, draft) for run, r in results.items()
        }
        verdicts = worst_of_each_draft(
            (r.verdict for r in results.values() if r.is_readable), scales
        )
        # A later review that checked less can make the verdict worse, but undoes no fuller one.
        latest = self._by_case(verdicts, results)
        full = [each for each in verdicts if not weakened[each.run] and not missing[each.run]]
        by_case = latest | self._by_case(full, results)
        deciding = {each.run: each for each in (*by_case.values(), *latest.values())}
        found = worst([*deciding.values()], scales) if deciding else None
        left_out = sum(each not in by_case for each in items.digests)
        counted = {verdict.run for verdict in by_case.values()}
        lacking = failed | {name for run in counted for name in missing[run]}
        weak_rules = {code for run in counted for code in weakened[run]}
        worst_allowed = _GRAVEST_FIRST.index(request.fail_on)
        owned = self._findings(caller.user, rounds)
        if any(weakened.values()):
            # Code's findings count only from rounds whose rules were as strict as the gate's.
            strict = self._findings(caller.user, [r for r in rounds if not weakened[r.inputs.run]])
            owned = [f for f in strict if f.finding.by == "code"] + [
                f for f in owned if f.finding.by != "code"
            ]
        findings = [each.finding for each in owned]
        open_ones = [each for each in findings if each.is_open_fault]
        # An unreadable file does not show up as a changed case, so a person must dismiss it.
        excused = {file_of(f.ref or "") for f in findings if _dismisses_a_file(f)}
        unreadable = [name for name in projection.unreadable if name not in excused]
        blocking = [f for f in open_ones if _GRAVEST_FIRST.index(f.severity) <= worst_allowed]
        unreviewed = [
            fact.message.to(caller.language)
            for fact in _faults_beyond(owned, projection)
            if _GRAVEST_FIRST.index(fact.severity or Severity.MINOR) <= worst_allowed
        ]

        outcome, (first_field, first_scale) = (
            found.outcome if found else {},
            next(iter(scales.items())),
        )
        holds = {
            "no_result": found is None,
            "blocks_missing": found and left_out,
            "unreadable_files": unreadable,
            "withheld": not all(each.is_readable for each in results.values()),
            "extension_missing": lacking,
            "weaker_rules": weak_rules,
            "failed": outcome.get(first_field) == first_scale[0],
            "open_findings": blocking,
            "unreviewed_faults": found and unreviewed,
            "level": found
            and level
            and outcome.get(_LEVEL) not in scales[_LEVEL][scales[_LEVEL].index(level) :],
        }
        reasons = [name for name, blocks in holds.items() if blocks] or ["passed"]
        values = {
            "run": found and found.run,
            "outcome": ", ".join(f"{name} {value}" for name, value in outcome.items()),
            "level": outcome.get(_LEVEL),
            "wanted": level,
            "fail_on": request.fail_on,
            "left_out": left_out,
            "files": ", ".join(unreadable[:20]),
            "faults": "".join(f"\n  {each}" for each in unreviewed[:20]),
            "rules": ", ".join(sorted(weak_rules)),
            "names": ", ".join(sorted(lacking)),
        }
        counts = {
            "open_findings": len(blocking),
            "blocks_missing": len(items),
            "unreviewed_faults": len(unreviewed),
        }
        said = (
            MESSAGES.say(caller.language, f"cases_gate_{name}", count=counts.get(name), **values)
            for name in reasons
        )
        return {
            "passed": reasons == ["passed"],
            "reason": reasons[0],
            "message": "\n".join(said),
            "sha256": digest,
            "run": found.run if found else None,
            "outcome": outcome or None,
            "open_findings": len(open_ones),
            "blocking": [finding_json(each, caller.language) for each in blocking],
        }

    def tasks(self, user: User) -> tuple[Offer, Offer]:
        """The task that keeps findings from round to round, and the one that verifies it."""
        offers = {offer.name: offer for offer in self.offers.of(user)}
        drafts = [
            o
            for o in offers.values()
            if o.task.findings and o.task.findings.rechecked_in and o.task.next_task in offers
        ]
        # A personal pack must not be able to replace the team's review.
        drafts = [each for each in drafts if not each.pack.owner]
        if len(drafts) != 1:
            raise MESSAGES.error(
                "gate_has_no_review", known=", ".join(o.name for o in drafts) or "-"
            )
        return drafts[0], offers[drafts[0].task.next_task or ""]

    def _check(
        self, caller: Caller, offer: Offer, request: CasesGateRequest
    ) -> tuple[Projection, set[str]]:
        """The cases with what code finds in them now, and the extensions that failed at that."""
        against = request.against
        asked = RunRequest(
            task=offer.name,
            product=against.product,
            build=against.build,
            parameters=request.settings,
            **uploaded(self.originals, caller, against.sources, against.requirements),
        )
        setup = self.inputs.setup(Start(caller, offer, asked))
        source = as_target(offer.task, unstored(request.name, request.data).source)
        # The cache is not sealed, so the gate does not use it.
        read, extensions = self.reader.read_and_check(
            caller.user, offer, setup, source, request.data, cached=False
        )
        return read.projection, {each.name for each in extensions if each.failure}

    def _by_case(
        self, verdicts: Sequence[Verdict], results: Mapping[str, Recorded]
    ) -> dict[str, Verdict]:
        """By each case's digest, the last of the verdicts that covers it."""
        return {
            digest: verdict
            for verdict in verdicts
            for digest in self.runs.part_of(results[verdict.run].inputs).items.digests
        }

    def _weakened(
        self, offer: Offer, request: CasesGateRequest, rounds: Sequence[Recorded]
    ) -> dict[str, list[str]]:
        """By run, the gate's rules and the team's saved rules that the run did not apply."""
        wanted = [self.reader.parameters(offer, each) for each in (request.settings, None)]
        return {
            each.inputs.run: weakened_rules(
                (each.draft or each.inputs).parameters, offer.pack.manifest, *wanted
            )
            for each in rounds
        }

    def _content_of(self, inputs: RunInputs) -> str:
        return inputs.content or items_digest(self.runs.part_of(inputs).projection.items)

    def _findings(self, viewer: User, recorded: Sequence[Recorded]) -> list[OwnedFinding]:
        """The findings of each round that no later round of its owner took over."""
        readable = sorted((r for r in recorded if r.is_readable), key=lambda r: -r.verdict.order)
        rows = {
            row.id: row
            for row in self.runs.index.rows(viewer, RunFilter(ids=[r.inputs.run for r in readable]))
        }
        found: list[OwnedFinding] = []
        taken_by: dict[tuple[str, str], list[RunInputs]] = defaultdict(list)
        for each in readable:
            # The lists are found through the index, which is not sealed, so check it against the
            # records.
            if not each.agrees_with(rows.get(each.inputs.run)):
                raise MESSAGES.error("run_not_as_recorded", run=each.inputs.run)
            owner, own = each.inputs.waiver_of, each.draft or each.inputs
            later = taken_by[owner, each.inputs.run]
            if any(_replaces(other, own) for other in later):
                continue
            run = self.runs.get(viewer, each.inputs.run)
            listed, faults = self.finding_lists.of(run), run.part.fault_digests
            kept = [f for f in listed.whole if f.by == "code" or not later]
            found += [OwnedFinding(f, owner, faults.get(f.fact or "")) for f in kept]
            for source in listed.sources:
                taken_by[owner, source].append(own)
        return standing_findings(found, self._is_admin)

    def _is_admin(self, name: str) -> bool:
        user = self.accounts.named(name)
        return bool(user and user.admin)


def _replaces(later: RunInputs, earlier: RunInputs) -> bool:
    """Whether what code found later stands for what it found earlier.

    In another lineage, such as that of a copy, code may have had less to check with.
    """

    def checked_with(inputs: RunInputs) -> object:
        sources = {each.digest for each in inputs.sources}
        return inputs.lock, inputs.parameters, inputs.extensions, sources

    return later.lineage == earlier.lineage or checked_with(later) == checked_with(earlier)


def _faults_beyond(reviewed: Sequence[OwnedFinding], projection: Projection) -> list[Fact]:
    """What code finds now that the reviews don't list.

    The same cases can have other faults: their ids, the requirements or the build may differ.
    """
    part = TargetPart(projection)
    known = {each.fault for each in reviewed if each.finding.status is not FindingStatus.FIXED}
    return [
        fact
        for fact in part.facts
        if fact.is_finding
        and not fact.is_lead
        and part.fault_digests[fact.id] not in known
        # An unreadable file has a reason of its own.
        and not (fact.item is None and file_of(fact.ref or "") in projection.unreadable)
    ]


def _dismisses_a_file(finding: TrackedFinding) -> bool:
    is_on_a_file = finding.item is None and "&" not in (finding.ref or "")
    return finding.by == "code" and is_on_a_file and finding.status is FindingStatus.DISMISSED
