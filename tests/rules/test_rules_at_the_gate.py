"""Rules are criteria: no drafter gets past the gate by weakening them. Leads block nothing."""

import json

import pytest
from hub_reviews import draft
from hub_rounds import Team, raised, row
from typer.testing import CliRunner

from circle_hub.checks import weakened_rules
from circle_hub.cli import application
from circle_hub_pack_case_review.manifest import manifest

SHORT = {"id": "short", "field": "title", "max_length": 20, "severity": "major"}
TOML = '[[rules]]\nid = "short"\nfield = "title"\nmax_length = 20\nseverity = "major"\n'
LONG = row(2, title="Set the second option to its usual value")
LEAD = row(3, title="A wrong value is refused", expected="The value is saved")


@pytest.fixture(scope="module")
def served(lasting):
    """A Hub of its own, since one test saves defaults for the whole team."""
    return lasting("rules", lambda: None, rate=0)


@pytest.fixture
def team(served, member_of, tmp_path):
    return Team(member_of(served), tmp_path)


def shell(team, *words):
    words = ["--data", team.hub.data, "--lang", "en", *words, "--json"]
    return json.loads(CliRunner().invoke(application(), [*map(str, words)]).stdout)


def gate(team, *flags):
    return shell(team, "gate", team.path, "--user", team.member.name, *flags)


def reviewed(team, rows, *rules):
    team.verify(team.drafting(rows, parameters={"rules": [*rules]}).complete(draft()))


@pytest.mark.parametrize(
    ("change", "is_weaker"),
    [
        ({"message": "Other words."}, False),
        ({"max_length": 19, "severity": "critical", "unique": True}, False),
        ({"max_length": 21}, True),
        ({"max_length": None, "unique": True}, True),
        ({"field": "data"}, True),
        ({"severity": "minor"}, True),
        ({"enabled": False}, True),
        ({"when": {"tag": "none"}}, True),
        ({"id": "another"}, True),
    ],
)
def test_which_rule_is_weaker(change, is_weaker):
    weakened = weakened_rules({"rules": [SHORT | change]}, manifest(), {"rules": [SHORT]}, {})
    assert weakened == ["house.short"] * is_weaker


def test_the_gate_takes_only_a_review_under_its_own_rules(team, tmp_path):
    (tmp_path / "circle-hub.toml").write_text(TOML)
    by_task = ("--task", "case-review.verify", "--expect", "verdict=PASS")
    reviewed(team, [row(1), LONG])
    assert gate(team)["reason"] == gate(team, *by_task)["reason"] == "weaker_rules"
    assert "house.short" in gate(team)["message"]
    reviewed(team, [row(1), LONG], SHORT)
    assert [each["code"] for each in gate(team)["blocking"]] == ["house.short"]
    assert gate(team, *by_task)["passed"]
    # In this later draft the fault looks fixed.
    team.drafting([row(1), LONG], parameters={"rules": []}).complete(draft())
    assert gate(team)["reason"] == "open_findings"
    reviewed(team, [row(1), row(2)], SHORT)
    assert gate(team)["passed"]


def test_a_built_in_rule_can_be_turned_off_only_where_the_gate_has_it_off(team, tmp_path):
    reviewed(team, [row(1), row(2, expected="TBD")], {"id": "placeholder", "enabled": False})
    assert gate(team)["reason"] == "weaker_rules"
    (tmp_path / "circle-hub.toml").write_text('[[rules]]\nid = "placeholder"\nenabled = false')
    assert gate(team)["passed"]


def test_no_file_in_the_repository_lifts_a_rule_that_the_team_saved(team, tmp_path):
    configure = ("pack", "configure", "case-review", "--set")
    shell(team, *configure, f"rules={json.dumps([SHORT])}")
    try:
        reviewed(team, [row(1), LONG])
        assert gate(team)["reason"] == "open_findings"
        (tmp_path / "circle-hub.toml").write_text('[[rules]]\nid = "short"\nenabled = false')
        reviewed(team, [row(1), LONG], {"id": "short", "enabled": False})
        assert gate(team)["reason"] == "open_findings"
        reviewed(team, [row(2), LONG], {"id": "short", "enabled": False})
        assert gate(team)["reason"] == "weaker_rules"
    finally:
        shell(team, *configure, "rules=null")


def restating(review, title):
    (fact,) = (each for each in review.view("facts") if each["item"])
    return raised(review, "F1", title, "So it is.", code="literal_issue", rests_on=[fact["id"]])


def test_a_refuted_claim_does_not_make_a_fault_less_grave(team):
    review = team.drafting([row(1), LONG], parameters={"rules": [SHORT]})
    team.verify(review.complete(draft(restating(review, LONG["title"]))), "PARTIAL", F1="refuted")
    assert [each["severity"] for each in gate(team)["blocking"]] == ["major"]


def test_a_lead_that_the_drafter_drops_is_shown_apart_and_blocks_nothing(team):
    review = team.drafting([row(1), LEAD])
    assert [(f["state"], f["reason"]) for f in review.view("facts")[1:]] == [("unknown", "lead")]
    team.verify(review.complete(draft()))
    assert gate(team, "--fail-on", "minor")["passed"]
    report = shell(team, "run", "report", review.run, "--user", team.member.name)["text"]
    assert LEAD["expected"] in report.partition("## Leads to confirm")[2]
    assert "Code found no fault" in report


@pytest.mark.parametrize(("word", "passes"), [("verified", False), ("refuted", True)])
def test_a_lead_that_the_drafter_confirms_is_a_fault_unless_that_is_refuted(team, word, passes):
    review = team.drafting([row(1), LEAD])
    team.verify(review.complete(draft(restating(review, LEAD["title"]))), "PARTIAL", F1=word)
    assert gate(team)["passed"] is passes
    assert [each.get("lead", False) for each in team.findings().values()] == [passes]
