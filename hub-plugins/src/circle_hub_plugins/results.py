"""The types with which an author marks a result model, so that the Hub finds what to check.

The marks are part of the model's JSON Schema. The Hub never sees the model itself.
"""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from circle_hub_contracts import Assertion, JsonObject

MARK = "x-hub"
JUDGES = "x-hub-judges"

Statement = Annotated[str, StringConstraints(pattern=r"\S")]
"""Text that is not blank."""
FactId = Annotated[str, Field(json_schema_extra={MARK: "fact"})]
"""The id of a fact of the run, on which the judgment rests."""
ClaimId = Annotated[str, Field(json_schema_extra={MARK: "claim"})]
"""The id of a handed-over claim. The judgment belongs to that claim's item."""


class Model(BaseModel):
    """The base of result and parameter models. A misspelt field is refused, not dropped."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Quotation(Model):
    """Text that stands verbatim at ref, in the target or in a source of the run."""

    model_config = ConfigDict(json_schema_extra={MARK: "evidence"})

    ref: str
    quote: str


class Absence(Model):
    """Text that stands nowhere in the whole source at ref, in any letter case."""

    model_config = ConfigDict(json_schema_extra={MARK: "absence"})

    ref: str
    absent: Statement


class Location(Model):
    """A place in the target, with text that stands there verbatim."""

    model_config = ConfigDict(json_schema_extra={MARK: "location"})

    ref: str
    quote: str


class CommandClaim(Model):
    """exists and absent speak of the command; valid and invalid of the whole line."""

    model_config = ConfigDict(json_schema_extra={MARK: "command"})

    text: Statement
    claim: Assertion


class Parameters(Model):
    """The base of a task's parameters, with the one that the core reads."""

    context_budget: int = Field(
        default=400_000,
        ge=1_000,
        description="Characters served to one session before it is told to hand off.",
    )


class BedParameters(Parameters):
    """For a task that is `on_bed`."""

    bed: str | None = Field(
        default=None, description="One of the task's `beds`. By default, the earlier run's."
    )


class ExecutionParameters(BedParameters):
    """What the core reads for a task that executes."""

    times: int | None = Field(default=None, ge=1, le=100, description="Attempts for each item.")
    agree: int | None = Field(
        default=None, ge=1, le=100, description="How many must give a result; by default all."
    )
    wait: float = Field(
        default=10, ge=0, le=50, description="Seconds that start_run waits for the end."
    )
    hold: int = Field(
        default=0, ge=0, le=3_600, description="Seconds that this lineage keeps the bed afterwards."
    )


def judges(requirement: str, **field: Any) -> Any:
    """Mark a top-level field of a result as a claim. In a list, each element is one claim.

    Other keywords go to pydantic's `Field`.
    """
    return Field(json_schema_extra={JUDGES: requirement}, **field)


def schema_of(model: type[BaseModel]) -> JsonObject:
    """A model's JSON Schema, without the titles that only repeat each name."""
    schema = model.model_json_schema()
    for each in (schema, *schema.get("$defs", {}).values()):
        each.pop("title", None)
        for field in each.get("properties", {}).values():
            field.pop("title", None)
    return schema
