"""A task that needs no model, on one file, with its whole answer."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, JsonObject

from ..runs import Caller, Engine, Request, Run, offer_named, start, usable_packs
from ..wording import MESSAGES
from .calls import problem_json
from .starting import projection
from .uploading import uploaded
from .views import View, view_of


@dataclass(frozen=True, slots=True)
class FileCheck:
    body: JsonObject
    run: Run | None = None

    @property
    def found_a_fault(self) -> bool:
        return self.run is not None and self.run.has_a_fault


def check_task(engine: Engine, caller: Caller, task: str | None = None) -> str:
    """The core has no task of its own: a pack's manifest names the one to use."""
    if task is not None:
        if offer_named(engine, caller.user, task).task.needs_model:
            raise MESSAGES.error("task_needs_model", task=task)
        return task
    packs = usable_packs(engine, caller.user)
    named = [f"{p.name}.{p.manifest.check_task}" for p in packs if p.manifest.check_task]
    if len(named) != 1:
        raise MESSAGES.error(
            "check_task_many" if named else "check_task_none", known=", ".join(named)
        )
    return named[0]


def check_file(
    engine: Engine, caller: Caller, name: str, data: bytes, request: Request
) -> FileCheck:
    try:
        target = uploaded(engine, caller, name, data)["ref"]
        run = start(engine, caller, request.model_copy(update={"target": target}))
    except HubError as error:
        return unchecked(caller, error)
    body: JsonObject = {
        "projection": projection(run),
        "items": [*view_of(run, View.ITEMS, caller.language).all()],
        "facts": [*view_of(run, View.FACTS, caller.language).all()],
        "errors": [],
    }
    return FileCheck(body, run)


def unchecked(caller: Caller, error: HubError) -> FileCheck:
    errors = [problem_json(problem, caller.language) for problem in error.problems]
    return FileCheck({"projection": None, "items": [], "facts": [], "errors": [*errors]})
