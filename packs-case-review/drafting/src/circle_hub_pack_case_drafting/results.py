"""What a model submits."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from circle_hub_pack_case_review import fingerprint
from circle_hub_plugins import Model, Parameters, Quotation, judges

Line = Annotated[str, StringConstraints(pattern=r"^[^\r\n]*\S[^\r\n]*$", max_length=2_000)]
PLACES = 50


class DraftParameters(Parameters):
    cases: int | None = Field(
        default=None,
        ge=1,
        le=200,
        description=f"Exactly so many cases are wanted. Without it, any number up to {PLACES}.",
    )


class DraftStep(Model):
    text: Line = Field(description="What to do, with each command in backticks.")
    expected: Quotation = Field(description="The expected result, as the defect or manual has it.")
    expects_error: bool = False
    outside_product: bool = Field(
        default=False, description="It runs another program, such as a shell's `ls`."
    )

    @property
    def result(self) -> str:
        return " ".join(self.expected.quote.split())


class DraftCase(Model):
    title: Line
    type: Literal[
        "Configuration", "Integration", "Compatibility", "Functional", "Negative", "Stress"
    ]
    precondition: str = Field(
        default="", max_length=2_000, description="What must hold before the first step."
    )
    steps: list[DraftStep] = Field(min_length=1)

    @property
    def digest(self) -> str:
        return fingerprint(self.title, (s.text for s in self.steps), (s.result for s in self.steps))


class Draft(Model):
    cases: list[DraftCase] = judges("cases", min_length=1)
