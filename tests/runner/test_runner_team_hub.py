"""The commands against a team's server, as a CI job and a pre-commit hook run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PROGRAMS = f"{Path(sys.executable).parent}:{os.defpath}"


@pytest.fixture(scope="module")
def team_hub(lasting):
    return lasting("team", lambda: None)


@pytest.fixture
def remote(tester, team_hub, member_of):
    del tester.environment["CIRCLE_HUB_DATA"]
    token = member_of(team_hub).token
    tester.environment |= {"CIRCLE_HUB_URL": team_hub.url, "CIRCLE_HUB_TOKEN": token}
    tester.environment["PATH"] = PROGRAMS
    yield tester
    assert not [*(tester.folder / "home").rglob("*.sqlite*")]


def shell(tester, line, folder=None):
    return subprocess.run(
        ["sh", "-ec", line],
        cwd=folder or tester.folder,
        env=tester.environment,
        capture_output=True,
        encoding="utf-8",
    )


def test_the_documented_job_fails_on_a_finding_that_a_member_then_dismisses(
    remote, team_hub, member_of
):
    job = yaml.safe_load((ROOT / "docs/examples/review-job.yml").read_text())["jobs"]["review"]
    (step,) = (each["run"] for each in job["steps"] if each.get("name") == "Review")
    for name in ("cases", "spec"):
        (remote.folder / name).mkdir()
    remote.write_cases(5, wrong=[2], name="cases/options.csv")
    (remote.folder / "spec" / "options.md").write_text("Each option takes a number.\n")
    remote.environment |= {"DRAFTER": remote.scripted(), "VERIFIER": remote.scripted()}

    done = shell(remote, step)
    assert done.returncode == 1, done.stderr
    assert '"cases/options.csv"' in (remote.folder / "review.sarif").read_text()
    run = remote.json("run", "list")["runs"][0]["run"]
    assert remote.json("run", "show", run)["task"] == "case-review.verify"
    assert "设置第2个选项 WRONG" in remote.run("run", "report", run).stdout
    (finding,) = remote.json("finding", "list", run)["findings"]
    assert remote.run("gate", "cases").returncode == 1

    own = remote.environment["CIRCLE_HUB_TOKEN"]
    remote.environment["CIRCLE_HUB_TOKEN"] = member_of(team_hub).token
    assert remote.json("run", "list")["runs"] == []
    assert remote.run("run", "report", run).returncode
    assert remote.run("finding", "dismiss", finding["key"], "--reason", "Mine.").returncode
    remote.environment["CIRCLE_HUB_TOKEN"] = own

    remote.json("finding", "dismiss", finding["key"], "--reason", "It is the option's name.")
    remote.sessions()
    assert (shell(remote, step).returncode, remote.sessions()) == (0, [])


def test_a_wrong_token_or_a_command_for_the_hubs_own_machine_is_explained(remote):
    assert "CIRCLE_HUB_URL" in remote.run("user", "list").stderr
    remote.environment["CIRCLE_HUB_TOKEN"] = "hub_wrong"
    done = remote.run("run", "list")
    assert done.returncode == 2 and "token" in done.stderr


def test_the_pre_commit_hook_stops_a_faulty_case_and_lets_the_mended_one_through(remote):
    hooks, work = remote.folder / "hooks", remote.folder / "work"
    for each in (hooks, work):
        each.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    git = "git -c user.name=tester -c user.email=tester@example.com"
    commit = f"git add -A && {git} commit -qm Cases"
    revision = shell(remote, f"git init -q && {commit} && git rev-parse HEAD", hooks).stdout.strip()
    used = {"repo": str(hooks), "rev": revision, "hooks": [{"id": "circle-hub-check"}]}
    (work / ".pre-commit-config.yaml").write_text(yaml.safe_dump({"repos": [used]}))
    assert shell(remote, "git init -q && pre-commit install", work).returncode == 0

    feature = "Feature: Sign-in\n  Scenario: Right password\n    When I sign in\n    Then {}\n"
    (work / "sign in.feature").write_text(feature.format("TBD"))
    refused = shell(remote, commit, work)
    assert refused.returncode == 1 and "sign in.feature:" in refused.stderr
    (work / "sign in.feature").write_text(feature.format("the inbox shows my name"))
    assert shell(remote, commit, work).returncode == 0
