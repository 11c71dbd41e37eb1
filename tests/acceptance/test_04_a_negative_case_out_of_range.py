import pytest
from hub_reviews import case, counts, draft, drafting, mind_map, module, partitions

pytestmark = pytest.mark.either_database

CASES = mind_map(
    module(
        1,
        case(1, "Run `slb timeout 60`"),
        case(2, "Run `slb timeout 9999`", resource=["Negative"]),
        case(3, "Run `slb timeout 0`"),
        case(4, "Look at the lights"),
    )
)


def test_it_is_refuted_as_expected_at_the_advisory_tier(drafter, famx):
    review = drafting(drafter, CASES, parameters={"scan_commands": True}, **famx)
    facts = {f["item"]: f for f in review.view("facts") if f["requirement"] == "case_commands"}
    negative, positive = (facts[review.items[index]["id"]] for index in (1, 2))
    assert (negative["code"], negative["state"]) == ("case-review.refuted_as_expected", "satisfied")
    assert (positive["code"], positive["state"]) == ("case-review.command_refuted", "violated")
    assert negative["tier"] == positive["tier"] == "advisory"

    receipt = review.complete(draft())
    assert receipt["partitions"] == partitions(delivered=4)
    row = counts(receipt, "case_commands")
    assert (row["satisfied"], row["violated"], row["not_applicable"]) == (2, 1, 1)


def test_cases_are_not_scanned_unless_asked(drafter, famx):
    receipt = drafting(drafter, CASES, **famx).complete(draft())
    assert counts(receipt, "case_commands")["not_applicable"] == 4
