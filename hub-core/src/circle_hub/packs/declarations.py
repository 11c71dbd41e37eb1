"""What is wrong in a manifest, found without running a task."""

import re
from collections.abc import Iterator
from typing import Any

from packaging.version import InvalidVersion, Version
from pydantic import BaseModel

from circle_hub_contracts import (
    CATALOG_CHECK,
    Code,
    Manifest,
    PackKind,
    Problem,
    RequirementKind,
    TargetKind,
    Task,
    Text,
)
from circle_hub_plugins import JUDGES

from ..checks import violations_of
from ..wording import MESSAGES
from .fetching import own_wheels
from .versions import ASSIGNABLE_KINDS, PackVersion

_CHINESE = re.compile("[\u3400-\u9fff]")
_HOOKS_OF_A_KIND = {
    PackKind.WORKFLOW: (),
    PackKind.PRODUCT: ("hub_name_build", "hub_file_under", "hub_produce"),
    PackKind.SYSTEM: (),
    PackKind.EXTENSION: (),
}


def fault(key: str, /, **values: object) -> Problem:
    return MESSAGES.problem(f"conform_{key}", None, **values)


def faults_of_manifest(pack: PackVersion) -> Iterator[Problem]:
    manifest = pack.manifest
    yield from (fault("hook", hook=hook) for hook in _hooks_needed(manifest) if not pack.has(hook))
    if (manifest.kind is PackKind.WORKFLOW) != bool(manifest.tasks):
        yield fault("tasks")
    yield from (
        fault("code", code=code, name=pack.name)
        for code in (*manifest.codes, *(rule.code for rule in manifest.rules))
        if not code.startswith(f"{pack.name}.")
    )
    may_extend = manifest.kind in ASSIGNABLE_KINDS
    needs_to = manifest.kind is PackKind.EXTENSION
    if (manifest.extends and not may_extend) or (needs_to and not manifest.extends):
        yield fault("extends")
    codes = [rule.code for rule in manifest.rules]
    yield from (fault("repeated", what=code) for code in set(codes) if codes.count(code) > 1)
    yield from _labels(manifest, "manifest", in_both=pack.distribution in own_wheels())
    yield from _criterion_changes(manifest, pack.version)
    names = [task.name for task in manifest.tasks]
    yield from (fault("repeated", what=name) for name in set(names) if names.count(name) > 1)
    without_model = [task.name for task in manifest.tasks if not task.needs_model]
    if manifest.check_task not in (None, *without_model):
        yield fault("unknown", what=f"check_task {manifest.check_task}")
    shapes = {(task.name, each.id) for task in manifest.tasks for each in task.requirements}
    for ruling in manifest.rulings:
        if (ruling.task, ruling.requirement) not in shapes:
            yield fault("unknown", what=f"rulings: {ruling.task}, {ruling.requirement}")
    for task in manifest.tasks:
        yield from _task(pack, task)


def _hooks_needed(manifest: Manifest) -> Iterator[str]:
    yield from _HOOKS_OF_A_KIND[manifest.kind]
    if manifest.extends and manifest.rules:
        yield "hub_apply_rules"
    if manifest.extends and manifest.formats:
        yield "hub_parse"
    if manifest.kind is PackKind.SYSTEM and (manifest.system or not manifest.executors):
        yield "hub_connect"
    if any(each.transport == "tcp" for each in manifest.executors):
        yield from ("hub_encode", "hub_decode")
    if manifest.product and manifest.product.device:
        yield "hub_identify"
    if any(task.repetition for task in manifest.tasks):
        yield from ("hub_script", "hub_expect")


def _labels(value: object, where: str, in_both: bool) -> Iterator[Problem]:
    """The Hub's own packs have both languages, though a name may be the same in both."""
    if isinstance(value, Text):
        untranslated = " " in value.zh.strip() and not _CHINESE.search(value.zh)
        if not (value.zh.strip() or value.en.strip()):
            yield fault("label_empty", where=where)
        elif in_both and (untranslated or not (value.zh.strip() and value.en.strip())):
            yield fault("label", where=where)
    elif isinstance(value, BaseModel | dict):
        for name, each in dict(value).items():
            yield from _labels(each, f"{where}.{name}", in_both)
    elif isinstance(value, tuple):
        for at, each in enumerate(value):
            yield from _labels(each, f"{where}[{at}]", in_both)


def _criterion_changes(manifest: Manifest, version: str) -> Iterator[Problem]:
    for change in manifest.criterion_changes:
        try:
            is_released = Version(change.version) <= Version(version)
        except InvalidVersion:
            is_released = False
        if not is_released:
            yield fault("criterion", declared=change.version, version=version)


def _task(pack: PackVersion, task: Task) -> Iterator[Problem]:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        for schema in (task.parameters_schema, task.result_schema):
            Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        yield fault("schema", task=task.name, cause=error.message[:200])
        return
    if task.target is TargetKind.DOCUMENT and not pack.has("hub_project"):
        yield fault("hook", hook="hub_project")
    if task.repetition and (task.needs_model or not task.on_bed):
        yield fault("executes", task=task.name)
    if task.needs_model:
        if not task.procedure.strip():
            yield fault("procedure", task=task.name)
        for problem in violations_of(task.result_schema, task.example, Code.SCHEMA_INVALID, "")[:3]:
            yield fault("example", task=task.name, cause=problem.message)
    fields: Any = task.result_schema.get("properties", {})
    judged = {field[JUDGES] for field in fields.values() if JUDGES in field}
    judgments = {each.id for each in task.requirements if each.kind is RequirementKind.JUDGMENT}
    yield from (
        fault("unknown", what=f"{task.name}: judges({name!r})") for name in judged - judgments
    )
    for each in task.requirements:
        if each.check not in (None, CATALOG_CHECK):
            yield fault("unknown", what=f"{task.name}: check {each.check}")
