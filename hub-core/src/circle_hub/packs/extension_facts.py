"""Validating an extension's facts, which may use only its own codes and requirement."""

from collections.abc import Sequence

from circle_hub_contracts import (
    Fact,
    Items,
    Reason,
    Requirement,
    RequirementKind,
    Source,
    State,
    Task,
    Text,
    Tier,
    at_place,
)

from ..wording import MESSAGES
from .versions import Extension, PackVersion


def requirement_id(extension: str) -> str:
    return f"{extension}.rules"


def extended_task(task: Task, extensions: Sequence[Extension]) -> Task:
    """The task with one more requirement for each extension."""
    added = tuple(map(_requirement, extensions))
    return task.model_copy(update={"requirements": (*task.requirements, *added)})


def own_facts(
    extension: PackVersion, facts: Sequence[Fact], target: Source, items: Items
) -> list[Fact]:
    """The facts as a run stores them. Raises `PACK_FAILED` if the extension may not report one."""
    name, requirement = extension.name, requirement_id(extension.name)
    rules = {r.code: r for r in extension.manifest.rules if r.code.startswith(f"{name}.")}
    kept = []
    for fact in facts:
        wrong = None
        if fact.code not in rules:
            wrong = MESSAGES.text("extension_code", code=fact.code[:100])
        elif fact.requirement not in (None, requirement):
            wrong = MESSAGES.text("extension_requirement", id=str(fact.requirement)[:100])
        elif fact.item is not None and fact.item not in items.index:
            wrong = MESSAGES.text("extension_item", item=fact.item[:100])
        if wrong:
            raise MESSAGES.error("pack_failed", pack=name, hook="hub_apply_rules", cause=wrong)
        place = items.selectors[items.index[fact.item]] if fact.item else None
        filled = {
            "id": "",
            "requirement": requirement,
            "ref": at_place(target.ref, place) if place else target.ref,
            "severity": fact.severity or rules[fact.code].severity,
        }
        kept.append(fact.model_copy(update=filled))
    return kept


def failure_fact(extension: str, cause: Text, target: Source) -> Fact:
    return Fact(
        code=f"{extension}.{Reason.EXTENSION_FAILED.value}",
        requirement=requirement_id(extension),
        state=State.UNKNOWN,
        reason=Reason.EXTENSION_FAILED.value,
        ref=target.ref,
        cross_item=True,
        message=MESSAGES.text("extension_failed", name=extension, cause=cause),
        data={"extension": extension},
    )


def _requirement(extension: Extension) -> Requirement:
    manifest = extension.manifest if isinstance(extension, PackVersion) else None
    return Requirement(
        id=requirement_id(extension.name),
        title=manifest.title if manifest else Text.plain(extension.name),
        kind=RequirementKind.FACT,
        tier=Tier.ADVISORY,
        when_silent=State.SATISFIED if manifest and manifest.rules else State.NOT_APPLICABLE,
    )
