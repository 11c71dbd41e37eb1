"""Starting a run, once for each client key."""

from datetime import datetime, timedelta

from ..records import Kind, digest_of, pointers
from ..wording import MESSAGES
from . import index
from .caller import Caller
from .engine import Engine
from .executing import launch, scripted, settled, take_lease
from .judging import compute
from .locking import Locker
from .lookup import run_for
from .offers import hold_to_knowledge_reader, offer_named
from .own_rules import rules_of
from .request import Request
from .run import Run
from .turns import OvertakenError, keep_turn, shelved


def start(engine: Engine, caller: Caller, request: Request) -> Run:
    offer = offer_named(engine, caller.user, request.task)
    if offer.task.needs_model and not (caller.session or caller.transport_session):
        raise MESSAGES.error("session_required", "/session")
    is_placed = request.product or request.build or request.predecessor
    if rules_of(offer.name).needs_build and not is_placed:
        raise MESSAGES.error("one_required", "/build", names="product, build")
    if request.product or request.build:
        hold_to_knowledge_reader(engine, caller.user, "/product")
    while True:
        key = _ClientKey(engine, caller, request)
        if earlier := key.run():
            return settled(run_for(engine, caller.user, earlier))
        run = Run(engine, caller.user, Locker(engine, caller, offer, request).lock())
        if run.task.repetition:
            run = scripted(run)
        try:
            _keep(run, caller, key)
        except OvertakenError:
            continue
        if run.is_executing:
            launch(run)
        return run_for(engine, caller.user, run.id)


def _keep(run: Run, caller: Caller, key: "_ClientKey") -> None:
    store, stamp = run.engine.store, caller.stamp(run.id, run.locked.session)
    computed = None if run.task.needs_model or run.is_executing else shelved(run, compute(run))
    with store.write() as connection:
        if key.name and not pointers.swap(connection, key.name, key.held, key.taken_by(run)):
            raise OvertakenError
        if not index.add_run(connection, store.append(connection, Kind.RUN, run.locked, stamp)):
            raise OvertakenError
        if run.is_executing:
            take_lease(connection, run)
        if computed:
            keep_turn(connection, run, computed, stamp)


class _ClientKey:
    def __init__(self, engine: Engine, caller: Caller, request: Request) -> None:
        self._store = engine.store
        self._arguments = digest_of(request.model_dump(mode="json"))
        self.name = (
            request.client_key and f"client-key/{digest_of([caller.user.id, request.client_key])}"
        )
        self.held: dict[str, str] | None = None
        if self.name:
            with self._store.read() as connection:
                self.held = pointers.get(connection, self.name)

    def run(self) -> str | None:
        """The run that the key stands for, unless it has expired."""
        lifetime = timedelta(seconds=self._store.settings.client_key_seconds)
        if (
            not self.held
            or self._store.clock() - datetime.fromisoformat(self.held["at"]) >= lifetime
        ):
            return None
        if self.held["arguments"] != self._arguments:
            raise MESSAGES.error("client_key_conflict", "/client_key", run=self.held["run"])
        return self.held["run"]

    def taken_by(self, run: Run) -> dict[str, str]:
        return {"run": run.id, "arguments": self._arguments, "at": self._store.now()}
