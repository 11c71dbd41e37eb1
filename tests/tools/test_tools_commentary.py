"""A run that code computed takes a model's remarks, which change nothing that code found."""

import pytest
from hub_reviews import begin, case, cite, codes, drafted, mind_map, module

pytestmark = pytest.mark.either_database


def test_a_commentary_rests_on_facts_and_is_shown_as_a_judgment(drafter):
    target = drafter.upload("cases.km", mind_map(module(1, case(1), case(1, id="c2"))))
    check = begin(drafter, "case-review.check", target=target)
    facts, before = check.view("facts"), check.started["receipt"]
    fault = next(each for each in facts if each["state"] == "violated")
    comment = {
        "id": "C1",
        "text": "Drop *one*.",
        "rests_on": [fault["id"]],
        "evidence": [check.at(1)],
    }

    for wrong, code in (
        ({"rests_on": ["fact-99"]}, "REFERENCE_UNRESOLVED"),
        ({"rests_on": []}, "SCHEMA_INVALID"),
        ({"evidence": [cite(target, "It stands nowhere")]}, "QUOTE_MISMATCH"),
    ):
        refused = check.submit({"comments": [comment | wrong]})
        assert (refused["accepted"], codes(refused)) == (False, [code])
    assert check.submit({"comments": [comment]}, mode="check")["accepted"]
    assert check.view("claims") == []

    receipt = check.submit({"comments": [comment]})
    same = ("accepted", "state", "result", "outcome", "requirements", "rounds_left")
    assert [receipt[each] for each in same] == [before[each] for each in same]
    assert check.view("facts") == facts
    (claim,) = check.view("claims")
    assert claim["ref"].startswith(receipt["commentary"]) and claim["author"]["model"] == "model-a"
    last = check.view("report")[-1]
    assert last["title"] == "Commentary" and r"Drop \*one\*." in last["text"]
    assert check.submit({"comments": [comment]})["replayed"]

    (task,) = drafter.call("list_task_packs", task="case-review.check")["tasks"]
    (example,) = task["example"]["comments"]
    assert check.submit({"comments": [example | {"rests_on": [fault["id"]]}]})["accepted"]
    assert [each["value"]["text"] for each in check.view("claims")] == ["Look at this one first."]
    assert codes(check.submit({}, mode="cancel")) == ["RUN_CLOSED"]


def test_a_models_own_completed_run_takes_none(drafter):
    assert codes(drafter.submit(drafted(drafter)["run"], {"comments": []})) == ["RUN_CLOSED"]
