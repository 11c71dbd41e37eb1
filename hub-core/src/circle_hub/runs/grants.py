"""Sharing a run with a user, and withdrawing the share."""

from circle_hub_contracts import JsonObject

from ..access import Caller, require_owner
from ..records import Accounts, Kind, Store
from ..wiring import wired
from ..wording import MESSAGES
from .loading import Runs
from .run import RunSummary
from .storage import rows
from .stored import Share


@wired
class Grants:
    store: Store
    accounts: Accounts
    runs: Runs

    def shared_with(self, run: RunSummary) -> list[str]:
        """The ids of the users with whom the run is shared."""
        return rows.shared_users(run.id, self.store.find(Kind.AUTHORIZATION, run.id))

    def names_shared_with(self, run: RunSummary) -> list[str]:
        """The names of those users. Only the run's owner and admins may see them."""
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
