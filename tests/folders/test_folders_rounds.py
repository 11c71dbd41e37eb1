"""What becomes of a folder's findings when its files are damaged, away, or checked twice."""

import json
from concurrent.futures import ThreadPoolExecutor

from hub_checks import checked_at
from hub_folders import folder_of, written
from hub_reviews import draft
from hub_rounds import FolderTeam, raised

PAY = [{"id": "A-1", "title": "Check out", "steps": [{"action": "Press Pay", "expected": "TBD"}]}]
PLACEHOLDER = "case-review.placeholder"
TURNED_OFF = f'[[rules]]\nid = "{PLACEHOLDER}"\nenabled = false\n'


def placeholders(tester, folder, files=None):
    """By key, the status of each such finding, and whether it was left unchecked."""
    caller = tester.hub.local_caller(tester.name)
    body = checked_at(tester.hub, caller, folder_of(folder, files or {}))
    found = (each for each in body["findings"] if each["code"] == PLACEHOLDER)
    return {each["key"]: (each["status"], "not_rechecked" in each) for each in found}


def test_a_finding_stays_open_while_its_file_is_damaged(tester, tmp_path):
    sound = json.dumps(PAY)
    (key,) = placeholders(tester, tmp_path, {"a.json": sound, "b.md": written(1)})
    for damage in (",", ",,"):
        assert placeholders(tester, tmp_path, {"a.json": sound + damage}) == {key: ("open", True)}
    edited = sound.replace("Press Pay", "Press Pay now")
    assert placeholders(tester, tmp_path, {"a.json": edited}) == {key: ("open", False)}

    placeholders(tester, tmp_path, {"a.json": "{"})
    mended = edited.replace("TBD", "The order is paid")
    assert placeholders(tester, tmp_path, {"a.json": mended}) == {key: ("fixed", False)}


def test_a_finding_ends_when_its_damaged_file_is_deleted(tester, tmp_path):
    (key,) = placeholders(tester, tmp_path, {"a.json": json.dumps(PAY), "b.md": written(1)})
    placeholders(tester, tmp_path, {"a.json": "{"})
    (tmp_path / "a.json").unlink()
    assert placeholders(tester, tmp_path) == {key: ("fixed", False)}


def test_a_models_finding_blocks_the_gate_while_its_file_is_damaged(tester, tmp_path):
    team, other = FolderTeam(tester, tmp_path), {"b.md": written(1)}
    sound = json.dumps(PAY).replace("TBD", "The order is paid")
    review = team.drafting({"a.json": sound} | other)
    team.verify(review.complete(draft(raised(review, "F1", "Check out", "No card is named."))))
    (before,) = team.gate()["blocking"]

    review = team.drafting({"a.json": "{"} | other)
    assert not review.started.get("rechecks")
    team.verify(review.complete(draft()))
    assert before["key"] in [each["key"] for each in team.gate()["blocking"]]

    review = team.drafting({"a.json": sound} | other)
    (after,) = (each for each in review.view("findings") if each["by"] == "model")
    assert (after["key"], after["status"], after["case"]) == (before["key"], "open", before["case"])
    assert [each["key"] for each in review.started["rechecks"]] == [before["key"]]


def test_a_dismissal_outlasts_a_move_and_an_absence_but_no_edit(tester, tmp_path):
    folder, text = tmp_path / "cases", written(2, expected="TBD")
    (key,) = placeholders(tester, folder, {"a.md": text, "b.md": written(1)})
    assert tester.hub.run("finding", "dismiss", key, "--reason", "Known.").returncode == 0
    (folder / "a.md").unlink()
    assert placeholders(tester, folder, {"sub/a.md": text}) == {key: ("dismissed", False)}

    def away_and_back(text):
        (folder / "sub/a.md").unlink()
        placeholders(tester, folder)
        return placeholders(tester, folder, {"sub/a.md": text})

    assert away_and_back(text) == {key: ("dismissed", False)}
    edited = text.replace("Enter the value", "Type the value")
    assert placeholders(tester, folder, {"sub/a.md": edited}) == {key: ("open", False)}
    assert away_and_back(edited) == {key: ("open", False)}


def test_rules_end_with_the_file_that_gave_them(tester, tmp_path):
    files = {"a.json": json.dumps(PAY), "circle-hub.toml": TURNED_OFF}
    assert placeholders(tester, tmp_path, files) == {}
    (tmp_path / "circle-hub.toml").unlink()
    assert [*placeholders(tester, tmp_path).values()] == [("open", False)]


def test_checks_at_the_same_time_give_a_finding_one_key(tester, tmp_path):
    folder_of(tmp_path, {"a.json": json.dumps(PAY)})
    with ThreadPoolExecutor(3) as threads:
        found = threads.map(lambda _: placeholders(tester, tmp_path), range(3))
    assert len({key for each in found for key in each}) == 1
