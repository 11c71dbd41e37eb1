"""The workflow pack that reviews a code change."""

from circle_hub_contracts import (
    Checked,
    Document,
    Examples,
    Items,
    Language,
    Limits,
    Manifest,
    Projection,
    Report,
    Result,
    RunContext,
    Standing,
    Submission,
)
from circle_hub_plugins import hookimpl

from .checks import check_proposal, check_review
from .diffs import read_diff
from .examples import examples
from .hunks import project
from .manifest import manifest
from .report import render


@hookimpl
def hub_manifest() -> Manifest:
    return manifest()


@hookimpl
def hub_examples() -> Examples:
    return examples()


@hookimpl
def hub_parse(data: bytes, media_type: str, limits: Limits) -> Document:
    return read_diff(data, media_type, limits)


@hookimpl
def hub_project(run: RunContext, document: Document) -> Projection:
    return project(run.target.document_id if run.target else "", document)


@hookimpl
def hub_check(run: RunContext, submission: Submission, lineage: tuple[Result, ...]) -> Checked:
    return (check_proposal if run.task == "propose" else check_review)(submission, lineage)


@hookimpl
def hub_render(run: RunContext, items: Items, standing: Standing, language: Language) -> Report:
    return render(run, items, standing, language)
