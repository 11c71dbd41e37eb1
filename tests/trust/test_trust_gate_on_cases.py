"""The gate on cases goes by what code finds now, and by no other member's decision."""

import json
from pathlib import Path

import pytest
from hub_reviews import draft
from hub_rounds import Team, raised, row
from typer.testing import CliRunner

from circle_hub.cli import application

PET_SHOP = Path(__file__).parents[2] / "docs/examples/pet-shop.yaml"


@pytest.fixture(scope="module")
def served(lasting):
    return lasting("gate", lambda: None, rate=0)


@pytest.fixture
def teams(served, member_of, tmp_path):
    return [Team(member_of(served), tmp_path) for _ in range(2)]


def shell(team, *words, user=None):
    words = ["--data", team.hub.data, "--lang", "en", *words, "--json"]
    done = CliRunner().invoke(application(), [*map(str, words), "--user", user or team.member.name])
    return json.loads(done.stdout)


def reason(team, *flags, user=None):
    return shell(team, "gate", team.path, *flags, user=user)["reason"]


def dismiss_all(team, user=None):
    keys = [each["key"] for each in team.findings().values()]
    shell(team, "finding", "dismiss", *keys, "--reason", "It is meant.", user=user)


def test_a_stranger_dismisses_only_their_own_copy_of_a_fault(teams):
    owner, other = teams
    for team in teams:
        team.verify(team.drafting([row(1), row(2, expected="TBD")]).complete(draft()))
    dismiss_all(other)
    assert reason(other) == "passed"
    assert reason(owner, user="operator") == "open_findings"
    dismiss_all(owner)
    assert reason(owner, user="operator") == "passed"


def test_a_reader_clears_no_finding_by_a_round_of_their_own(teams):
    owner, reader = teams
    rows = [row(3), row(4)]
    first = owner.drafting(rows)
    owner.verify(first.complete(draft(raised(first, "F1", "Set option 3", "No zero is tried."))))
    shell(owner, "run", "share", first.run, reader.member.name)
    second = reader.drafting(rows, predecessor=first.run)
    reader.verify(second.complete(draft()))
    dismiss_all(reader)
    shell(reader, "run", "share", reader.last, owner.member.name)
    assert reason(owner) == reason(owner, user="operator") == "open_findings"
    dismiss_all(reader, user="operator")
    assert reason(owner, user="operator") == "passed"


def test_an_id_that_breaks_a_rule_after_the_review_blocks(teams):
    team = teams[0]
    team.verify(team.drafting([row(5), row(6)]).complete(draft()))
    team.save([row(6, id="TC-1"), row(5, id="TC-2")])
    assert reason(team, "--fail-on", "minor") == "passed"
    team.save([row(5), row(6, id="TC-5")])
    assert reason(team, "--fail-on", "minor") == "unreviewed_faults"
    assert reason(team) == "passed"


def test_the_gate_checks_the_requirements_that_the_repository_lists(teams, tmp_path):
    team, rows, listed = teams[0], [row(7)], "# REQ-1 Pay\n"
    team.verify(team.drafting(rows).complete(draft()))
    assert reason(team) == "passed"
    (tmp_path / "circle-hub.toml").write_text('requirements = "list.md"\n')
    (tmp_path / "list.md").write_text(listed)
    answer = shell(team, "gate", team.path)
    assert answer["reason"] == "unreviewed_faults" and "REQ-1" in answer["message"]

    sources = [{"ref": team.drafter.upload("list.md", listed), "group": "requirements"}]
    team.verify(team.drafting(rows, sources=sources).complete(draft()))
    dismiss_all(team)
    (tmp_path / "list.md").write_text(f"# Shop\n\nSome more words.\n\n{listed}")
    assert reason(team) == "passed"
    (tmp_path / "list.md").write_text(f"{listed}# REQ-2 Ship\n")
    answer = shell(team, "gate", team.path)
    assert not answer["passed"] and "REQ-2" in answer["message"]
    assert "REQ-1" not in answer["message"]


def test_the_gate_checks_against_the_catalog_that_the_repository_names(teams, tmp_path):
    team = teams[0]
    rows = [row(8, steps="GET /pet/1", expected="Status 200")]
    team.verify(team.drafting(rows).complete(draft()))
    assert reason(team, "--fail-on", "minor") == "passed"
    (tmp_path / "shop.yaml").write_bytes(PET_SHOP.read_bytes())
    (tmp_path / "circle-hub.toml").write_text('sources = ["shop.yaml"]\n')
    assert reason(team, "--fail-on", "minor") == "unreviewed_faults"


@pytest.mark.parametrize(
    ("name", "text", "group", "steps"),
    [
        ("list.md", "# REQ-1 Pay\n", "requirements", "Pay with a card"),
        ("shop.yaml", PET_SHOP.read_text(), "manual", "GET /pet/1"),
    ],
    ids=["requirements", "catalog"],
)
def test_a_fresh_start_fixes_nothing_by_leaving_out_what_code_checked_with(
    teams, name, text, group, steps
):
    team, rows = teams[0], [row(9, steps=steps), row(10), row(11)]
    sources = [{"ref": team.drafter.upload(name, text), "group": group}]
    team.verify(team.drafting(rows, sources=sources).complete(draft()))
    (key,) = (each["key"] for each in team.findings().values())
    team.verify(team.drafting([*rows, row(12)], afresh=True).complete(draft()))
    assert [(each["key"], each["status"]) for each in team.findings().values()] == [(key, "open")]
    assert reason(team, "--fail-on", "minor") == "open_findings"

    team.drafting([row(9, steps=steps), row(20), row(21), row(22)], afresh=True)
    assert team.findings() == {}


NEEDS_A_TAG = {"rules": [{"id": "tagged", "field": "tags", "required": True, "severity": "major"}]}


def test_a_copy_that_was_checked_with_less_clears_nothing_of_the_original(teams):
    team, rows = teams[0], [row(30)]
    team.verify(team.drafting([row(31)]).complete(draft()))
    of_the_copy = team.last
    listed = [{"ref": team.drafter.upload("list.md", "# REQ-1 Pay\n"), "group": "requirements"}]
    original = team.drafting(rows, afresh=True, sources=listed, parameters=NEEDS_A_TAG)
    team.verify(original.complete(draft()))
    keys = {each["key"] for each in team.findings().values()}
    assert len(keys) == 2

    for start in ({"afresh": True}, {"predecessor": of_the_copy}):
        team.verify(team.drafting(rows, **start).complete(draft()))
        assert all(each["status"] == "open" for each in team.findings().values())
        assert len(shell(team, "gate", team.path)["blocking"]) == 2
    shell(team, "finding", "dismiss", *keys, "--reason", "It is meant.")
    assert reason(team) == "passed"


def test_a_later_review_under_weaker_rules_undoes_no_fuller_one(teams):
    (owner, other), rows = teams, [row(32)]
    short = {"rules": [{"id": "short", "field": "title", "max_length": 50}]}
    flags = ("--set", f"rules={json.dumps(short['rules'])}")
    other.verify(other.drafting(rows).complete(draft()))
    assert reason(other, *flags, user="operator") == "weaker_rules"
    owner.verify(owner.drafting(rows, parameters=short).complete(draft()))
    other.verify(other.drafting(rows, afresh=True).complete(draft()))
    assert reason(other, *flags, user="operator") == "passed"


def test_what_is_no_longer_checked_is_not_counted_as_fixed(teams):
    team, rows = teams[0], [row(33, steps="GET /pet/1"), row(34, expected="TBD")]
    catalog = [{"ref": team.drafter.upload("shop.yaml", PET_SHOP.read_text()), "group": "manual"}]
    team.drafting(rows, sources=catalog).complete(draft())

    def summary(rows, **given):
        team.drafting(rows, **given).complete(draft())
        return team.run("finding", "list", team.last).stdout

    said = summary([rows[0], row(34), row(35, expected="")], sources=[])
    assert "1 fixed, 0 still open, 1 new; 1 no longer checked" in said
    assert "No longer checked" in team.run("run", "report", team.last).stdout
    off = {"rules": [{"id": "empty_expected", "enabled": False}]}
    said = summary([rows[0], row(34), row(35, expected="")], sources=catalog, parameters=off)
    assert "0 fixed, 0 still open, 0 new, 1 reopened; 1 no longer checked" in said
