"""What a caller can set."""

from pydantic import Field

from circle_hub_plugins import Parameters, Statement

from .vocabulary import CaseRule, Column, Part


class CaseParameters(Parameters):
    case_rule: CaseRule = Field(
        default=CaseRule.AUTO,
        description="What marks a case: labelled a prefix (tc:), team or tags a tag; depth and "
        "leaves need no mark.",
    )
    case_depth: int = Field(default=2, ge=0, description="For the rule depth. The root is 0.")
    case_marks: list[Statement] = Field(
        default=["autoid", "auto"], description="Node fields that mark a case under the rule team."
    )
    prefixes: dict[Part, list[Statement]] = Field(
        default={}, description='More words for the rule labelled: {"step": ["when"]}.'
    )
    columns: dict[Column, Statement] = Field(
        default={}, description='Headers of a table, by field: {"title": "Scenario"}.'
    )


class ReviewParameters(CaseParameters):
    block_size: int = Field(default=500, ge=1, description="Nodes in a block, roughly.")
    scan_commands: bool = Field(default=False, description="Check the commands in the cases.")
    coverage_table: dict[str, list[str]] = Field(default={}, description="Words by category.")
    coverage_by_command: bool = True
    linked_ids: list[Statement] = Field(default=[], description="Ids of defects or requirements.")
