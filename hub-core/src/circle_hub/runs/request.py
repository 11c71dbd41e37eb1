"""The arguments of `start_run`, and what they name: parameters, knowledge, a bed, a target."""

import json
from contextlib import suppress
from dataclasses import dataclass

from circle_hub_contracts import (
    Block,
    Code,
    HubError,
    JsonObject,
    Projection,
    RecoverableError,
    Reference,
    RunState,
    Scheme,
    Shape,
)

from ..knowledge import Lock
from ..records import canonical, pointers
from ..wording import MESSAGES
from .caller import Caller
from .engine import Engine
from .evidence import Wanted
from .indexed import snapshot_for
from .lookup import result_for, run_for
from .offers import Offer, hold_to_knowledge_reader
from .run import Run
from .schemas import violations_of, with_defaults
from .sources import Original, whole_original
from .stored import Locked

_MOST_ID_PARTS = 4


class Request(Shape):
    task: str
    target: str | None = None
    product: str | None = None
    build: str | None = None
    sources: tuple[Wanted, ...] = ()
    parameters: JsonObject | None = None
    predecessor: str | None = None
    block: str | None = None
    client_key: str | None = None


def defaults_pointer(pack: str) -> str:
    """Where a team's defaults for a pack's parameters are kept."""
    return f"pack-defaults/{pack}"


def saved_defaults(engine: Engine, pack: str) -> JsonObject:
    with engine.store.read() as connection:
        return pointers.get(connection, defaults_pointer(pack)) or {}


def default_parameters(engine: Engine, offer: Offer) -> JsonObject:
    """The team's saved defaults, over the task's own."""
    schema, saved = offer.task.parameters_schema, saved_defaults(engine, offer.pack.name)
    fields = schema.get("properties")
    team = {k: v for k, v in saved.items() if isinstance(fields, dict) and k in fields}
    return with_defaults(schema, team)


def parameters_for(engine: Engine, offer: Offer, given: JsonObject) -> JsonObject:
    schema = offer.task.parameters_schema or {"additionalProperties": False}
    parameters = default_parameters(engine, offer) | given
    if problems := violations_of(schema, parameters, Code.INVALID_ARGUMENT, "/parameters"):
        raise HubError(*problems)
    # As the run's record will have them: a schema takes 2.0 for an integer, but code does not.
    stored: JsonObject = json.loads(canonical(parameters))
    return stored


@dataclass(frozen=True)
class Asked:
    """A request, read with its caller's rights."""

    engine: Engine
    caller: Caller
    offer: Offer
    request: Request

    def parameters(self) -> JsonObject:
        return parameters_for(self.engine, self.offer, self.request.parameters or {})

    def knowledge(self) -> Lock | None:
        product, build = self.request.product, self.request.build
        engine, reads_index = self.engine, self.offer.task.reads_index
        if reads_index:
            hold_to_knowledge_reader(engine, self.caller.user, "/product")
        try:
            if reads_index and not build:
                lock = engine.knowledge.lock_product(product)
            elif product or build:
                lock = engine.knowledge.lock(product, build)
            else:
                return None
        except RecoverableError as error:
            raise error.placed("/build" if build else "/product") from None
        if not reads_index:
            return lock
        index = engine.shelf.put(snapshot_for(engine, self.caller.user, lock.product))
        return lock.model_copy(update={"index": index})

    def bed(self, parameters: JsonObject, earlier: Locked | None) -> tuple[str, Lock]:
        """The bed and its build. Work that was done for another build moves only when asked to."""
        engine, inherited = self.engine, earlier.lock if earlier else None
        name = parameters.get("bed") or (earlier and earlier.bed)
        if not isinstance(name, str):
            known = ", ".join(each.name for each in engine.lab.beds.all()) or "-"
            raise MESSAGES.error("bed_required", "/parameters/bed", known=known)
        try:
            bed = engine.lab.bed(name.strip())
        except RecoverableError as error:
            raise error.placed("/parameters/bed") from None
        lock = self.knowledge() if self.request.build else inherited
        lock = lock or engine.knowledge.lock(bed.product, bed.build)
        if lock.product != bed.product or not engine.knowledge.is_same_build(
            bed.product, lock.build, bed.build
        ):
            values = {"bed": bed.name, "product": bed.product, "build": bed.build}
            raise MESSAGES.error("bed_has_another_build", "/build", locked=lock.build, **values)
        return bed.name, lock

    def document(self, ref: str) -> Original:
        try:
            return whole_original(self.engine, self.caller, ref, "/target")
        except RecoverableError:
            if not self.offer.task.takes_item_id:
                raise
            # An item's id is its document's, a colon, and a key that may hold colons too.
            parts = ref.strip().split(":", _MOST_ID_PARTS)
            documents = [":".join(parts[:count]) for count in range(len(parts) - 1, 1, -1)]
            for document in (f"{Scheme.SOURCE}:{parts[0]}", *documents):
                with suppress(RecoverableError):
                    return whole_original(self.engine, self.caller, document, "/target")
            raise

    def result(self, ref: str) -> tuple[str, Run]:
        """A completed run that the task takes, and its result. A run's id stands for that."""
        user = self.caller.user
        if ref.strip().startswith("run_"):
            run = run_for(self.engine, user, ref, "/target")
            digest = run.turn.result
        elif ref.strip().startswith(f"{Scheme.RECORD}:"):
            record, run = result_for(self.engine, user, Reference.parse(ref).digest, "/target")
            digest = record.digest
        else:
            raise self.lacks("result_required")
        if run.locked.task not in self.offer.task.takes:
            raise self.lacks("result_required")
        if run.state is not RunState.COMPLETED or digest is None or digest != run.turn.result:
            raise MESSAGES.error("result_not_ready", "/target", run=run.id, state=run.state)
        return digest, run

    def lacks(self, key: str) -> HubError:
        takes = ", ".join(self.offer.task.takes)
        return MESSAGES.error(key, "/target", task=self.offer.name, takes=takes)

    def block(self, projection: Projection) -> Block | None:
        wanted = self.request.block
        found = next((block for block in projection.blocks if block.id == wanted), None)
        if wanted and found is None:
            known = ", ".join(block.id for block in projection.blocks[:50])
            raise MESSAGES.error("block_unknown" if known else "no_blocks", "/block", known=known)
        return found

    def refuse_changes(self, given: Locked, *names: str) -> None:
        """What a run inherits may be named again, but not changed."""
        request = self.request
        asked = self.knowledge() if request.build else None
        bound = {each.source.ref for each in given.sources}
        differs = {
            "block": request.block and request.block != (given.block and given.block.id),
            "product": request.product and given.lock is None,
            "build": asked and asked.root != (given.lock and given.lock.root),
            "sources": any(each.ref not in bound for each in request.sources),
            "parameters": given.parameters | (request.parameters or {}) != given.parameters,
        }
        changed = [name for name in names if differs[name]]
        if changed:
            raise HubError(
                *(MESSAGES.problem("inherited", f"/{name}", name=name) for name in changed)
            )
