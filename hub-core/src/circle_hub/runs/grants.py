"""What the owner of a run may grant: another reader, and the waiver of a fact."""

from circle_hub_contracts import State

from ..records import Kind, User
from ..wording import MESSAGES
from . import index, waivers
from .caller import Caller
from .run import Run
from .stored import Share


def share(run: Run, caller: Caller, user: User) -> None:
    hold_to_owner(run.locked.owner, caller)
    store, body = run.engine.store, Share(run=run.id, user=user.id)
    with store.write() as connection:
        record = store.append(connection, Kind.AUTHORIZATION, body, caller.stamp(run.id), "share@1")
        index.add_share(connection, record, run.locked, run.turn.made)


def waive(run: Run, caller: Caller, fact_id: str, reason: str) -> None:
    hold_to_owner(run.locked.waiver_of, caller)
    faults = (fact for fact in run.material.facts if fact.state is State.VIOLATED)
    fact = next((fact for fact in faults if fact.id == fact_id), None)
    if fact is None or run.locked.target is None:
        raise MESSAGES.error("no_such_fault", id=fact_id[:80])
    if not reason.strip():
        raise MESSAGES.error("waiver_needs_reason")
    waiver = waivers.Waiver(
        code=fact.code,
        digest=waivers.unchanged_digest(fact, run.items, run.locked.target.digest),
        reason=reason.strip(),
        by=caller.user.name,
        run=run.id,
    )
    stamp = caller.stamp(waivers.subject(run.locked.waiver_of))
    with run.engine.store.write() as connection:
        run.engine.store.append(connection, Kind.AUTHORIZATION, waiver, stamp, waivers.SCHEMA)


def hold_to_owner(owner: str, caller: Caller) -> None:
    if owner != caller.user.id and not caller.user.admin:
        raise MESSAGES.error("not_the_owner", "/run")
