"""From a reference in a tool's arguments to something that the caller may read."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Origin, Reference, Role, Scheme

from ..access import Offers, unavailable
from ..documents import Documents
from ..evidence import Originals
from ..knowledge import Knowledge
from ..references import Citable, Held, Place
from .calls import Call


@dataclass(frozen=True, slots=True)
class Reached:
    place: Place
    citable: Citable
    role: Role | None
    in_run: bool


def names_a_record(ref: str) -> bool:
    return ref.strip().startswith(f"{Scheme.RECORD}:")


@dataclass(frozen=True)
class Places:
    documents: Documents
    knowledge: Knowledge
    offers: Offers
    originals: Originals

    def reach(self, call: Call, ref: str) -> Reached:
        """A run's own copy of a document comes first: it is the one that the run inputs."""
        try:
            if not Reference.is_meant(ref):
                ref = self.originals.whole(call.caller, ref, "/ref").source.ref
            reference = Reference.parse(ref)
            if call.run and (held := (citable := call.run.citable()).held(reference)):
                return Reached(citable.place(ref), citable, call.run.sources[held.ref].role, True)
            held, role = self._outside_a_run(call, reference)
            citable = Citable([held])
            return Reached(citable.place(ref), citable, role, False)
        except HubError as error:
            raise error.placed("/ref") from None

    def _outside_a_run(self, call: Call, reference: Reference) -> tuple[Held, Role | None]:
        if reference.scheme is Scheme.SOURCE:
            found = self.originals.by_digest(call.caller, reference.digest, "/ref")
            role = Role.EXPECTED if found.source.origin is Origin.KNOWLEDGE else None
            return self.documents.parse(found.digest, found.source.name), role
        allowed = reference.scheme is Scheme.TREE and self.offers.may_read_knowledge(
            call.caller.user
        )
        root = self.knowledge.root_of(reference.digest) if allowed else None
        if root is None:
            raise unavailable("no such root" if allowed else "no workflow pack is assigned", "/ref")
        return self.knowledge.open(root), Role.EXPECTED
