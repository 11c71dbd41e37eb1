"""`start_run`, and the object that describes a run."""

from circle_hub_contracts import Author, JsonObject, Language, Origin, Scheme, short_ref

from ..runs import Request, Run, decision_of, item_range, outcome_of, overall, progress, start
from . import advice
from .calls import Call
from .paging import size_of
from .receipts import receipt

REMARKS = ("ignored", "inferred", "outside")
LISTS = (
    "blocks",
    "sources",
    "evidence_gaps",
    *(f"projection.{name}" for name in REMARKS),
    "receipt.errors",
    "receipt.violations",
    "receipt.cross_item",
)
_MOST_SOURCES = 40
_LONGEST_CHECKPOINT = 5_000


def start_run(call: Call) -> JsonObject:
    run = call.run = start(call.engine, call.caller, Request.model_validate(call.arguments))
    judge = Author(user=call.caller.user.name, session=call.session)
    answer, listed = described(run, call.language, judge), sources(run)
    if len(listed) > _MOST_SOURCES:
        answer |= {"sources": [*listed[:_MOST_SOURCES]], "sources_total": len(listed)}
    return answer


def no_run(_: Call) -> JsonObject:
    absent = ("run", "task", "pack_version", "state", "lineage", "target", "locked", "projection")
    return {
        **dict.fromkeys(absent),
        **dict.fromkeys(("item_count", "reused", "fact_count", "rounds_left"), 0),
        **{name: [] for name in ("blocks", "sources", "evidence_gaps")},
        **dict.fromkeys(("checkpoint", "receipt", "next")),
    }


def described(run: Run, language: Language, judge: Author | None = None) -> JsonObject:
    locked, lock, turn = run.locked, run.locked.lock, run.turn
    now = turn.model_copy(update={"overall": overall(run), "outcome": outcome_of(run)})
    optional: JsonObject = {
        "block": locked.block.id if locked.block else None,
        "handed_over": locked.handed_over and short_ref(Scheme.RECORD, locked.handed_over),
        "predecessor": locked.predecessor,
        "bed": locked.bed,
        "progress": progress_of(run),
        "successor": run.row.successor if run.row else None,
    }
    return {
        "run": run.id,
        "task": locked.task,
        "pack_version": locked.pack.version,
        "state": run.state.value,
        "title": locked.title,
        "lineage": locked.lineage,
        "target": locked.target.source.ref if locked.target else None,
        **{name: value for name, value in optional.items() if value},
        "locked": {
            "product": lock.product if lock else None,
            "build": lock.build if lock else None,
            "root": short_ref(Scheme.TREE, lock.root) if lock else None,
        },
        "projection": projection(run),
        "item_count": len(run.items),
        "reused": len(run.inherited.reused),
        "blocks": [*blocks(run)],
        "sources": [*sources(run)],
        "evidence_gaps": [{"group": g.group, "reason": g.reason.to(language)} for g in locked.gaps],
        "fact_count": len(run.facts),
        "rounds_left": turn.rounds_left,
        "checkpoint": _checkpoint(run),
        "receipt": receipt(run, decision_of(run, now), language) if turn.number else None,
        "next": advice.on_start(run, language, judge or Author()),
        "errors": [],
    }


def progress_of(run: Run) -> JsonObject | None:
    """Of an execution, in attempts."""
    if run.locked.script is None:
        return None
    done, total = progress(run)
    return {"state": run.state.value, "done": done, "total": total}


def projection(run: Run) -> JsonObject:
    read = run.material.projection.model_dump(mode="json", include={"rule", "columns", *REMARKS})
    coverage = run.locked.coverage
    return read | (coverage.model_dump(mode="json") if coverage and coverage.settings else {})


def blocks(run: Run) -> list[JsonObject]:
    whole = run.material.projection
    return [
        {"block": b.id, "title": b.title, "item_count": len(range(*item_range(whole.items, b)))}
        for b in whole.blocks
    ]


def sources(run: Run) -> list[JsonObject]:
    """A build's many documents come last."""
    ordered = sorted(run.sources.values(), key=lambda each: each.origin is Origin.KNOWLEDGE)
    shown = {"ref", "title", "role", "group", "origin"}
    return [each.model_dump(mode="json", include=shown) for each in ordered]


def _checkpoint(run: Run) -> JsonObject | None:
    digest = run.turn.checkpoint
    kept = run.judged(digest)
    if digest is None or kept is None:
        return None
    fits = size_of([kept.value, kept.note]) <= _LONGEST_CHECKPOINT
    return {
        "ref": short_ref(Scheme.RECORD, digest),
        "note": kept.note,
        "claim_count": len(kept.claims),
        **({"result": kept.value} if fits else {"result": None, "result_in_view": "claims"}),
    }
