import json

import pytest
from hub_outside import Stored
from hub_reviews import cite, codes, draft, drafting, finding, partitions

pytestmark = pytest.mark.either_database


def test_it_is_refused_kept_verbatim_and_mended_in_one_retry(served, drafter):
    review = drafting(drafter)
    wrong = draft(finding(review.at(0), cite(review.manual, "a value from 0 to 3600 seconds")))
    answer = drafter.raw("submit_result", run=review.run, result=wrong, model="model-a")
    receipt = answer.structured_content
    assert answer.is_error
    assert (receipt["accepted"], receipt["state"], receipt["rounds_left"]) == (False, "open", 2)
    assert receipt["result"] is None
    (error,) = receipt["errors"]
    assert (error["code"], error["at"]) == ("QUOTE_MISMATCH", "/result/findings/0/evidence/0")
    assert f"{review.manual}#lines=5-5" in error["fix"]
    assert codes({"errors": review.view("violations")}) == ["QUOTE_MISMATCH"]

    stored = Stored(served)
    (submission,) = stored.records("submission", review.run)
    assert json.loads(stored.object(submission["body"]["result"])) == wrong

    passage = error["fix"].partition("「")[2].rpartition("」")[0]
    mended = review.complete(draft(finding(review.at(0), cite(review.manual, passage))))
    assert (mended["rounds_left"], mended["first_cause"]) == (1, error)


def test_one_answer_lists_every_failure(drafter):
    review = drafting(drafter)
    result = draft(
        finding(cite(review.items[0]["ref"], "Set option nine"), severity="huge"),
        finding(cite(review.started["target"] + "#node=none", "Set option 2"), rests_on=["f9"]),
    )
    assert {(each["code"], each["at"]) for each in review.submit(result)["errors"]} == {
        ("SCHEMA_INVALID", "/result/findings/0/severity"),
        ("QUOTE_MISMATCH", "/result/findings/0/location"),
        ("SCHEMA_INVALID", "/result/findings/1/id"),
        ("REFERENCE_UNRESOLVED", "/result/findings/1/location"),
        ("REFERENCE_UNRESOLVED", "/result/findings/1/rests_on/0"),
    }


def test_a_check_spends_no_round_and_stores_no_submission(served, drafter):
    review = drafting(drafter)
    wrong = draft(finding(cite(review.items[0]["ref"], "never written")))
    for result, accepted in ((wrong, False), (draft(), True)):
        receipt = review.submit(result, mode="check")
        assert (receipt["accepted"], receipt["state"]) == (accepted, "open")
        assert (receipt["rounds_left"], receipt["first_cause"]) == (3, None)
        assert (receipt["result"], receipt["outcome"]) == (None, None)
    assert receipt["partitions"] == partitions(delivered=4)
    assert Stored(served).records("submission", review.run) == []


def test_three_refusals_fail_the_run(drafter):
    review = drafting(drafter)
    for number in range(3):
        receipt = review.submit(draft(finding(cite(review.items[0]["ref"], f"wrong {number}"))))
    assert (receipt["state"], receipt["rounds_left"], receipt["outcome"]) == ("failed", 0, None)
    assert codes(review.submit(draft())) == ["RUN_CLOSED"]
