"""The shape of a model's remarks on a run that code computed. They change no fact."""

from functools import cache

from pydantic import Field

from circle_hub_contracts import JsonObject
from circle_hub_plugins import FactId, Model, Quotation, Statement, judges, schema_of


class Comment(Model):
    id: Statement
    text: Statement
    rests_on: list[FactId] = Field(
        min_length=1, description="The ids of the facts that it is about."
    )
    evidence: list[Quotation] = Field(default=[])


class Commentary(Model):
    """Optional, once the run is completed. A later one replaces it."""

    comments: list[Comment] = judges("commentary")


@cache
def commentary_schema() -> JsonObject:
    return schema_of(Commentary)
