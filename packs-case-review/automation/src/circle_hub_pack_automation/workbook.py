"""What a model submits."""

from typing import Annotated

from pydantic import Field, StringConstraints

from circle_hub_contracts import Term
from circle_hub_plugins import Location, Model, Statement, judges

Command = Annotated[str, StringConstraints(pattern=r"\S", max_length=4_000)]


class Kind(Term):
    EQUALS = "equals", "等于", "equals"
    CONTAINS = "contains", "包含", "contains"
    ABSENT = "absent", "不含", "lacks"
    MATCHES = "matches", "匹配", "matches"
    ERROR = "error", "报错", "is an error"


class Check(Model):
    """What a reply must be."""

    kind: Kind
    value: str = Field(
        default="", max_length=4_000, description="A text; for matches a pattern. error needs none."
    )


class Assertion(Check):
    expected: Location = Field(description="The case's expected result that this checks, whole.")


class Step(Model):
    command: Command
    assertions: list[Assertion] = Field(
        default=[], description="With none, any but an error will do."
    )

    @property
    def expects_error(self) -> bool:
        return any(each.kind is Kind.ERROR for each in self.assertions)


class Chore(Model):
    command: Command
    tolerates: Statement | None = Field(
        default=None, description="An error that holds this text counts as done."
    )


class CompiledCase(Model):
    item: str = Field(description="The item's id.")
    setup: list[Chore] = Field(default=[])
    steps: list[Step] = Field(default=[])
    cleanup: list[Chore] = Field(default=[])
    manual: Statement | None = Field(
        default=None, description="Instead of commands: why the case can't run on this bed."
    )


class Workbook(Model):
    cases: list[CompiledCase] = judges("workbook", min_length=1)
