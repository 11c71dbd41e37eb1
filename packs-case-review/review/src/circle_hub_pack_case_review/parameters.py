"""What a caller can set."""

from typing import Any

from pydantic import Field

from circle_hub_plugins import Parameters, Statement

from .vocabulary import CaseRule, Column, Part


class CaseParameters(Parameters):
    case_rule: CaseRule = Field(
        default=CaseRule.AUTO,
        description="What marks a case. labelled: tc:; team, tags: a tag; depth, leaves: nothing.",
    )
    case_depth: int = Field(default=2, ge=0, description="Rule depth; the root is 0.")
    case_marks: list[Statement] = Field(
        default=["autoid", "auto"], description="Node fields that mark a case (rule team)."
    )
    prefixes: dict[Part, list[Statement]] = Field(
        default={}, description='More words (rule labelled): {"step": ["when"]}.'
    )
    columns: dict[Column, Statement] = Field(
        default={}, description='Headers or keys: {"title": "Scenario"}.'
    )


class ReviewParameters(CaseParameters):
    block_size: int = Field(default=500, ge=1, description="Nodes a block, roughly.")
    scan_commands: bool = Field(default=False, description="Check the cases' commands.")
    coverage_table: dict[str, list[str]] = Field(default={}, description="Words by category.")
    coverage_by_command: bool = True
    linked_ids: list[Statement] = Field(default=[], description="Defects or requirements.")
    rules: list[dict[str, Any]] = Field(default=[], description="As in circle-hub.toml.")
