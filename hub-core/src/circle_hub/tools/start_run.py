"""`start_run`, and the object that describes a run."""

from dataclasses import dataclass

from circle_hub_contracts import Author, JsonObject, Language, Origin, Scheme, short_ref

from ..execution import Executions
from ..runs import Decision, PackCalls, Run, RunRequest, Runs, Starter, Verifications, item_range
from .advice import Advice
from .calls import Call
from .paging import size_of
from .submit_result import Receipts

REMARKS = ("ignored", "inferred", "outside")
RUN_LISTS = (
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


@dataclass(frozen=True)
class RunDescriptions:
    runs: Runs
    verifications: Verifications
    pack_calls: PackCalls
    starter: Starter
    executions: Executions
    advice: Advice
    receipts: Receipts

    def start_run(self, call: Call) -> JsonObject:
        run = call.run = self.starter.start(call.caller, RunRequest.model_validate(call.arguments))
        judge = Author(user=call.caller.user.name, session=call.session)
        answer, listed = self.described(run, call.language, judge), sources(run)
        if len(listed) > _MOST_SOURCES:
            answer |= {"sources": [*listed[:_MOST_SOURCES]], "sources_total": len(listed)}
        return answer

    def described(self, run: Run, language: Language, judge: Author | None = None) -> JsonObject:
        inputs, lock, revision = run.inputs, run.inputs.lock, run.revision
        now = revision.model_copy(
            update={
                "overall": self.verifications.overall(run),
                "outcome": self.pack_calls.outcome(run),
            }
        )
        optional: JsonObject = {
            "block": inputs.block.id if inputs.block else None,
            "handed_over": inputs.handed_over and short_ref(Scheme.RECORD, inputs.handed_over),
            "predecessor": inputs.predecessor,
            "bed": inputs.bed,
            "progress": self.progress_of(run),
            "successor": run.row.successor if run.row else None,
        }
        return {
            "run": run.id,
            "task": inputs.task,
            "pack_version": inputs.pack.version,
            "state": run.state.value,
            "title": inputs.title,
            "lineage": inputs.lineage,
            "target": inputs.target.source.ref if inputs.target else None,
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
            "evidence_gaps": [
                {"group": g.group, "reason": g.reason.to(language)} for g in inputs.gaps
            ],
            "fact_count": len(run.facts),
            "rounds_left": revision.rounds_left,
            "checkpoint": self._checkpoint(run),
            "receipt": self.receipts.receipt(
                run, Decision(now, self.runs.errors(run, now)), language
            )
            if revision.number
            else None,
            "next": self.advice.on_start(run, language, judge or Author()),
            "errors": [],
        }

    def progress_of(self, run: Run) -> JsonObject | None:
        """Of an execution, in attempts."""
        if run.inputs.script is None:
            return None
        done, total = self.executions.progress(run)
        return {"state": run.state.value, "done": done, "total": total}

    def _checkpoint(self, run: Run) -> JsonObject | None:
        digest = run.revision.checkpoint
        kept = self.runs.accepted(run, digest)
        if digest is None or kept is None:
            return None
        fits = size_of([kept.value, kept.note]) <= _LONGEST_CHECKPOINT
        return {
            "ref": short_ref(Scheme.RECORD, digest),
            "note": kept.note,
            "claim_count": len(kept.claims),
            **({"result": kept.value} if fits else {"result": None, "result_in_view": "claims"}),
        }


NO_RUN: JsonObject = {
    **dict.fromkeys(
        ("run", "task", "pack_version", "state", "lineage", "target", "locked", "projection")
    ),
    **dict.fromkeys(("item_count", "reused", "fact_count", "rounds_left"), 0),
    **{name: [] for name in ("blocks", "sources", "evidence_gaps")},
    **dict.fromkeys(("checkpoint", "receipt", "next")),
}


def projection(run: Run) -> JsonObject:
    read = run.projection.model_dump(mode="json", include={"rule", "columns", *REMARKS})
    coverage = run.inputs.coverage
    return read | (coverage.model_dump(mode="json") if coverage and coverage.settings else {})


def blocks(run: Run) -> list[JsonObject]:
    whole = run.projection
    return [
        {"block": b.id, "title": b.title, "item_count": len(range(*item_range(whole.items, b)))}
        for b in whole.blocks
    ]


def sources(run: Run) -> list[JsonObject]:
    """A build's many documents come last."""
    ordered = sorted(run.sources.values(), key=lambda each: each.origin is Origin.KNOWLEDGE)
    shown = {"ref", "title", "role", "group", "origin"}
    return [each.model_dump(mode="json", include=shown) for each in ordered]
