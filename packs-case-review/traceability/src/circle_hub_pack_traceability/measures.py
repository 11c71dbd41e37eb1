"""What is counted of a document when it is indexed."""

from collections import Counter

from pydantic import Field

from circle_hub_contracts import CaseTemplate, IndexLayer, Shape
from circle_hub_pack_case_review import Case, categories_of, requirements_named_by, vague_result
from circle_hub_plugins import Categories

from .vocabulary import PackCode

KIND = "weak_case"
_LONGEST_TITLE = 200


class Measures(Shape):
    cases: int = 0
    negative: int = 0
    no_expected: int = 0
    vague: int = 0
    categories: dict[str, int] = Field(default_factory=dict)
    """How many cases each category of the template has."""

    def __add__(self, other: "Measures") -> "Measures":
        return Measures(
            cases=self.cases + other.cases,
            negative=self.negative + other.negative,
            no_expected=self.no_expected + other.no_expected,
            vague=self.vague + other.vague,
            categories=Counter(self.categories) + Counter(other.categories),
        )


def weakness(case: Case) -> PackCode | None:
    if not case.has_result:
        return PackCode.NO_EXPECTED
    return PackCode.VAGUE if vague_result(case) else None


def _requirements(cases: list[Case]) -> Counter[str]:
    """How many cases name each, under its first spelling."""
    spellings: dict[str, str] = {}
    named = (requirements_named_by(case.requirements) for case in cases if case.requirements)
    return Counter(spellings.setdefault(*pair) for each in named for pair in each.items())


def layer_of(cases: list[Case], template: CaseTemplate) -> IndexLayer:
    """The index layer.

    Its entries are the weak cases, and the same weakness has the same digest.
    """
    weak = [(case, code.value) for case in cases if (code := weakness(case))]
    codes = [code for _, code in weak]
    found = categories_of(cases, Categories(template.words))
    measures = Measures(
        cases=len(cases),
        negative=sum(case.negative for case in cases),
        no_expected=codes.count(PackCode.NO_EXPECTED),
        vague=codes.count(PackCode.VAGUE),
        categories=Counter(n for names in found for n in sorted(names)),
    )
    return IndexLayer(
        kind=KIND,
        summary=measures.model_dump()
        | {"sought": [*template.words], "requirements": {**_requirements(cases)}},
        keys=[case.key for case, _ in weak],
        selectors=[case.selector for case, _ in weak],
        titles=[case.title[:_LONGEST_TITLE] for case, _ in weak],
        digests=codes,
        lines=[""] * len(weak),
    )
