"""What the Quality page shows: the packs' overviews, and the record of each declared model."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from circle_hub_contracts import Code, Report, RunState, Text

from ..exports import dossier_of
from ..records import Kind, tables
from ..runs import (
    Caller,
    Engine,
    Offer,
    Run,
    Turn,
    decision_of,
    find,
    marks,
    offers,
)
from .mixed_versions import mixed_versions
from .shares import Share, share_of

LATEST_RUNS = 500
_POINTS = 30
_FAILED = (Code.QUOTE_MISMATCH, Code.REFERENCE_UNRESOLVED, Code.REFERENCE_AMBIGUOUS)

Tally = Counter[tuple[str, str]]
"""By model, and by what is counted."""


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
    failed_quotations: Share
    refuted_claims: Share
    mixed_versions: list[str]


def overview_tasks(engine: Engine, caller: Caller) -> list[Offer]:
    return [offer for offer in offers(engine, caller.user) if offer.task.is_overview]


def overviews(engine: Engine, caller: Caller) -> Iterator[Overview]:
    for offer in overview_tasks(engine, caller):
        found = find(engine, caller.user, tables.runs.c.task == offer.name, limit=100)
        by_product: dict[str, list[Run]] = {}
        for run in found:
            by_product.setdefault(run.locked.lock.product if run.locked.lock else "", []).append(
                run
            )
        for product, (latest, *earlier) in sorted(by_product.items()):
            assert latest.row is not None
            # Users see different parts of an index, so only one owner's runs make a trend.
            series = [latest, *(run for run in earlier if run.locked.owner == latest.locked.owner)]
            outcomes = [run.row.outcome or {} for run in series[:_POINTS][::-1] if run.row]
            trends = [
                (
                    offer.pack.manifest.labels.get(name) or Text.plain(name),
                    [value for each in outcomes if isinstance(value := each.get(name), int)],
                )
                for name, now in outcomes[-1].items()
                if isinstance(now, int)
            ]
            report = dossier_of(latest, caller.language).report
            mixed = mixed_versions(series[:_POINTS])
            yield Overview(offer, product, latest.id, latest.row.created_at, report, trends, mixed)


def model_records(engine: Engine, caller: Caller) -> list[ModelRecord]:
    judged = [name for name, task in engine.packs.tasks().items() if task.needs_model]
    wanted = (tables.runs.c.task.in_(judged), tables.runs.c.turn > 0)
    total = Tally()
    runs_of: dict[str, dict[str, Run]] = {}
    for run in find(engine, caller.user, *wanted, limit=LATEST_RUNS):
        tally = _tally(run)
        total += tally
        for model, _ in tally:
            runs_of.setdefault(model, {})[run.locked.pack.digest] = run
    return [
        ModelRecord(
            model,
            share_of(total[model, "failed"], total[model, "quoted"]),
            share_of(total[model, "refuted"], total[model, "tested"]),
            mixed_versions(runs_of[model].values()),
        )
        for model in sorted({model for model, _ in total})
    ]


def _tally(run: Run) -> Tally:
    def count() -> tuple[Tally, int]:
        return _quotations(run) + _refutations(run), 500

    return run.engine.shelf.derived(f"tally/{run.id}/{run.row and run.row.turn}", count)


def _quotations(run: Run) -> Tally:
    store, tally = run.engine.store, Tally()
    for record in store.find(Kind.VALIDATION_RESULT, run.id):
        turn = Turn.model_validate(record.body)
        if turn.submission and (sent := store.require(turn.submission).body)["model"]:
            found = marks(run.task.result_schema, json.loads(store.objects.get(sent["result"])))
            quoted = sum(mark.kind in ("location", "evidence") for mark in found)
            failed = {each.at for each in decision_of(run, turn).errors if each.code in _FAILED}
            tally[sent["model"], "quoted"] += quoted
            tally[sent["model"], "failed"] += min(len(failed), quoted)
    return tally


def _refutations(run: Run) -> Tally:
    pack, judged, tally = (
        run.engine.packs.named(run.locked.pack.name),
        run.judged(run.turn.result),
        Tally(),
    )
    if pack is None or judged is None or run.state is not RunState.COMPLETED:
        return tally
    models = {claim.id: claim.author.model for claim in run.handed_claims}
    for rule in (each for each in pack.manifest.refutations if each.task == run.task.name):
        for value in (claim.value for claim in judged.claims):
            if isinstance(value, dict) and (model := models.get(str(value.get(rule.about)))):
                tally[model, "tested"] += 1
                tally[model, "refuted"] += value.get(rule.field) == rule.value
    return tally
