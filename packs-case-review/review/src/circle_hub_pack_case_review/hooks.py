"""The pack's entry point."""

from functools import lru_cache

from pydantic_core import to_json

from circle_hub_contracts import (
    Answers,
    Checked,
    Document,
    Examples,
    Items,
    JsonObject,
    Language,
    Manifest,
    Member,
    Needs,
    Planted,
    Projection,
    Report,
    Role,
    RunContext,
    Standing,
    Submission,
)
from circle_hub_plugins import hookimpl

from .case_items import CaseItems, reading_from, unplaced_cases
from .checks import check_draft, check_verification
from .examples import examples
from .indexing import indexed_cases
from .manifest import manifest
from .parameters import ReviewParameters
from .planting import plant
from .projection import items_from, project, read_items
from .readers import read_member
from .readers.folders import as_text, read_members
from .report import render
from .roles import is_case_list
from .wording import MESSAGES


@hookimpl
def hub_manifest() -> Manifest:
    return manifest()


@hookimpl
def hub_examples() -> Examples:
    return examples()


@hookimpl
def hub_read_items(run: RunContext, document: Document) -> Items:
    return _case_items(run, document, None)


@hookimpl
def hub_read_member(
    run: RunContext, name: str, document: Document, items: Items | None
) -> str | None:
    if items is not None:
        return as_text(name, reading_from(items, document))
    return as_text(name, read_member(name, document, _parameters(to_json(run.parameters))))


@hookimpl
def hub_project(
    run: RunContext,
    document: Document,
    answers: Answers,
    items: Items | None = None,
    members: tuple[Member, ...] | None = None,
) -> Projection | Needs:
    parameters = ReviewParameters.model_validate(run.parameters)
    if members is not None and run.target:
        size = sum(last - first + 1 for first, last in (each.extent for each in members))
        cases = items_from(run.target, read_members(members))
        return project(run, document, cases, parameters, answers, (0, size - 1))
    cases = items if isinstance(items, CaseItems) else _case_items(run, document, items)
    return project(run, document, cases, parameters, answers, document.extent)


@hookimpl
def hub_force_role(run: RunContext, document: Document) -> Role | None:
    parameters = ReviewParameters.model_validate(run.parameters)
    return Role.HINT if is_case_list(document, parameters) else None


@hookimpl
def hub_check(run: RunContext, fault_count: int, submission: Submission | None) -> Checked:
    if submission is None:
        return Checked(outcome={"faults": fault_count})
    return check_verification(submission) if run.task == "verify" else check_draft(submission)


@hookimpl
def hub_plant(
    document: Document, seed: int, parameters: JsonObject, items: Items | None = None
) -> Planted:
    cases = indexed_cases(document, parameters) if items is None else unplaced_cases(items)
    return plant(document.title, cases, seed)


@hookimpl
def hub_render(
    run: RunContext, cited_items: Items, standing: Standing, language: Language
) -> Report:
    return render(run, cited_items, standing, language)


@lru_cache(maxsize=4)
def _parameters(as_json: bytes) -> ReviewParameters:
    return ReviewParameters.model_validate_json(as_json)


def _case_items(run: RunContext, document: Document, found: Items | None) -> CaseItems:
    if run.target is None:
        raise MESSAGES.error("target_required")
    return read_items(run.target, document, ReviewParameters.model_validate(run.parameters), found)
