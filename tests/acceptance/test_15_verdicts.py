import pytest
from hub_reviews import cite, codes, draft, drafted, drafting, finding, plain_map, verifying

pytestmark = pytest.mark.either_database


def test_a_pass_must_be_consistent_and_have_a_check_of_its_own(drafter, verifier):
    review = verifying(verifier, drafted(drafter))
    elsewhere = [{"description": "Read.", "evidence": [cite(review.manual, "from 1 to 3600")]}]
    new = [finding(review.at(1), name="N1")]
    refused = {
        "verdict_inconsistent": [
            review.verification(value="refuted"),
            review.verification(new_findings=new),
        ],
        "pass_without_check": [
            review.verification(checks=[]),
            review.verification(checks=elsewhere),
        ],
        "disposition_missing": [review.verification(dispositions=[])],
    }
    for code, results in refused.items():
        for result in results:
            assert codes(review.submit(result, mode="check")) == [f"case-review.{code}"]
    consistent = [
        review.verification(),
        review.verification("PARTIAL", new_findings=new, checks=[]),
        review.verification("FAIL", value="refuted"),
    ]
    assert [review.submit(each, mode="check")["accepted"] for each in consistent] == [True] * 3
    assert not review.submit(review.verification(value="refuted"))["accepted"]
    assert review.complete(consistent[2])["outcome"] == {"verdict": "FAIL", "level": "P4"}


def test_blocks_give_the_worst_once_all_are_verified(served, drafter, verifier):
    content, parameters = plain_map(60, per_module=20), {"block_size": 50}
    blocks = drafting(drafter, content, parameters=parameters, read=False).started["blocks"]
    assert [block["item_count"] for block in blocks] == [20, 20, 20]

    def verify(block, verdict, level):
        review = verifying(verifier, drafted(drafter, content, parameters=parameters, block=block))
        assert len(review.items) == 20
        return review.complete(review.verification(verdict, level))

    first = verify("b1", "FAIL", "P2")
    assert first["outcome"] == {"verdict": "FAIL", "level": "P2", "overall": None}
    assert verify("b2", "PASS", "P6")["outcome"]["overall"] is None
    assert verify("b3", "PARTIAL", "P3")["outcome"]["overall"] == {"verdict": "FAIL", "level": "P6"}
    assert verify("b1", "PASS", "P2")["outcome"]["overall"] == {"verdict": "PARTIAL", "level": "P6"}
    now = served.command("run", "show", first["run"])["receipt"]["outcome"]
    assert now == {
        "verdict": "FAIL",
        "level": "P2",
        "overall": {"verdict": "PARTIAL", "level": "P6"},
    }


def test_a_blocks_locations_lie_in_it(drafter):
    review = drafting(
        drafter, plain_map(60, per_module=20), parameters={"block_size": 50}, block="b2"
    )
    target = review.started["target"]
    for place, quote, expected in (
        ("c21", "Set option 21", []),
        ("m2", "Module 2", []),
        ("c1", "Set option 1", ["REFERENCE_UNRESOLVED"]),
        ("m3", "Module 3", ["REFERENCE_UNRESOLVED"]),
        ("root", "Set option 60", ["REFERENCE_UNRESOLVED"]),
    ):
        result = draft(finding(cite(f"{target}#node={place}", quote)))
        assert codes(review.submit(result, mode="check")) == expected
