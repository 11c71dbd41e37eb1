import pytest
from hub_reviews import (
    MANUAL,
    case,
    cite,
    codes,
    counts,
    draft,
    drafting,
    finding,
    mind_map,
    module,
    partitions,
    verifying,
)

pytestmark = pytest.mark.either_database

BEFORE = mind_map(module(1, case(1), case(2), case(3), case(4)))


@pytest.fixture
def first(drafter):
    review = drafting(drafter, BEFORE)
    review.complete(
        draft(
            finding(review.at(0), cite(review.manual, "from 1 to 3600"), name="F1"),
            finding(review.at(1), name="F2"),
            finding(cite(review.started["target"] + "#node=m1", "Module 1"), name="F3"),
        )
    )
    return review


def changed(*results):
    """The first case is moved and has a new id; the second has other results."""
    return mind_map(module(1, case(3), case(1, id="moved"), case(2, None, *results), case(4)))


def test_only_that_case_is_judged_again_and_the_other_findings_move(member, first):
    agent = member.agent("later", "model-c")
    review = drafting(agent, changed("Something else"), predecessor=first.run)
    target = review.started["target"]
    assert (review.started["reused"], review.started["lineage"]) == (3, first.run)
    assert [item["title"] for item in review.items] == ["Set option 2"]
    assert [item.get("reused") for item in review.view("all_items")] == [True, True, None, True]

    receipt = review.complete(draft())
    assert receipt["partitions"] == partitions(delivered=4)
    kept = [(f["ref"], f.get("not_rechecked")) for f in review.view("findings")]
    assert kept == [
        (f"{target}#node=moved", None),
        (f"{target}#node=c2", True),
        (f"{target}#node=m1", True),
    ]
    assert [claim["id"] for claim in first.view("claims")] == ["F1", "F2", "F3", "level"]

    by_first_author = verifying(member.agent("third", "model-a"), receipt)
    answer = by_first_author.submit(by_first_author.verification())
    assert counts(answer, "final")["reasons"] == ["not_independent"]
    without = by_first_author.verification(dispositions=[])
    # The other two wait for the drafter's recheck.
    refused = by_first_author.submit(without, model="model-b")
    assert codes(refused) == ["case-review.disposition_missing"]


def test_a_finding_whose_evidence_is_gone_frees_its_case(drafter):
    review = drafting(drafter, BEFORE)
    other_case = cite(review.items[1]["ref"], "Option 2 is shown")
    review.complete(draft(finding(review.at(0), other_case, about_product=False)))
    again = drafting(drafter, changed("Something else"), predecessor=review.run)
    assert [item["title"] for item in again.items] == ["Set option 1", "Set option 2"]
    assert again.view("claims") == []


def test_duplicates_match_in_order(drafter):
    twins = [case(1, id=name) for name in ("a", "b", "c")]
    review = drafting(drafter, mind_map(module(1, *twins[:2])))
    duplicate = next(f["id"] for f in review.view("facts") if f["code"].endswith("duplicate_case"))
    review.complete(draft(finding(review.at(1), rests_on=[duplicate])))
    again = drafting(drafter, mind_map(module(1, case(9, ""), *twins)), predecessor=review.run)
    assert [item["id"].partition(":")[2] for item in again.items] == ["c9", "c"]
    (carried,) = again.view("claims")
    fact = next(f for f in again.view("facts") if f["id"] == carried["value"]["rests_on"][0])
    assert carried["item"].endswith(":b")
    assert (fact["code"], fact["item"]) == ("case-review.duplicate_case", carried["item"])


def test_markdown_findings_follow_their_lines(drafter):
    cases = "# Login\n\n- tc: Open it\n  - exp: It is shown\n- tc: Send it\n  - exp: Done now\n"
    review = drafting(drafter, cases, "cases.md")
    review.complete(draft(finding(cite(review.items[1]["ref"], "Done now"))))
    again = drafting(
        drafter,
        cases.replace("shown\n", "shown\n  - exp: It is empty\n"),
        "cases.md",
        predecessor=review.run,
    )
    assert again.view("claims")[0]["value"]["location"]["ref"].endswith("#lines=7-7")


@pytest.mark.parametrize("what", ["sources", "parameters"])
def test_nothing_is_reused_under_other_sources_or_parameters(drafter, first, what):
    other = {
        "sources": [{"ref": drafter.upload("manual.md", MANUAL + "More.\n"), "group": "manual"}],
        "parameters": {"case_rule": "tags"},
    }
    review = drafting(drafter, BEFORE, predecessor=first.run, **{what: other[what]})
    assert (review.started["reused"], len(review.items)) == (0, 4)
