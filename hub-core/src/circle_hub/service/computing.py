"""Tasks that need no model: from the shell, on a schedule, and after a new build."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from circle_hub_contracts import JsonObject, RecoverableError, ReportTable, RunState, State

from ..assignments import values_of
from ..knowledge import Index
from ..runs import (
    Caller,
    Engine,
    Request,
    Run,
    again,
    offer_named,
    offers,
    progress,
    report,
    settled,
    start,
)
from . import schedule
from .checking import check_task
from .starting import described
from .uploading import printable, read_local, uploaded
from .views import View, view_of

ACTION = "run.start"
_LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


def compute(engine: Engine, caller: Caller, request: Request) -> Run:
    """The target may also be the path of a file."""
    check_task(engine, caller, request.task)
    target = request.target
    is_named = target and (":" in target or target.startswith("run_"))
    if target and (not is_named or Path(target[:1000]).is_file()):
        data = read_local(Path(target), engine.limits)
        target = str(uploaded(engine, caller, printable(Path(target).name), data)["ref"])
    return start(engine, caller, request.model_copy(update={"target": target}))


def followed(run: Run) -> Iterator[int]:
    """The number of each attempt of an execution, as it ends."""
    shown = 0
    while run.is_executing:
        run.engine.background.wait(run.id, _LOOK_SECONDS)
        run = settled(again(run))
        done = progress(run)[0]
        yield from range(shown, done)
        shown = max(shown, done)


def as_declared(engine: Engine, caller: Caller, task: str, texts: Mapping[str, str]) -> JsonObject:
    """`10.10` reads as a number, but stays as it was typed where the task wants text."""
    fields: Any = offer_named(engine, caller.user, task).task.parameters_schema.get(
        "properties", {}
    )

    def wants_text(name: str) -> bool:
        field = fields.get(name, {})
        return any(each.get("type") == "string" for each in field.get("anyOf", [field]))

    return {
        name: texts[name] if isinstance(value, int | float) and wants_text(name) else value
        for name, value in values_of(texts).items()
    }


def whole(run: Run, caller: Caller) -> JsonObject:
    facts = view_of(run, View.FACTS, caller.language).all()
    return described(run, caller.language) | {"facts": [*facts]}


def tables(run: Run, caller: Caller) -> tuple[list[str], tuple[ReportTable, ...]]:
    """What is said across items, and the report's tables."""
    summary = [fact.message.to(caller.language) for fact in run.facts if fact.cross_item]
    return summary, report(run, caller.language).tables


def plan(engine: Engine, caller: Caller, request: Request, name: str, when: str) -> JsonObject:
    check_task(engine, caller, request.task)
    if request.target and Path(request.target[:1000]).is_file():
        request = request.model_copy(update={"target": str(Path(request.target).resolve())})
    arguments = request.model_dump(mode="json", exclude_defaults=True)
    return schedule.set_job(engine, caller, name, when, ACTION, arguments)


def scheduled(engine: Engine, caller: Caller, arguments: JsonObject) -> None:
    compute(engine, caller, Request.model_validate(arguments))


def after_sync(
    engine: Engine, caller: Caller, product: str, before: Mapping[str, str]
) -> list[str]:
    """The runs of the tasks that follow new builds. `before` has each line's former build."""
    now = engine.knowledge.current_builds(product)
    moved = [(before[line], new) for line, new in now.items() if before.get(line, new) != new]
    is_indexed = bool(moved and Index(engine.store, product).all())
    runs = []
    for offer in offers(engine, caller.user):
        parameter = offer.task.after_new_build
        if not parameter or (offer.task.reads_index and not is_indexed):
            continue
        for old, new in moved:
            asked = Request(
                task=offer.name, product=product, build=new, parameters={parameter: old}
            )
            try:
                runs.append(compute(engine, caller, asked).id)
            except RecoverableError:
                log.exception("%s could not be run for %s", offer.name, new)
    return runs


def is_inconclusive(run: Run) -> bool:
    """Whether an execution ended without a result for something that it was to try."""
    if run.locked.script is None:
        return False
    tried = {None, *(routine.item for routine in run.script.routines)}
    unknown = (fact for fact in run.facts if fact.state is State.UNKNOWN and fact.item in tried)
    return run.state is not RunState.COMPLETED or any(unknown)
