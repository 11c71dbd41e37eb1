"""From a reference in a tool's arguments to something that the caller may read."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Origin, Reference, Role, Scheme

from ..references import Citable, Held, Place
from ..runs import may_read_knowledge, original, unavailable, whole_original
from .calls import Call


@dataclass(frozen=True, slots=True)
class Reached:
    place: Place
    citable: Citable
    role: Role | None
    in_run: bool


def names_a_record(ref: str) -> bool:
    return ref.strip().startswith(f"{Scheme.RECORD}:")


def reach(call: Call, ref: str) -> Reached:
    """A run's own copy of a document comes first: it is the one that the run locked."""
    try:
        if not Reference.is_meant(ref):
            ref = whole_original(call.engine, call.caller, ref, "/ref").source.ref
        reference = Reference.parse(ref)
        if call.run and (held := (citable := call.run.citable()).held(reference)):
            return Reached(citable.place(ref), citable, call.run.sources[held.ref].role, True)
        held, role = _outside_a_run(call, reference)
        citable = Citable([held])
        return Reached(citable.place(ref), citable, role, False)
    except HubError as error:
        raise error.placed("/ref") from None


def _outside_a_run(call: Call, reference: Reference) -> tuple[Held, Role | None]:
    engine = call.engine
    if reference.scheme is Scheme.SOURCE:
        found = original(engine, call.caller, reference.digest, "/ref")
        role = Role.EXPECTED if found.source.origin is Origin.KNOWLEDGE else None
        return engine.documents.parse(found.digest, found.source.name), role
    allowed = reference.scheme is Scheme.TREE and may_read_knowledge(engine, call.caller.user)
    root = engine.knowledge.root_of(reference.digest) if allowed else None
    if root is None:
        raise unavailable("no such root" if allowed else "no workflow pack is assigned", "/ref")
    return engine.knowledge.open(root), Role.EXPECTED
