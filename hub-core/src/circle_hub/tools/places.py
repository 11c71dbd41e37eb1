"""From a reference in a tool's arguments to something that the caller may read."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Origin, Reference, Role, Scheme

from ..access import Caller, Offers, unavailable
from ..documents import Documents
from ..evidence import Originals
from ..knowledge import Knowledge
from ..references import Citable, DocumentHandle, Place
from ..runs import Run
from ..wiring import wired


@dataclass(frozen=True, slots=True)
class ReadablePlace:
    place: Place
    citable: Citable
    role: Role | None
    in_run: bool


def names_a_record(ref: str) -> bool:
    return ref.strip().startswith(f"{Scheme.RECORD}:")


@wired
class Places:
    documents: Documents
    knowledge: Knowledge
    offers: Offers
    originals: Originals

    def reach(
        self, caller: Caller, ref: str, run: Run | None = None, at: str = "/ref"
    ) -> ReadablePlace:
        """Resolve a reference. The run's own copy of a document is tried first, as it is locked."""
        try:
            if not Reference.is_meant(ref):
                _refuse_an_agent(caller, at)
                ref = self.originals.whole(caller, ref, at).source.ref
            reference = Reference.parse(ref)
            if run and (handle := (citable := run.citable()).handle(reference)):
                return ReadablePlace(
                    citable.place(ref), citable, run.sources[handle.ref].role, True
                )
            _refuse_an_agent(caller, at)
            handle, role = self._outside_a_run(caller, reference, at)
            citable = Citable([handle])
            return ReadablePlace(citable.place(ref), citable, role, False)
        except HubError as error:
            raise error.placed(at) from None

    def _outside_a_run(
        self, caller: Caller, reference: Reference, at: str
    ) -> tuple[DocumentHandle, Role | None]:
        if reference.scheme is Scheme.SOURCE:
            found = self.originals.by_digest(caller, reference.digest, at)
            role = Role.EXPECTED if found.source.origin is Origin.KNOWLEDGE else None
            return self.documents.parse(found.digest, found.source.name), role
        allowed = reference.scheme is Scheme.TREE and self.offers.may_read_knowledge(caller.user)
        root = self.knowledge.root_of(reference.digest) if allowed else None
        if root is None and allowed:
            root = self.knowledge.uploaded.root_of(caller.user.id, reference.digest)
        if root is None:
            raise unavailable("no such root" if allowed else "no workflow pack is assigned", at)
        return self.knowledge.open(root), Role.EXPECTED


def _refuse_an_agent(caller: Caller, at: str) -> None:
    if caller.scope:
        raise unavailable("it is outside the run of an agent's token", at)
