"""What a run's owner may grant and withdraw: shares, and waivers of faults."""

from dataclasses import dataclass

from circle_hub_contracts import JsonObject, State

from ..access import Caller, require_owner
from ..findings import Waiver, add_waiver, item_digest
from ..records import Accounts, Kind, Store
from ..wording import MESSAGES
from .loading import Runs, fault_digests_of
from .run import RunSummary
from .storage import rows
from .stored import Share


@dataclass(frozen=True)
class Grants:
    store: Store
    accounts: Accounts
    runs: Runs

    def shared_with(self, run: RunSummary) -> list[str]:
        """The users' ids."""
        return rows.shared_users(run.id, self.store.find(Kind.AUTHORIZATION, run.id))

    def names_shared_with(self, run: RunSummary) -> list[str]:
        """Only its owner and the admins are told."""
        if not run.viewer.admin and run.viewer.id != run.inputs.owner:
            return []
        names = self.accounts.names()
        return sorted(names[each] for each in self.shared_with(run))

    def share(self, caller: Caller, run_id: str, name: str) -> JsonObject:
        run = self.runs.get(caller.user, run_id, None)
        require_owner(run.inputs.owner, caller)
        body, by = Share(run=run.id, user=self.accounts.named(name).id), caller.provenance(run.id)
        with self.store.write() as connection:
            record = self.store.append(connection, Kind.AUTHORIZATION, body, by, rows.SHARE)
            rows.add_share(connection, record, run.inputs, run.revision.made)
        return {"run": run.id, "shared_with": name}

    def unshare(self, caller: Caller, run_id: str, name: str) -> JsonObject:
        run = self.runs.get(caller.user, run_id, None)
        require_owner(run.inputs.owner, caller)
        body, by = Share(run=run.id, user=self.accounts.named(name).id), caller.provenance(run.id)
        if body.user not in self.shared_with(run):
            key = "reader_is_author" if body.user in run.inputs.readers else "not_shared"
            raise MESSAGES.error(key, run=run.id, user=name)
        with self.store.write() as connection:
            record = self.store.append(connection, Kind.AUTHORIZATION, body, by, rows.UNSHARE)
            rows.withdraw_share(connection, record, run.inputs)
        return {"run": run.id, "unshared": name}

    def waive(
        self, caller: Caller, run_id: str, fact_id: str, reason: str, withdraw: bool = False
    ) -> JsonObject:
        run = self.runs.get(caller.user, run_id, None)
        require_owner(run.inputs.waiver_of, caller)
        fact = next((fact for fact in run.part.facts if fact.id == fact_id), None)
        if fact is None or fact.state is not State.VIOLATED or run.inputs.target is None:
            raise MESSAGES.error("no_such_fault", id=fact_id[:80])
        if withdraw and (fact.id not in run.waivers or run.waivers[fact.id].withdrawn):
            raise MESSAGES.error("not_waived", id=fact.id)
        if not withdraw and not reason.strip():
            raise MESSAGES.error("waiver_needs_reason")
        waiver = Waiver(
            code=fact.code,
            digest=item_digest(fact, run.items, run.inputs.target.digest),
            fault=fault_digests_of(run.inputs, run.part)[fact.id],
            withdrawn=withdraw,
            reason=reason.strip(),
            by=caller.user.name,
            run=run.id,
        )
        add_waiver(self.store, run.inputs.waiver_of, waiver, caller)
        return {"run": run.id, "unwaived" if withdraw else "waived": fact_id}
