from concurrent.futures import ThreadPoolExecutor

import pytest
from hub_reviews import (
    Review,
    begin,
    cite,
    codes,
    counts,
    draft,
    drafting,
    finding,
    partitions,
    plain_map,
    verifying,
)

pytestmark = pytest.mark.either_database

DRAFT = "case-review.draft"
NOTE = {"done": "so far", "left": "the rest", "next": "read on"}


def test_three_agents_in_turn_finish_a_long_review(member):
    agents = [member.agent(f"turn-{n}", f"model-{n}") for n in range(3)]
    review = drafting(
        agents[0], plain_map(2000), read=False, parameters={"context_budget": 150_000}
    )
    served, findings, reminders = [], [], []
    for number, agent in enumerate(agents):
        if number:
            before, review = review, begin(agent, DRAFT, read=False, predecessor=review.run)
            assert review.started["checkpoint"]["note"] == NOTE
            findings = review.started["checkpoint"]["result"]["findings"]
            (error,) = before.submit(draft())["errors"]
            assert (error["code"], review.run in error["message"]) == ("RUN_CLOSED", True)
        page = {"next_cursor": None}
        while not review.items or (page["next_cursor"] and "handoff" not in page.get("next", "")):
            page = agent.call("get_nodes", run=review.run, cursor=page["next_cursor"])
            review.items += page["nodes"]
            reminders.append(page.get("next", ""))
        served += review.items
        findings.append(finding(review.at(0), name=f"F{number}"))
        if number < 2:
            handed = review.submit({"findings": findings}, mode="handoff", note=NOTE)
            assert (handed["state"], handed["rounds_left"], handed["outcome"]) == (
                "handed_off",
                3,
                None,
            )

    assert [item["title"] for item in served] == [f"Set option {n}" for n in range(1, 2001)]
    assert reminders[0] == "" and any("mode checkpoint" in each for each in reminders)
    receipt = review.complete(draft(*findings))
    assert receipt["partitions"] == partitions(delivered=2000)
    for number in range(3):
        for session, model in ((f"turn-{number}", "fresh"), ("fresh", f"model-{number}")):
            second = verifying(member.agent(session, model), receipt, read=False)
            second.items = served
            answer = second.submit(second.verification(), mode="check")
            assert counts(answer, "final")["reasons"] == ["not_independent"]


def test_of_successors_at_once_one_wins(drafter):
    review = drafting(drafter)
    review.submit(draft(finding(cite(review.items[0]["ref"], "never written"))))
    with ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(
                lambda _: drafter.call("start_run", task=DRAFT, predecessor=review.run), range(4)
            )
        )
    (winner,) = [each for each in answers if not each["errors"]]
    assert [codes(each) for each in answers].count(["RUN_CLOSED"]) == 3
    assert (winner["rounds_left"], winner["lineage"]) == (2, review.run)
    assert [each["run"] for each in drafter.call("list_task_packs")["waiting"]] == [winner["run"]]
    # Nothing was saved of what the first session read, so the winner reads it again.
    assert len(drafter.nodes(run=winner["run"])) == 4
    Review(drafter, winner, []).complete(draft())


def test_a_checkpoint_is_checked_and_spends_no_round(drafter):
    review = drafting(drafter)
    wrong = {"findings": [finding(cite(review.items[0]["ref"], "never written"))]}
    for mode in ("checkpoint", "handoff"):
        refused = review.submit(wrong, mode=mode, note="half")
        assert (codes(refused), refused["state"], refused["rounds_left"]) == (
            ["QUOTE_MISMATCH"],
            "open",
            3,
        )
    kept = review.submit({"findings": [finding(review.at(0))], "note": "half"}, mode="checkpoint")
    assert (kept["accepted"], kept["state"], kept["first_cause"]) == (True, "open", None)
    assert [claim["id"] for claim in review.view("claims")] == ["F1"]
    assert codes(drafter.call("start_run", task="case-review.verify", target=kept["result"])) == [
        "RESULT_NOT_READY"
    ]


def test_a_cancelled_run_has_no_outcome_and_cannot_be_continued(drafter):
    review = drafting(drafter)
    receipt = drafter.call("submit_result", run=review.run, model="m", mode="cancel")
    assert (receipt["state"], receipt["outcome"]) == ("cancelled", None)
    assert codes(review.submit(draft())) == ["RUN_CLOSED"]
    assert codes(drafter.call("start_run", task=DRAFT, predecessor=review.run)) == [
        "TARGET_REQUIRED"
    ]
    assert drafter.call("list_task_packs")["waiting"] == []


def test_a_verification_can_be_handed_off_too(member, drafter, verifier):
    receipt = drafting(drafter).complete(draft())
    first = verifying(verifier, receipt)
    first.submit({}, mode="handoff", note="All is read.")
    second = begin(member.agent("third", "model-c"), "case-review.verify", predecessor=first.run)
    assert second.items == []
    second.complete(first.verification())
    assert drafter.call("list_task_packs")["waiting"] == []
