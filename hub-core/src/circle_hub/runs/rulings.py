"""The ledger of who ruled which shape of judgment acceptable."""

import json
from collections.abc import Sequence

from circle_hub_contracts import Claim, Ruling

from ..packs import PackVersion
from ..records import Kind, Store
from .run import Run

SCHEMA, SUBJECT = "ruling@1", "rulings"


def shipped(pack: PackVersion) -> list[Ruling]:
    return [r.model_copy(update={"task": f"{pack.name}.{r.task}"}) for r in pack.manifest.rulings]


def appended(store: Store) -> list[Ruling]:
    return [Ruling.model_validate(each.body) for each in store.find(Kind.AUTHORIZATION, SUBJECT)]


def ruled(run: Run) -> set[tuple[str, str]]:
    ledger = (*shipped(run.pack), *appended(run.engine.store))
    return {(each.requirement, each.value) for each in ledger if each.task == run.locked.task}


def unruled(run: Run, claims: Sequence[Claim]) -> list[Claim]:
    shaped = [(claim, shape) for claim in claims if (shape := _shape(run, claim))]
    known = ruled(run) if shaped else set()
    return [claim for claim, shape in shaped if shape not in known]


def values_of(run: Run, claims: Sequence[Claim]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted({shape for claim in claims if (shape := _shape(run, claim))}))


def _shape(run: Run, claim: Claim) -> tuple[str, str] | None:
    field = next((r.ruled_field for r in run.task.requirements if r.id == claim.requirement), None)
    if field is None:
        return None
    value = claim.value.get(field) if isinstance(claim.value, dict) else claim.value
    if value is None:
        return None
    return claim.requirement, value if isinstance(value, str) else json.dumps(value)
