"""What a caller can set."""

from pydantic import Field

from circle_hub_plugins import Parameters, Statement

from .vocabulary import CaseRule, Column, Part


class CaseParameters(Parameters):
    case_rule: CaseRule = Field(
        default=CaseRule.AUTO,
        description="How cases are marked: labelled by a prefix such as tc:, team or "
        "tags by a tag, priority by a priority; depth and leaves need no mark.",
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
    scan_commands: bool = Field(
        default=False, description="Check commands in the cases' own text against the catalog."
    )
    linked_ids: list[Statement] = Field(
        default=[], description="Ids of the defects or requirements that the cases test."
    )
