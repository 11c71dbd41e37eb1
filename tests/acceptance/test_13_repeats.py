from concurrent.futures import ThreadPoolExecutor

import pytest
from hub_outside import Stored
from hub_reviews import cite, codes, draft, drafting, finding, plain_map
from hub_serving import Served

pytestmark = pytest.mark.either_database


def turns(served, run):
    stored = Stored(served)
    return len(stored.records("submission", run)), len(stored.records("validation_result", run))


def test_the_same_submission_returns_the_stored_receipt(served, drafter):
    review = drafting(drafter)
    wrong = draft(finding(cite(review.items[0]["ref"], "never written")))
    refused = review.submit(wrong)
    assert review.submit(wrong) == refused | {"replayed": True}
    completed = review.complete(draft())
    assert review.submit(draft()) == completed | {"replayed": True}
    assert review.submit(wrong) == refused | {"replayed": True}
    assert turns(served, review.run) == (2, 2)
    assert codes(review.submit(draft(), model="another")) == ["RUN_CLOSED"]


def test_submissions_at_once_are_taken_one_after_the_other(served, drafter):
    review = drafting(drafter)
    wrong = [draft(finding(cite(review.items[0]["ref"], f"wrong {n}"))) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(review.submit, wrong))
    judged = [each["rounds_left"] for each in receipts if codes(each) == ["QUOTE_MISMATCH"]]
    assert sorted(judged) == [0, 1, 2]
    assert [codes(each) for each in receipts].count(["RUN_CLOSED"]) == 3


def test_the_same_client_key_gives_the_same_run(served, drafter, member_of):
    start = {
        "task": "case-review.draft",
        "target": drafter.upload("a.km", plain_map()),
        "client_key": "k",
    }
    with ThreadPoolExecutor(4) as pool:
        (run,) = set(pool.map(lambda _: drafter.call("start_run", **start)["run"], range(4)))
    other = start | {"parameters": {"case_rule": "tags"}}
    assert codes(drafter.call("start_run", **other)) == ["CLIENT_KEY_CONFLICT"]

    colleague = member_of(served).agent()
    colleague.upload("a.km", plain_map())
    assert colleague.call("start_run", **start)["run"] not in (run, None)


def test_an_expired_client_key_gives_a_new_run(new_database, tmp_path, member_of):
    with Served(tmp_path / "data", new_database(), client_key_seconds=0.001) as hub:
        agent = member_of(hub).agent()
        runs = {drafting(agent, client_key="k").run for _ in range(2)}
    assert len(runs) == 2
