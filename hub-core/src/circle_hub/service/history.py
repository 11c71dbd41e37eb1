"""Looking back at runs, and what their owners may do with them."""

from circle_hub_contracts import JsonObject, RunState, Scheme, short_ref

from ..exports import Export, dossier_of, export
from ..records import tables
from ..runs import (
    Caller,
    Engine,
    Request,
    Run,
    overrule,
    rows,
    run_for,
    settled,
    share,
    shared_with,
    start,
    unshare,
    waive,
)
from .run_search import as_waived
from .starting import described
from .uploading import printable, uploaded


def list_runs(
    engine: Engine,
    caller: Caller,
    *,
    state: RunState | None = None,
    task: str | None = None,
    limit: int | None = None,
) -> list[JsonObject]:
    """The most recently changed first."""
    wanted = {"state": state and state.value, "task": task}
    conditions = [tables.runs.c[name] == value for name, value in wanted.items() if value]
    names = engine.accounts.names()
    return [
        {
            "run": row.id,
            "task": row.task,
            "state": row.state.value,
            "title": row.title,
            "owner": names.get(row.owner),
            "lineage": row.lineage,
            "block": row.block,
            "created_at": row.created_at,
            "result": row.result and short_ref(Scheme.RECORD, row.result),
            "outcome": row.outcome,
        }
        for row in as_waived(engine, caller, rows(engine, caller.user, *conditions, limit=limit))
    ]


def start_on_file(engine: Engine, caller: Caller, name: str, data: bytes, request: Request) -> str:
    """The id of a new run, whose target is the file."""
    target = uploaded(engine, caller, printable(name), data)["ref"]
    return start(engine, caller, request.model_copy(update={"target": target})).id


def show_run(engine: Engine, caller: Caller, run_id: str) -> JsonObject:
    run = settled(run_for(engine, caller.user, run_id, None))
    return described(run, caller.language) | {"shared_with": [*sharers(run)]}


def sharers(run: Run) -> list[str]:
    """The names of those with whom it is shared, for its owner and for admins."""
    if not run.viewer.admin and run.viewer.id != run.locked.owner:
        return []
    names = run.engine.accounts.names()
    return sorted(names[each] for each in shared_with(run))


def report_file(
    engine: Engine, caller: Caller, run_id: str, kind: str, path: str | None = None
) -> Export:
    run = settled(run_for(engine, caller.user, run_id, None))
    return export(dossier_of(run, caller.language), kind, path)


def share_run(engine: Engine, caller: Caller, run_id: str, name: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    share(run, caller, engine.accounts.named(name))
    return {"run": run.id, "shared_with": name}


def waive_fact(engine: Engine, caller: Caller, run_id: str, fact: str, reason: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    waive(run, caller, fact, reason)
    return {"run": run.id, "waived": fact}


def unwaive_fact(engine: Engine, caller: Caller, run_id: str, fact: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    waive(run, caller, fact, "", withdraw=True)
    return {"run": run.id, "unwaived": fact}


def unshare_run(engine: Engine, caller: Caller, run_id: str, name: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    unshare(run, caller, engine.accounts.named(name))
    return {"run": run.id, "unshared": name}


def overrule_run(engine: Engine, caller: Caller, run_id: str, reason: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    overrule(run, caller, reason)
    return {"run": run.id, "overruled": True}
