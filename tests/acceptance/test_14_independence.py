import pytest
from hub_reviews import codes, counts, draft, drafted, drafting, partitions, verifying

pytestmark = pytest.mark.either_database


@pytest.mark.parametrize(
    ("session", "model"),
    [("drafting", "model-b"), ("another", "model-a"), ("another", " MODEL-A ")],
)
def test_the_same_session_or_model_gives_no_verdict(member, drafter, verifier, session, model):
    review = verifying(member.agent(session, model), drafted(drafter))
    assert ("not independent" in review.started["next"]) == (session == "drafting")
    receipt = review.submit(review.verification())
    assert (receipt["accepted"], receipt["state"], receipt["outcome"]) == (True, "open", None)
    assert (receipt["rounds_left"], receipt["partitions"]) == (3, partitions(undetermined=4))
    for requirement in ("verification", "final"):
        assert counts(receipt, requirement)["reasons"] == ["not_independent"]
    assert "PASS" not in str(receipt)
    assert "PASS" not in review.view("report")[0]["text"]

    verifier.nodes(run=review.run)
    assert verifier.submit(review.run, review.verification())["outcome"]["verdict"] == "PASS"


def test_what_the_authors_session_read_does_not_count(drafter, verifier):
    review = verifying(drafter, drafted(drafter))
    receipt = verifier.submit(review.run, review.verification())
    assert counts(receipt, "verification")["reasons"] == ["not_read"]


def test_a_session_that_only_read_the_draft_is_an_author(member, drafter):
    review = drafting(drafter, read=False)
    reader = member.agent("reading", "model-b")
    reader.nodes(run=review.run)
    second = verifying(reader, review.complete(draft()))
    assert counts(second.submit(second.verification()), "final")["reasons"] == ["not_independent"]


def test_the_session_is_the_header_then_the_argument_then_the_runs(member, drafter):
    bare = member.agent(None, "model-b")
    receipt = drafted(drafter, session="ignored")
    refused = bare.call("start_run", task="case-review.verify", target=receipt["result"])
    assert [(each["code"], each["at"]) for each in refused["errors"]] == [
        ("INVALID_ARGUMENT", "/session")
    ]
    review = verifying(bare, receipt, session="ignored")
    review.complete(review.verification())
    assert review.view("claims")[-1]["author"]["session"] == "ignored"


def test_only_a_completed_runs_last_result_can_be_handed_over(drafter, verifier):
    review = drafting(drafter, read=False)
    early = review.submit(draft())
    start = {"task": "case-review.verify", "target": early["result"]}
    assert codes(verifier.call("start_run", **start)) == ["RESULT_NOT_READY"]
    drafter.nodes(run=review.run)
    review.complete(draft(value="P5"))
    assert codes(verifier.call("start_run", **start)) == ["RESULT_NOT_READY"]
