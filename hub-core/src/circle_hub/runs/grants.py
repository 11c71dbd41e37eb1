"""What people decide about a run: who else may read it, waivers, and overrulings."""

from circle_hub_contracts import RunState

from ..records import Kind, User
from ..wording import MESSAGES
from . import index, overrulings, waivers
from .caller import Caller
from .run import Run
from .stored import Share


def shared_with(run: Run) -> list[str]:
    """The users' ids."""
    return index.shared_users(run.id, run.engine.store.find(Kind.AUTHORIZATION, run.id))


def share(run: Run, caller: Caller, user: User) -> None:
    hold_to_owner(run.locked.owner, caller)
    store, body = run.engine.store, Share(run=run.id, user=user.id)
    with store.write() as connection:
        record = store.append(
            connection, Kind.AUTHORIZATION, body, caller.stamp(run.id), index.SHARE
        )
        index.add_share(connection, record, run.locked, run.turn.made)


def unshare(run: Run, caller: Caller, user: User) -> None:
    hold_to_owner(run.locked.owner, caller)
    if user.id not in shared_with(run):
        key = "reader_is_author" if user.id in run.locked.readers else "not_shared"
        raise MESSAGES.error(key, run=run.id, user=user.name)
    store, body = run.engine.store, Share(run=run.id, user=user.id)
    with store.write() as connection:
        record = store.append(
            connection, Kind.AUTHORIZATION, body, caller.stamp(run.id), index.UNSHARE
        )
        index.withdraw_share(connection, record, run.locked)


def waive(run: Run, caller: Caller, fact_id: str, reason: str, withdraw: bool = False) -> None:
    hold_to_owner(run.locked.waiver_of, caller)
    fact = next((fact for fact in run.material.facts if fact.id == fact_id), None)
    if fact is None or fact.id not in run.fault_digests or run.locked.target is None:
        raise MESSAGES.error("no_such_fault", id=fact_id[:80])
    if withdraw and (fact.id not in run.waivers or run.waivers[fact.id].withdrawn):
        raise MESSAGES.error("not_waived", id=fact.id)
    if not withdraw and not reason.strip():
        raise MESSAGES.error("waiver_needs_reason")
    waiver = waivers.Waiver(
        code=fact.code,
        digest=waivers.item_digest(fact, run.items, run.locked.target.digest),
        fault=run.fault_digests[fact.id],
        withdrawn=withdraw,
        reason=reason.strip(),
        by=caller.user.name,
        run=run.id,
    )
    stamp = caller.stamp(waivers.subject(run.locked.waiver_of))
    with run.engine.store.write() as connection:
        run.engine.store.append(connection, Kind.AUTHORIZATION, waiver, stamp, waivers.SCHEMA)


def overrule(run: Run, caller: Caller, reason: str) -> None:
    if not caller.user.admin:
        raise MESSAGES.error("admin_only")
    if run.state is not RunState.COMPLETED or not run.locked.handed_over:
        raise MESSAGES.error("nothing_to_overrule", run=run.id)
    if not reason.strip():
        raise MESSAGES.error("overruling_needs_reason")
    store, stamp = run.engine.store, caller.stamp(overrulings.SUBJECT)
    body = overrulings.Overruling(run=run.id, by=caller.user.name, reason=reason.strip())
    with store.write() as connection:
        store.append(connection, Kind.AUTHORIZATION, body, stamp, overrulings.SCHEMA)


def hold_to_owner(owner: str, caller: Caller) -> None:
    if owner != caller.user.id and not caller.user.admin:
        raise MESSAGES.error("not_the_owner", "/run")
