"""How a file was read, with lists from which a tester picks another reading."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from starlette.responses import Response

from circle_hub_contracts import JsonObject, ReadingChoices

from ..runs import RunRequest
from ..wording import MESSAGES
from .visit import Visit, go_to

_FIRST_ITEMS = 5


@dataclass(frozen=True, slots=True)
class Subject:
    """What the page is about. It is kept in the URL, so that Back and reload work."""

    task: str
    target: str
    settings: JsonObject
    build: str = ""
    """The product, a space, and the build."""
    after: str = ""
    """The run that a new one continues."""

    def query(self) -> dict[str, str]:
        said = {"task": self.task, "target": self.target, "build": self.build, "after": self.after}
        settings = json.dumps(self.settings, ensure_ascii=False)
        return {name: value for name, value in said.items() if value} | {"settings": settings}

    def request(self) -> RunRequest:
        product, _, build = self.build.partition(" ")
        return RunRequest(
            task=self.task,
            target=self.target,
            product=product or None,
            build=build or None,
            parameters=self.settings,
            predecessor=self.after or None,
        )


def of_run(visit: Visit) -> Response:
    hub, caller = visit.hub, visit.caller
    run = hub.runs.get(caller.user, visit.part("run"), None)
    inputs, task = run.inputs, run.inputs.task
    if inputs.target is None:
        raise MESSAGES.error("page_unknown")
    if run.task.needs_model:
        manifest = hub.offers.named(caller.user, task).pack.manifest
        task = f"{manifest.name}.{manifest.check_task}" if manifest.check_task else task
    subject = Subject(
        task,
        inputs.target.source.ref,
        inputs.coverage.settings if inputs.coverage else {},
        f"{inputs.lock.product} {inputs.lock.build}" if inputs.lock else "",
        run.id if (inputs.task, inputs.owner) == (task, caller.user.id) else "",
    )
    return page(visit, subject)


def show(visit: Visit) -> Response:
    return page(visit, _subject(visit.asked))


def page(visit: Visit, subject: Subject) -> Response:
    hub, caller = visit.hub, visit.caller
    preview = hub.readings.preview(caller, subject.task, subject.target, subject.settings)
    items = preview.projection.items if preview.projection else None
    return visit.page(
        "reading",
        preview.error,
        subject=subject,
        preview=preview,
        first=[items[at].fields for at in range(min(len(items), _FIRST_ITEMS))] if items else [],
        may_check=not hub.offers.named(caller.user, subject.task).task.needs_model,
        as_toml="\n".join(f"{name} = {_toml(value)}" for name, value in subject.settings.items()),
    )


def choose(visit: Visit) -> Response:
    hub, caller, subject = visit.hub, visit.caller, _subject(visit.sent)
    if choices := hub.offers.named(caller.user, subject.task).pack.manifest.reading:
        subject = replace(subject, settings=_chosen(visit, choices, subject.settings))
    action = visit.sent("action")
    if action == "read":
        return go_to("/reading", **subject.query())
    hub.file_checks.check_task(caller, subject.task)
    if hub.readings.preview(caller, subject.task, subject.target, subject.settings).error:
        return page(visit, subject)
    run = hub.starter.start(caller, subject.request())
    if action != "save":
        return go_to(f"/runs/{run.id}")
    hub.readings.save(caller, subject.task, subject.target, subject.settings)
    return go_to(f"/runs/{run.id}", done="reading_saved")


def _subject(field: Callable[[str], str]) -> Subject:
    try:
        settings = json.loads(field("settings") or "{}")
    except (ValueError, RecursionError):
        settings = None
    # An id of a business system would be fetched, and a link alone must not do that.
    if not isinstance(settings, dict) or not field("target").startswith("src:"):
        raise MESSAGES.error("page_unknown")
    return Subject(field("task"), field("target"), settings, field("build"), field("after"))


def _chosen(visit: Visit, choices: ReadingChoices, before: JsonObject) -> JsonObject:
    """The reading that the form chose. A drop-down left on its first entry sets nothing."""
    columns = {name: said for name in choices.fields if (said := visit.sent(f"column.{name}"))}
    chosen: JsonObject = {
        choices.rule: visit.sent("rule") or None,
        choices.columns: {**columns} or None,
    }
    for name in choices.numbers:
        text = visit.sent(f"number.{name}")
        chosen[name] = int(text) if text.isdecimal() and len(text) < 4 else None
    return {name: value for name, value in (before | chosen).items() if value is not None}


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
