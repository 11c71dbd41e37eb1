import pytest
from hub_reviews import cite, counts, draft, drafting, finding, partitions, plain_map, verifying

pytestmark = pytest.mark.either_database


def test_a_map_is_drafted_verified_and_reported(served, drafter, verifier):
    review = drafting(drafter, plain_map(212))
    assert [item["title"] for item in review.items] == [f"Set option {n}" for n in range(1, 213)]
    assert [(s["role"], s["group"], s["origin"]) for s in review.started["sources"]] == [
        ("subject", "target", "upload"),
        ("expected", "manual", "upload"),
    ]
    gaps = {gap["group"] for gap in review.started["evidence_gaps"]}
    assert gaps == {"defect", "design", "strategy", "history", "footprint", "catalog"}

    evidence = cite(review.manual, "from 1 to 3600 seconds")
    claim = {"text": "session timeout 0", "claim": "invalid"}
    receipt = review.complete(draft(finding(review.at(6), evidence, commands=[claim])))
    assert receipt["partitions"] == partitions(delivered=212)
    assert (receipt["rounds_left"], receipt["outcome"]) == (2, {"level": "P4"})
    assert (receipt["violations"], receipt["first_cause"]) == ([], None)
    states = ("satisfied", "violated", "unknown", "not_applicable")
    assert {
        name: [counts(receipt, name)[state] for state in states]
        for name in ("literal", "case_commands", "catalog", "findings", "level")
    } == {
        "literal": [212, 0, 0, 0],
        "case_commands": [0, 0, 0, 212],
        "catalog": [0, 0, 1, 211],
        "findings": [212, 0, 0, 0],
        "level": [1, 0, 0, 0],
    }
    assert counts(receipt, "catalog")["reasons"] == ["no_catalog"]
    assert {each["dynamic"] for each in receipt["requirements"]} == {"not_applicable"}

    (waiting,) = verifier.call("list_task_packs")["waiting"]
    assert (waiting["result"], waiting["next_task"]) == (receipt["result"], "case-review.verify")
    second = verifying(verifier, waiting)
    assert second.started["lineage"] == review.run
    handed = second.view("claims")[0]
    assert (handed["item"], handed["author"]) == (
        review.items[6]["id"],
        {"session": "drafting", "model": "model-a"},
    )
    assert handed["value"]["evidence"][0]["ref"] == f"{review.manual}#lines=5-5"
    assert second.complete(second.verification())["outcome"] == {"verdict": "PASS", "level": "P4"}
    assert verifier.call("list_task_packs")["waiting"] == []

    report = "".join(section["text"] for section in second.view("report"))
    for expected in (
        "PASS",
        "from 1 to 3600 seconds",
        "supplied by the caller",
        "model-b",
        "Module 1 / Set option 7",
    ):
        assert expected in report


def test_a_draft_says_that_it_is_unverified_until_it_is(drafter, verifier):
    review = drafting(drafter)
    receipt = review.complete(draft())
    assert "PASS" not in review.view("report")[0]["text"]
    assert "independent" in review.view("report")[0]["text"]
    second = verifying(verifier, receipt)
    second.complete(second.verification())
    assert "PASS" in review.view("report")[0]["text"]
