"""Tasks that need no model: from the shell, on a schedule, and after a new build."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from circle_hub_contracts import JsonObject, RecoverableError, ReportTable

from ..access import Caller, Offers
from ..assignments import values_of
from ..evidence import Originals
from ..history import FileChecks
from ..knowledge import Index, Knowledge
from ..records import Store
from ..reports import Layouts
from ..runs import Run, RunRequest, Starter
from ..tools import RunDescriptions, Uploads, View, Views
from ..wiring import wired
from .schedule import Schedule

RUN_JOB = "run.start"

log = logging.getLogger(__name__)


@wired
class ComputedRuns:
    store: Store
    knowledge: Knowledge
    offers: Offers
    starter: Starter
    originals: Originals
    uploads: Uploads
    descriptions: RunDescriptions
    views: Views
    file_checks: FileChecks
    schedule: Schedule
    layouts: Layouts

    def compute(self, caller: Caller, request: RunRequest) -> Run:
        """The target may also be the path of a file or a folder."""
        self.file_checks.check_task(caller, request.task)
        target = request.target
        is_named = target and (":" in target or target.startswith("run_"))
        if target and (not is_named or Path(target[:1000]).exists()):
            target = self.originals.keep(caller, *self.uploads.read_path(Path(target)))
        return self.starter.start(caller, request.model_copy(update={"target": target}))

    def as_declared(self, caller: Caller, task: str, texts: Mapping[str, str]) -> JsonObject:
        """Parse parameters by their declared types, so that the text `10.10` stays a text."""
        fields: Any = self.offers.named(caller.user, task).task.parameters_schema.get(
            "properties", {}
        )

        def wants_text(name: str) -> bool:
            field = fields.get(name, {})
            return any(each.get("type") == "string" for each in field.get("anyOf", [field]))

        return {
            name: texts[name] if isinstance(value, int | float) and wants_text(name) else value
            for name, value in values_of(texts).items()
        }

    def whole(self, run: Run, caller: Caller) -> JsonObject:
        facts = self.views.view_of(run, View.FACTS, caller.language).all()
        return self.descriptions.describe(run, caller.language).as_json() | {"facts": [*facts]}

    def tables_of(self, run: Run, caller: Caller) -> tuple[list[str], tuple[ReportTable, ...]]:
        """The messages of the cross-item facts, and the report's tables."""
        summary = [fact.message.to(caller.language) for fact in run.facts if fact.cross_item]
        return summary, self.layouts.report(run, caller.language).tables

    def plan(self, caller: Caller, request: RunRequest, name: str, when: str) -> JsonObject:
        self.file_checks.check_task(caller, request.task)
        if request.target and Path(request.target[:1000]).is_file():
            request = request.model_copy(update={"target": str(Path(request.target).resolve())})
        arguments = request.model_dump(mode="json", exclude_defaults=True)
        return self.schedule.set_job(caller, name, when, RUN_JOB, arguments)

    def scheduled(self, caller: Caller, arguments: JsonObject) -> None:
        self.compute(caller, RunRequest.model_validate(arguments))

    def after_sync(self, caller: Caller, product: str, before: Mapping[str, str]) -> list[str]:
        """The runs of the tasks that follow new builds. `before` has each line's former build."""
        now = self.knowledge.current_builds(product)
        moved = [(before[line], new) for line, new in now.items() if before.get(line, new) != new]
        is_indexed = bool(moved and Index(self.store, product).all())
        runs = []
        for offer in self.offers.of(caller.user):
            parameter = offer.task.after_new_build
            if not parameter or (offer.task.reads_index and not is_indexed):
                continue
            for old, new in moved:
                asked = RunRequest(
                    task=offer.name, product=product, build=new, parameters={parameter: old}
                )
                try:
                    runs.append(self.compute(caller, asked).id)
                except RecoverableError:
                    log.exception("%s could not be run for %s", offer.name, new)
        return runs
