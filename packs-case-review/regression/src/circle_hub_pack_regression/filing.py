"""A document's cases as entries of the product's index."""

from circle_hub_contracts import IndexLayer
from circle_hub_pack_case_review import Case, command_lines, fingerprint, results_of

KIND = "case"
_LONGEST_TITLE = 200


def layer_of(cases: list[Case]) -> IndexLayer:
    return IndexLayer(
        kind=KIND,
        keys=[case.key for case in cases],
        selectors=[case.selector for case in cases],
        titles=[case.title[:_LONGEST_TITLE] for case in cases],
        digests=[
            fingerprint(case.title, (step.text for step in case.steps), results_of(case))
            for case in cases
        ],
        lines=["\n".join(command_lines(case)) for case in cases],
    )
