"""A pack version that changes its criteria must declare the change."""

import json
from collections.abc import Iterable
from typing import Any

from packaging.version import InvalidVersion, Version

from circle_hub_contracts import CriterionChange, Manifest, Text

from ..records import sha256
from ..wording import MESSAGES
from .versions import PackVersion


def criteria_digest(manifest: Manifest) -> str:
    """A digest of a pack's requirements, rules, tables and defaults, ignoring their wording."""
    tasks = {}
    for task in manifest.tasks:
        fields: Any = task.parameters_schema.get("properties", {})
        tasks[task.name] = {
            # Without defaults, so that a field which a later SDK adds changes no digest.
            "requirements": {
                each.id: each.model_dump(mode="json", exclude={"title"}, exclude_defaults=True)
                for each in task.requirements
            },
            "roles": {group.id: group.role.value for group in task.groups},
            "defaults": {name: f["default"] for name, f in fields.items() if "default" in f},
            "worst_first": task.worst_first,
        }
    rules = sorted(
        (
            rule.code,
            rule.severity.value,
            *["lead"] * rule.gives_leads,
            *["off"] * (not rule.on_by_default),
        )
        for rule in manifest.rules
    )
    return sha256(json.dumps([tasks, manifest.tables, *rules], sort_keys=True).encode())


def ordered(version: str) -> Version:
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


def undeclared(manifest: Manifest, version: str, earlier: str, criteria: str) -> Text | None:
    """Why a version may not follow an earlier one that had the digest `criteria`."""
    if ordered(version) <= ordered(earlier) or criteria_digest(manifest) == criteria:
        return None
    declared = (ordered(change.version) for change in manifest.criterion_changes)
    if any(ordered(earlier) < each <= ordered(version) for each in declared):
        return None
    return MESSAGES.text("criteria_undeclared", earlier=earlier, version=version)


def changes_since(
    earlier: str, pack: PackVersion, known: Iterable[PackVersion]
) -> list[CriterionChange]:
    """What was declared after `earlier`, by this version or by the `known` ones on the way."""
    declared = (change for each in (pack, *known) for change in each.manifest.criterion_changes)
    between = (
        c for c in declared if ordered(earlier) < ordered(c.version) <= ordered(pack.version)
    )
    return sorted(dict.fromkeys(between), key=lambda change: ordered(change.version))
