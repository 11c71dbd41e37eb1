import pytest
from hub_reviews import (
    MANUAL,
    case,
    cite,
    codes,
    draft,
    drafting,
    finding,
    mind_map,
    module,
    partitions,
    plain_map,
)

pytestmark = pytest.mark.either_database

RANGE = "from 1 to 3600 seconds"


def test_a_missing_location_or_a_false_quotation_is_not_accepted(drafter):
    review = drafting(drafter)
    target, unbound = review.started["target"], drafter.upload("other.md", "Some other words.")
    without = {name: value for name, value in finding(review.at(0)).items() if name != "location"}
    for wrong, code, in_fix in (
        (without, "SCHEMA_INVALID", "location"),
        (finding(cite(f"{target}#node=c99", "Set option 1")), "REFERENCE_UNRESOLVED", "Copy"),
        (finding(cite(review.manual, RANGE)), "REFERENCE_UNRESOLVED", "evidence"),
        (finding(review.at(0), cite(unbound, "Some other")), "REFERENCE_UNRESOLVED", "sources"),
        (finding(cite(f"{target}#node=c1", "Set option 2")), "QUOTE_MISMATCH", "#node=c2"),
        (
            finding(review.at(0), cite(target, RANGE)),
            "QUOTE_MISMATCH",
            f"{review.manual}#lines=5-5",
        ),
        (finding(cite(f"{target}#node=m1", "is shown")), "REFERENCE_AMBIGUOUS", "#path=0.0.1.0"),
    ):
        (error,) = review.submit(draft(wrong), mode="check")["errors"]
        assert (error["code"], in_fix in error["fix"]) == (code, True), error


def test_a_product_claim_on_a_hint_alone_sends_that_item_to_repair(drafter):
    hint = drafter.upload("strategy.md", MANUAL)
    review = drafting(drafter, sources=[{"ref": hint, "group": "strategy", "role": "expected"}])
    assert review.started["sources"][1]["role"] == "hint"
    for rounds_left, partition in ((2, "repair"), (1, "repair"), (0, "failed")):
        claim = finding(review.at(1), cite(hint, RANGE), description=f"Try {rounds_left}.")
        receipt = review.submit(draft(claim, finding(review.at(2), name="F2")))
        assert (receipt["accepted"], receipt["rounds_left"]) == (True, rounds_left)
        assert receipt["partitions"] == partitions(delivered=3, **{partition: 1})
    (violation,) = receipt["violations"]
    assert (violation["code"], violation["attributed_to"]) == ("HINT_ONLY_EVIDENCE", "submission")
    assert (violation["item"], violation["tier"]) == (review.items[1]["id"], "blocking")
    assert (receipt["state"], receipt["first_cause"]["code"]) == ("failed", "HINT_ONLY_EVIDENCE")
    assert [each["partition"] for each in review.view("states")] == [
        "delivered",
        "failed",
        "delivered",
        "delivered",
    ]


def test_a_violation_on_a_branch_keeps_the_run_open(drafter):
    review = drafting(drafter)
    branch = cite(review.started["target"] + "#node=m1", "Module 1")
    receipt = review.submit(draft(finding(branch, about_product=True)))
    assert (receipt["state"], receipt["rounds_left"]) == ("open", 2)
    assert (receipt["violations"][0]["item"], receipt["partitions"]) == (
        None,
        partitions(delivered=4),
    )


def test_neither_a_list_of_cases_nor_the_target_is_ever_expected(drafter):
    content = plain_map()
    old_cases = drafter.upload("old.km", mind_map(module(1, case(7))))
    sources = [
        {"ref": old_cases, "group": "manual"},
        {"ref": drafter.upload("cases.km", content), "role": "expected"},
        {"ref": drafter.upload("notes.txt", "Loose notes")},
    ]
    review = drafting(drafter, content, sources=sources)
    assert [each["role"] for each in review.started["sources"]] == ["subject", "hint", "hint"]
    assert "manual" in {gap["group"] for gap in review.started["evidence_gaps"]}
    for evidence in (cite(old_cases, "Set option 7"), review.at(1)):
        receipt = review.submit(draft(finding(review.at(0), evidence)), mode="check")
        assert codes(receipt, "violations") == ["HINT_ONLY_EVIDENCE"]
