"""`circle-hub eval`: faults that a pack plants, and how many of them runs have found."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field, ValidationError

from circle_hub_contracts import CommandReason, JsonObject, Planted, PlantedFault, Shape

from ..access import Caller, Offers
from ..knowledge import Knowledge, Lock
from ..packs import Packs
from ..records import sha256
from ..runs import Run, Runs
from ..wording import MESSAGES
from .mixed_versions import mixed_versions
from .proportions import proportion


class Key(Shape):
    sha256: str
    """Of the copy."""
    pack: str
    seed: int
    positions: int = Field(ge=1)
    faults: tuple[PlantedFault, ...]
    skipped: tuple[str, ...] = ()
    product: str | None = None
    build: str | None = None
    """Whose catalog lacks the planted commands, where one was asked."""


@dataclass(frozen=True, slots=True)
class Copy:
    suffix: str
    data: bytes
    key: Key


@dataclass(frozen=True)
class Scoring:
    packs: Packs
    knowledge: Knowledge
    offers: Offers
    runs: Runs

    def plant(
        self,
        caller: Caller,
        name: str,
        data: bytes,
        seed: int,
        parameters: JsonObject,
        pack_name: str | None = None,
        product: str | None = None,
        build: str | None = None,
    ) -> Copy:
        if product or build:
            self.offers.require_knowledge(caller.user)
        lock = self.knowledge.lock(product, build) if product or build else None
        able = [pack for pack in self.offers.usable_packs(caller.user) if pack.has("hub_plant")]
        chosen = [pack for pack in able if pack_name in (None, pack.name)]
        if len(chosen) != 1:
            raise MESSAGES.error("eval_pack", known=", ".join(pack.name for pack in able) or "-")
        document = self.packs.parse(chosen[0], name, data).document
        arguments = {
            "document": lambda: document,
            "seed": lambda: seed,
            "parameters": lambda: parameters,
        }
        planted = self.packs.call(chosen[0], "hub_plant", Planted, arguments)
        if planted is None:
            raise MESSAGES.error("eval_pack", known="-")
        copy = planted.text.encode()
        told = planted.model_dump(include={"positions", "faults", "skipped"})
        if lock:
            self._hold_to_absent(lock, planted.faults)
            told |= {"product": lock.product, "build": lock.build}
        key = Key(sha256=sha256(copy), pack=chosen[0].name, seed=seed, **told)
        return Copy("." + "".join(filter(str.isalnum, planted.suffix)), copy, key)

    def score(self, caller: Caller, run_ids: Sequence[str], key_data: bytes) -> JsonObject:
        """Every run counts, also one that has no result."""
        try:
            key = Key.model_validate_json(key_data)
        except ValidationError:
            raise MESSAGES.error("eval_key_unreadable") from None
        runs = {run.id: run for run in (self.runs.get(caller.user, e, None) for e in run_ids)}
        planted, found = Counter[str](), Counter[str]()
        by_chance: dict[str, float] = defaultdict(float)
        findings = others = 0
        for run in runs.values():
            if not run.inputs.target or run.inputs.target.digest != key.sha256:
                raise MESSAGES.error("eval_other_target", run=run.id)
            positions = self._positions(run)
            findings += len(positions)
            others += sum(not any(_finds(at, fault) for fault in key.faults) for at in positions)
            for fault in key.faults:
                size = sum(last - first + 1 for first, last in fault.spans)
                planted[fault.kind] += 1
                found[fault.kind] += any(_finds(at, fault) for at in positions)
                by_chance[fault.kind] += 1 - (1 - size / key.positions) ** len(positions)

        def recall(*kinds: str) -> JsonObject:
            total = sum(planted[kind] for kind in kinds)
            chance = sum(by_chance[kind] for kind in kinds) / (total or 1)
            share = proportion(sum(found[kind] for kind in kinds), total)
            return share.model_dump() | {"random": round(chance, 4)}

        return {
            "runs": len(runs),
            "recall": recall(*planted),
            "kinds": {kind: recall(kind) for kind in sorted(planted)},
            "other_findings": proportion(others, findings).model_dump(),
            "mixed_versions": [*mixed_versions(runs.values())],
        }

    def _hold_to_absent(self, lock: Lock, faults: Sequence[PlantedFault]) -> None:
        """A model must not lose a point for a fault that is none, or that the build can't show."""
        lines = [each.absent_command for each in faults if each.absent_command]
        for answer in self.knowledge.resolve(lock, lines):
            if answer.reason is not CommandReason.NO_SUCH_COMMAND:
                said = (answer.reason or answer.status).label
                raise MESSAGES.error(
                    "eval_not_absent", line=answer.text, build=lock.build, said=said
                )

    def _positions(self, run: Run) -> list[int]:
        """Of a model's findings; for a task with no model, of code's faults and leads."""
        judged, citable = self.runs.accepted(run, run.revision.result), run.citable()
        if run.task.needs_model:
            refs = [c.location.ref for c in (judged.claims if judged else ()) if c.location]
        else:
            refs = [f.ref for f in run.facts if f.ref and f.is_finding]
        return [citable.place(ref).first for ref in refs]


def _finds(position: int, fault: PlantedFault) -> bool:
    return any(first <= position <= last for first, last in fault.spans)
