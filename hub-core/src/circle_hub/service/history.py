"""Looking back at runs, and what their owners may do with them."""

from circle_hub_contracts import JsonObject, RunState, Scheme, short_ref

from ..exports import Export, dossier_of, export
from ..records import tables
from ..runs import Caller, Engine, Request, rows, run_for, settled, share, start, visible_to, waive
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
        for row in rows(engine, visible_to(caller.user), *conditions, limit=limit)
    ]


def start_on_file(engine: Engine, caller: Caller, name: str, data: bytes, request: Request) -> str:
    """The id of a new run, whose target is the file."""
    target = uploaded(engine, caller, printable(name), data)["ref"]
    return start(engine, caller, request.model_copy(update={"target": target})).id


def show_run(engine: Engine, caller: Caller, run_id: str) -> JsonObject:
    return described(settled(run_for(engine, caller.user, run_id, None)), caller.language)


def report_file(engine: Engine, caller: Caller, run_id: str, kind: str) -> Export:
    run = settled(run_for(engine, caller.user, run_id, None))
    return export(dossier_of(run, caller.language), kind)


def share_run(engine: Engine, caller: Caller, run_id: str, name: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    share(run, caller, engine.accounts.named(name))
    return {"run": run.id, "shared_with": name}


def waive_fact(engine: Engine, caller: Caller, run_id: str, fact: str, reason: str) -> JsonObject:
    run = run_for(engine, caller.user, run_id, None)
    waive(run, caller, fact, reason)
    return {"run": run.id, "waived": fact}
