"""Starting a run, once for each client key."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from ...access import Caller, Offers
from ...evidence import Original
from ...records import Kind, Store, digest_of, pointers
from ...wiring import wired
from ...wording import MESSAGES
from ..driver import DriverFor
from ..loading import Runs
from ..next_revision import on_computed
from ..pack_calls import PackCalls
from ..run import Run
from ..storage import rows
from ..storage.revisions import OvertakenError, Revisions
from .inputs import InputsBuilder
from .request import RunRequest, Start


@wired
class Starter:
    store: Store
    offers: Offers
    runs: Runs
    revisions: Revisions
    pack_calls: PackCalls
    inputs: InputsBuilder
    driver_for: DriverFor

    def start(self, caller: Caller, request: RunRequest, unstored: Original | None = None) -> Run:
        """`unstored` is the request's target. It is uploaded while its pack reads it."""
        offer = self.offers.named(caller.user, request.task)
        start = Start(caller, offer, request, unstored)
        if offer.task.needs_model and not start.session:
            raise MESSAGES.error("session_required", "/session")
        if request.product or request.build:
            self.offers.require_knowledge(caller.user, "/product")
        while True:
            key = _ClientKey(self.store, caller, request)
            if earlier := key.run():
                return self.runs.get(caller.user, earlier)
            run = self.runs.new(caller.user, self.inputs.build(start))
            try:
                self.driver_for(offer.name, run.task).start(run, partial(self._save, caller, key))
            except OvertakenError:
                continue
            return self.runs.again(run)

    def _save(
        self,
        caller: Caller,
        key: "_ClientKey",
        run: Run,
        also: Callable[[Connection], None] | None = None,
    ) -> None:
        by, computed = caller.provenance(run.id, run.inputs.session), None
        if not run.task.needs_model and not run.is_executing:
            computed = self.revisions.prepared(on_computed(run, self.pack_calls.check(run, None)))
        with self.store.write() as connection:
            if key.name and not pointers.swap(connection, key.name, key.handle, key.taken_by(run)):
                raise OvertakenError
            if not rows.add_run(
                connection, self.store.append(connection, Kind.RUN, run.inputs, by)
            ):
                raise OvertakenError
            if also:
                also(connection)
            if computed:
                self.revisions.append(connection, run, computed, by)


class _ClientKey:
    def __init__(self, store: Store, caller: Caller, request: RunRequest) -> None:
        self._store = store
        self._arguments = digest_of(request.model_dump(mode="json"))
        self.name = (
            request.client_key and f"client-key/{digest_of([caller.user.id, request.client_key])}"
        )
        self.handle: dict[str, str] | None = None
        if self.name:
            with store.read() as connection:
                self.handle = pointers.get(connection, self.name)

    def run(self) -> str | None:
        """The id of the run that was started with this key, unless the key has expired."""
        lifetime = timedelta(seconds=self._store.settings.client_key_seconds)
        if (
            not self.handle
            or self._store.clock() - datetime.fromisoformat(self.handle["at"]) >= lifetime
        ):
            return None
        if self.handle["arguments"] != self._arguments:
            raise MESSAGES.error("client_key_conflict", "/client_key", run=self.handle["run"])
        return self.handle["run"]

    def taken_by(self, run: Run) -> dict[str, str]:
        return {"run": run.id, "arguments": self._arguments, "at": self._store.now()}
