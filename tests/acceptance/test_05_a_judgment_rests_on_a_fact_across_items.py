import pytest
from hub_reviews import case, draft, drafting, mind_map, module, partitions

pytestmark = pytest.mark.either_database


def test_both_are_listed_across_items_and_count_in_no_partition(drafter):
    review = drafting(
        drafter, mind_map(module(1, case(1), case(2), case(3, resource=["NEGATIVE"])))
    )
    (summary,) = [fact for fact in review.view("facts") if fact["code"] == "case-review.summary"]
    assert (summary["item"], summary["data"]["negative"]) == (None, 1)

    receipt = review.complete(draft(rests_on=[summary["id"]]))
    assert receipt["partitions"] == partitions(delivered=3)
    listed = {each["id"]: each for each in receipt["cross_item"]}
    assert (listed[summary["id"]]["kind"], listed[summary["id"]]["value"]) == (
        "fact",
        summary["data"],
    )
    assert listed["level"] == {
        "id": "level",
        "kind": "judgment",
        "value": "P4",
        "state": "satisfied",
        "rests_on": [summary["id"]],
    }
