"""What the Quality page shows: the packs' overviews, and the record of each declared model."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from circle_hub_contracts import Code, FindingEventKind, Report, RunState, Text

from ..access import Caller, Offer, Offers
from ..checks import marks
from ..findings import Decision, decisions_of, last_decision
from ..packs import Packs
from ..records import ShapeStore, Store
from ..reports import ReportGatherer
from ..runs import FindingLists, RunFilter, Runs, RunSummary
from ..wiring import wired
from .mixed_versions import mixed_versions
from .proportions import Proportion, proportion

LATEST_RUNS = 500
_POINTS = 30
_FAILED = (Code.QUOTE_MISMATCH, Code.REFERENCE_UNRESOLVED, Code.REFERENCE_AMBIGUOUS)

_Tally = Counter[tuple[str, str]]
"""Counts by model and by the name of the count."""


@dataclass(frozen=True, slots=True)
class Overview:
    offer: Offer
    product: str
    run: str
    at: str
    report: Report
    trends: list[tuple[Text, list[int]]]
    """Each count of the outcome, over the latest runs, oldest first."""
    mixed_versions: list[str]


@dataclass(frozen=True, slots=True)
class ModelRecord:
    model: str
    failed_quotations: Proportion
    refuted_claims: Proportion
    confirmed: Proportion
    """The proportion of the model's findings that people confirmed."""
    dismissed: Proportion
    mixed_versions: list[str]


@wired
class Quality:
    store: Store
    shapes: ShapeStore
    packs: Packs
    offers: Offers
    runs: Runs
    finding_lists: FindingLists
    report_gatherer: ReportGatherer

    def overview_tasks(self, caller: Caller) -> list[Offer]:
        return [offer for offer in self.offers.of(caller.user) if offer.task.is_overview]

    def overviews(self, caller: Caller) -> Iterator[Overview]:
        for offer in self.overview_tasks(caller):
            found = self.runs.find(caller.user, RunFilter(tasks=[offer.name]), limit=100)
            by_product: dict[str, list[RunSummary]] = {}
            for run in found:
                by_product.setdefault(
                    run.inputs.lock.product if run.inputs.lock else "", []
                ).append(run)
            for product, (latest, *earlier) in sorted(by_product.items()):
                assert latest.row is not None
                # Users see different parts of an index, so only one owner's runs make a trend.
                series = [
                    latest,
                    *(run for run in earlier if run.inputs.owner == latest.inputs.owner),
                ]
                outcomes = [run.row.outcome or {} for run in series[:_POINTS][::-1] if run.row]
                trends = [
                    (
                        offer.pack.manifest.labels.get(name) or Text.plain(name),
                        [value for each in outcomes if isinstance(value := each.get(name), int)],
                    )
                    for name, now in outcomes[-1].items()
                    if isinstance(now, int)
                ]
                report = self.report_gatherer.report_data_of(
                    self.runs.open(latest), caller.language
                ).report
                mixed = mixed_versions(series[:_POINTS])
                yield Overview(
                    offer, product, latest.id, latest.row.created_at, report, trends, mixed
                )

    def model_records(self, caller: Caller) -> list[ModelRecord]:
        judged = [name for name, task in self.packs.tasks().items() if task.needs_model]
        wanted = RunFilter(tasks=judged, submitted=True)
        total = _Tally()
        runs_of: dict[str, dict[str, RunSummary]] = {}
        found = self.runs.find(caller.user, wanted, limit=LATEST_RUNS)
        decisions: dict[str | None, list[Decision]] = {}
        for owner in {run.inputs.waiver_of for run in found}:
            for decision in decisions_of(self.store, owner):
                decisions.setdefault(decision.key, []).append(decision)
        for run in found:
            tally = self._tally(run) + self._decided(run, decisions)
            total += tally
            for model, _ in tally:
                runs_of.setdefault(model, {})[run.inputs.pack.digest] = run
        return [
            ModelRecord(
                model,
                proportion(total[model, "failed"], total[model, "quoted"]),
                proportion(total[model, "refuted"], total[model, "tested"]),
                proportion(total[model, "confirmed"], total[model, "raised"]),
                proportion(total[model, "dismissed"], total[model, "raised"]),
                mixed_versions(runs_of[model].values()),
            )
            for model in sorted({model for model, _ in total})
        ]

    def _tally(self, run: RunSummary) -> _Tally:
        def count() -> tuple[_Tally, int]:
            return self._quotations(run) + self._refutations(run), 500

        return self.shapes.derived(f"tally/{run.id}/{run.row and run.row.turn}", count)

    def _decided(self, run: RunSummary, decisions: Mapping[str | None, list[Decision]]) -> _Tally:
        """Count people's latest decision on each finding that was first raised in this run."""
        tally = _Tally()
        for key, model in self._raised(run).items() if run.state is RunState.COMPLETED else ():
            tally[model, "raised"] += 1
            if last := last_decision(decisions.get(key, ())):
                is_dismissed = last.action is FindingEventKind.DISMISSED
                tally[model, "dismissed" if is_dismissed else "confirmed"] += 1
        return tally

    def _raised(self, run: RunSummary) -> dict[str, str]:
        """By key, the model of each finding that was first raised in the run."""

        def read() -> tuple[dict[str, str], int]:
            firsts = {f.key: f.history[0] for f in self.finding_lists.of(self.runs.open(run)).whole}
            raised = {key: e.model for key, e in firsts.items() if e.run == run.id and e.model}
            return raised, 200 * (len(raised) + 1)

        return self.shapes.derived(f"raised/{run.id}", read)

    def _quotations(self, run: RunSummary) -> _Tally:
        store, tally = self.store, _Tally()
        for revision, _ in self.runs.revisions(run):
            if revision.submission and (sent := store.require(revision.submission).body)["model"]:
                found = marks(run.task.result_schema, json.loads(store.objects.get(sent["result"])))
                quoted = sum(mark.kind in ("location", "evidence") for mark in found)
                failed = {
                    each.at for each in self.runs.errors(run, revision) if each.code in _FAILED
                }
                tally[sent["model"], "quoted"] += quoted
                tally[sent["model"], "failed"] += min(len(failed), quoted)
        return tally

    def _refutations(self, run: RunSummary) -> _Tally:
        pack, judged, tally = (
            self.packs.named(run.inputs.pack.name),
            self.runs.accepted(run, run.revision.result),
            _Tally(),
        )
        if pack is None or judged is None or run.state is not RunState.COMPLETED:
            return tally
        handed = self.runs.accepted(run, run.inputs.handed_over)
        models = {claim.id: claim.author.model for claim in (handed.claims if handed else ())}
        for rule in (each for each in pack.manifest.refutations if each.task == run.task.name):
            for value in (claim.value for claim in judged.claims):
                if isinstance(value, dict) and (model := models.get(str(value.get(rule.about)))):
                    tally[model, "tested"] += 1
                    tally[model, "refuted"] += value.get(rule.field) == rule.value
        return tally
