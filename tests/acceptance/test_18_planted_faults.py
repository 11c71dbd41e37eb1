import pytest
from hub_reviews import case, counts, draft, drafting, mind_map, module, node, partitions

pytestmark = pytest.mark.either_database

CLEAN = [case(number, autoid=f"T{number}") for number in range(1, 9)]
PLANTED = {
    "duplicate_case": case(11, "Set  option 1", "1. Option 1 is shown"),
    "conflicting_expected": case(12, "Set option 2", "It is refused"),
    "duplicate_line": case(13, None, "It is saved", "It is saved"),
    "empty_title": case(14, " "),
    "empty_expected": node("Set option 15", id="c15", resource=["Functional"]),
    "duplicate_autoid": case(16, autoid="T3"),
    "inconsistent_format": case(17, resource=["functional"]),
}


def faults(review):
    return {
        (f["code"], f["item"].partition(":")[2])
        for f in review.view("facts")
        if f["state"] == "violated"
    }


def test_nothing_is_flagged_in_the_untouched_document(drafter):
    assert faults(drafting(drafter, mind_map(module(1, *CLEAN)))) == set()


def test_every_planted_fault_is_flagged_and_costs_the_agent_nothing(drafter):
    review = drafting(drafter, mind_map(module(1, *CLEAN, *PLANTED.values())))
    assert faults(review) == {
        (f"case-review.{code}", each["data"]["id"]) for code, each in PLANTED.items()
    }
    receipt = review.complete(draft())
    assert (counts(receipt, "literal")["violated"], counts(receipt, "literal")["satisfied"]) == (
        7,
        8,
    )
    assert {(v["attributed_to"], v["tier"]) for v in receipt["violations"]} == {
        ("subject", "advisory")
    }
    assert (receipt["partitions"], receipt["first_cause"]) == (partitions(delivered=15), None)


def test_a_waived_fact_is_no_violation_while_its_case_is_unchanged(
    served, member, member_of, drafter
):
    def with_case(title):
        return mind_map(module(1, CLEAN[0], node(title, id="c15", resource=["Functional"])))

    review = drafting(drafter, with_case("Smoke"))
    fact = next(each["id"] for each in review.view("facts") if each["state"] == "violated")
    served.command(
        "run", "waive", review.run, fact, "--reason", "Only a heading", "--user", member.name
    )
    assert review.complete(draft())["violations"] == []
    assert "Only a heading" in str(review.view("facts")) and "Only a heading" in str(
        review.view("report")
    )
    assert not faults(drafting(drafter, with_case("Smoke").replace("Set option 1", "Another")))
    assert faults(drafting(drafter, with_case("Smoke, changed")))
    assert faults(drafting(member_of(served).agent(), with_case("Smoke")))
