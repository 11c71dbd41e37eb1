"""`circle-hub eval`: faults that a pack plants, and how many of them runs have found."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field, ValidationError

from circle_hub_contracts import (
    CommandReason,
    CommandStatus,
    Document,
    Items,
    JsonObject,
    Planted,
    PlantedFault,
    Shape,
)

from ..access import Caller, Offers
from ..checks import rules_for
from ..evidence import as_target, unstored
from ..knowledge import Knowledge, LockedBuild
from ..packs import Packs, PackVersion
from ..records import User, sha256
from ..runs import Run, Runs, Setup, TargetReader
from ..wiring import wired
from ..wording import MESSAGES
from .mixed_versions import mixed_versions
from .proportions import proportion


class Key(Shape):
    sha256: str
    """The digest of the copy that has the planted faults."""
    pack: str
    seed: int
    positions: int = Field(ge=1)
    faults: tuple[PlantedFault, ...]
    skipped: tuple[str, ...] = ()
    product: str | None = None
    build: str | None = None
    """The build whose catalog lacks the planted commands, if one was consulted."""


@dataclass(frozen=True, slots=True)
class Copy:
    suffix: str
    data: bytes
    key: Key


@dataclass(frozen=True, slots=True)
class _Try:
    """One planted fault in one attempt."""

    kind: str
    is_found: bool
    is_found_by_code: bool
    chance: float
    """The probability that the same number of findings on random nodes would hit it."""


@wired
class Scoring:
    packs: Packs
    knowledge: Knowledge
    offers: Offers
    runs: Runs
    reader: TargetReader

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
        document, items = self._read(caller.user, chosen[0], name, data, parameters)
        arguments = {
            "document": lambda: document,
            "items": lambda: items,
            "seed": lambda: seed,
            "parameters": lambda: parameters,
        }
        planted = self.packs.call(chosen[0], "hub_plant", Planted, arguments)
        if planted is None:
            raise MESSAGES.error("eval_pack", known="-")
        copy = planted.text.encode()
        planted = self._checked(lock, planted) if lock else planted
        told = planted.model_dump(include={"positions", "faults", "skipped"})
        if lock:
            told |= {"product": lock.product, "build": lock.build}
        key = Key(sha256=sha256(copy), pack=chosen[0].name, seed=seed, **told)
        return Copy("." + "".join(filter(str.isalnum, planted.suffix)), copy, key)

    def score(self, caller: Caller, run_ids: Sequence[str], key_data: bytes) -> JsonObject:
        """Score the runs against the key. A run with no result counts too."""
        try:
            key = Key.model_validate_json(key_data)
        except ValidationError:
            raise MESSAGES.error("eval_key_unreadable") from None
        # The blocks of one review are one attempt, until a block comes a second time.
        attempts: dict[object, list[str]] = defaultdict(list)
        seen = Counter[object]()
        for run in {
            r.id: r for r in (self.runs.get(caller.user, e, None) for e in run_ids)
        }.values():
            lineage, block = run.inputs.lineage, run.inputs.block
            seen[lineage, block] += 1
            attempts[(lineage, seen[lineage, block]) if block else run.id].append(run.id)
        return self.score_attempts(caller, [(key, each) for each in attempts.values()])

    def score_attempts(
        self, caller: Caller, attempts: Sequence[tuple[Key, list[str]]]
    ) -> JsonObject:
        """An attempt is a copy's key, and the runs that together reviewed that copy."""
        tries: list[_Try] = []
        findings = others = 0
        every_run: list[Run] = []
        for key, run_ids in attempts:
            runs = [self.runs.get(caller.user, each, None) for each in run_ids]
            every_run += runs
            for run in runs:
                if not run.inputs.target or run.inputs.target.digest != key.sha256:
                    raise MESSAGES.error("eval_other_target", run=run.id)
            positions = [at for run in runs for at in self._positions(run)]
            by_code = [at for run in runs for at in _code_positions(run, with_leads=False)]
            findings += len(positions)
            others += sum(not any(_finds(at, fault) for fault in key.faults) for at in positions)
            for fault in key.faults:
                size = sum(last - first + 1 for first, last in fault.spans)
                tries.append(
                    _Try(
                        fault.kind,
                        is_found=any(_finds(at, fault) for at in positions),
                        is_found_by_code=any(_finds(at, fault) for at in by_code),
                        chance=1 - (1 - size / key.positions) ** len(positions),
                    )
                )
        kinds = sorted({each.kind for each in tries})
        return {
            "runs": len(attempts),
            "recall": _recall(tries),
            "beyond_code": _recall([each for each in tries if not each.is_found_by_code]),
            "kinds": {kind: _recall([e for e in tries if e.kind == kind]) for kind in kinds},
            "other_findings": proportion(others, findings).model_dump(),
            "mixed_versions": [*mixed_versions(every_run)],
        }

    def _read(
        self, user: User, pack: PackVersion, name: str, data: bytes, parameters: JsonObject
    ) -> tuple[Document, Items | None]:
        """The document, and its items if the user's extensions may have a part in reading them."""
        if not (pack.manifest.check_task and self.offers.extensions(user, pack.name)):
            return self.packs.parse(pack, name, data).document, None
        offer = self.offers.named(user, f"{pack.name}.{pack.manifest.check_task}")
        setup = Setup(self.reader.parameters(offer, rules_for(offer.task, parameters)), None)
        source = as_target(offer.task, unstored(name, data).source)
        read = self.reader.read(user, offer, setup, source, data)
        return read.document, read.projection.items

    def _checked(self, lock: LockedBuild, planted: Planted) -> Planted:
        """Score only the invented commands that the catalog is known to lack."""
        lines = [each.absent_command for each in planted.faults if each.absent_command]
        undecided = set()
        for line, answer in zip(lines, self.knowledge.resolve(lock, lines), strict=True):
            if answer.status is CommandStatus.UNKNOWN:
                undecided.add(line)
            elif answer.reason is not CommandReason.NO_SUCH_COMMAND:
                raise MESSAGES.error("eval_not_absent", line=line, build=lock.build)
        kept = tuple(each for each in planted.faults if each.absent_command not in undecided)
        gone = {each.kind for each in planted.faults} - {each.kind for each in kept}
        skipped = (*planted.skipped, *sorted(gone))
        return planted.model_copy(update={"faults": kept, "skipped": skipped})

    def _positions(self, run: Run) -> list[int]:
        """The positions of a model's findings or, with no model, of code's faults and leads."""
        if not run.task.needs_model:
            return _code_positions(run, with_leads=True)
        judged, citable = self.runs.accepted(run, run.revision.result), run.citable()
        claims = judged.claims if judged else ()
        return [citable.place(each.location.ref).first for each in claims if each.location]


def _code_positions(run: Run, *, with_leads: bool) -> list[int]:
    citable = run.citable()
    facts = (each for each in run.facts if each.is_finding and (with_leads or not each.is_lead))
    return [citable.place(each.ref).first for each in facts if each.ref]


def _recall(tries: Sequence[_Try]) -> JsonObject:
    share = proportion(sum(each.is_found for each in tries), len(tries))
    chance = sum(each.chance for each in tries) / (len(tries) or 1)
    return share.model_dump() | {"random": round(chance, 4)}


def _finds(position: int, fault: PlantedFault) -> bool:
    return any(first <= position <= last for first, last in fault.spans)
