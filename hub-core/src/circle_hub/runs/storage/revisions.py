"""Storing a run's next revision: first its objects, then its records by compare-and-swap."""

from sqlalchemy import Connection

from circle_hub_contracts import Mode, RunState

from ...records import Kind, Provenance, ShapeStore, Store
from ...wiring import wired
from ..next_revision import PendingRevision
from ..run import Run
from ..stored import Refusal, RunRevision
from . import rows


class OvertakenError(Exception):
    """Another call was stored first: a submission, a successor, or a run with that client key."""


@wired
class Revisions:
    store: Store
    shapes: ShapeStore

    def prepared(self, decision: PendingRevision, **changes: object) -> PendingRevision:
        """Store the decision's objects. Call it before the transaction, to keep that short."""
        if decision.errors:
            changes["refusal"] = self.shapes.put(Refusal(errors=decision.errors))
        if decision.assessment:
            changes["assessment"] = self.shapes.put(decision.assessment)
        revision = decision.revision.changed(sandboxed=self.store.settings.sandboxed, **changes)
        return PendingRevision(revision, decision.errors, decision.accepted)

    def append(
        self, connection: Connection, run: Run, decision: PendingRevision, by: Provenance
    ) -> RunRevision:
        revision = decision.revision
        if decision.accepted:
            digest = self.store.append(connection, Kind.CLAIM, decision.accepted, by).digest
            if run.state is RunState.COMPLETED:
                revision = revision.changed(commentary=digest)
            elif revision.mode is Mode.FINAL:
                revision = revision.changed(result=digest, checkpoint=None)
            else:
                revision = revision.changed(checkpoint=digest)
        if not rows.add_revision(
            connection, self.store.append(connection, Kind.VALIDATION_RESULT, revision, by)
        ):
            raise OvertakenError
        rows.add_made(connection, run.inputs, revision.made)
        return revision
