"""The gate passes only what was reviewed whole, and no bad result is cleared by trying again."""

import json
import sqlite3
from contextlib import closing

import pytest
from hub_forking import ForkedHub
from hub_reviews import begin, case, cite, draft, drafting, mind_map, module, verifying
from hub_serving import Served

pytestmark = pytest.mark.either_database

VERIFY = ("--task", "case-review.verify", "--expect", "verdict=PASS")
REVIEW = ("--task", "change-review.review", "--expect", "verdict=approved")
NARROW = {"case_rule": "labelled", "prefixes": {"case": ["only"]}}


class Cases:
    """A file of one member's own, and the moves on it."""

    def __init__(self, member, folder):
        self.member, self.path = member, folder / "cases.km"
        cases = [case(n) for n in range(1, 6)]
        first = case(0, f"only: Log in as {member.name}")
        self.path.write_text(mind_map(module(1, first, *cases[:2]), module(2, *cases[2:])))

    def drafted(self, **arguments):
        return drafting(self.member.agent(), self.path.read_text(), **arguments).complete(draft())

    def verified(self, receipt, verdict, by=None):
        review = verifying((by or self.member).agent("verifying", "model-b"), receipt)
        return review.complete(review.verification(verdict))["run"]

    def gate(self, *more):
        done = self.member.hub.run("gate", self.path, *VERIFY, *more, "--json")
        answer = json.loads(done.stdout)
        assert done.returncode == (not answer.get("passed"))
        return answer

    def report(self, run):
        return self.member.hub.run("run", "report", run).stdout


@pytest.fixture
def cases(member, tmp_path):
    return Cases(member, tmp_path)


def test_a_narrow_reading_is_stated_and_counts_only_if_the_gate_is_given_it(cases):
    receipt = cases.drafted(parameters=NARROW)
    review = verifying(cases.member.agent("verifying", "model-b"), receipt)
    read = review.started["projection"]
    assert (read["settings"], read["default_items"], read["left_out"]) == (NARROW, 6, 6)
    review.complete(review.verification())
    for text in (review.started["next"], cases.report(receipt["run"]), cases.report(review.run)):
        assert "finds 6 items, of which 6 are left out" in text

    refused = cases.gate()
    assert refused["reason"] == "other_reading"
    flags = ("--set", "case_rule=labelled", "--set", 'prefixes={"case":["only"]}')
    assert "--set case_rule=labelled --set 'prefixes=" in refused["message"]
    assert cases.gate(*flags)["passed"]


def test_settings_that_read_the_same_cases_need_no_flag(cases):
    cases.verified(cases.drafted(parameters={"case_rule": "tags", "block_size": 900}), "PASS")
    assert cases.gate()["passed"]


def test_the_worst_verification_of_a_draft_stands_until_an_admin_overrules_it(served, cases):
    receipt = cases.drafted()
    failed, passed = cases.verified(receipt, "FAIL"), cases.verified(receipt, "PASS")
    answer = cases.gate()
    assert (answer["run"], answer["outcome"]["verdict"]) == (failed, "FAIL")
    report = cases.report(receipt["run"])
    assert (
        failed in report
        and passed in report
        and "PASS" not in report.partition("\n## ")[2].partition("\n## ")[0]
    )
    assert "A worse verification of the same draft stands" in cases.report(passed)

    overrule = ("run", "overrule", failed, "--reason", "It misread the manual.")
    assert served.run(*overrule, "--user", cases.member.name).returncode == 2
    assert served.run(*overrule[:-1], " ").returncode == 2
    assert served.run("run", "overrule", receipt["run"], "--reason", "No.").returncode == 2
    assert not cases.gate()["passed"]
    served.command(*overrule)
    assert cases.gate()["run"] == passed
    assert "overruled by operator: It misread the manual." in cases.report(receipt["run"])


def test_a_new_draft_replaces_a_failed_one_but_an_old_one_verified_again_does_not(cases):
    old, new = cases.drafted(), cases.drafted()
    cases.verified(old, "PASS")
    cases.verified(new, "FAIL")
    cases.verified(old, "PASS")
    assert not cases.gate()["passed"]
    cases.verified(cases.drafted(), "PASS")
    assert cases.gate()["passed"]


def test_a_verifier_cannot_pass_a_draft_that_another_failed_unseen(served, cases, member_of):
    receipt, strict, lenient = cases.drafted(), member_of(served), member_of(served)
    for each in (strict, lenient):
        served.command("run", "share", receipt["run"], each.name)
    failed = cases.verified(receipt, "FAIL", strict)
    cases.verified(receipt, "PASS", lenient)
    answer = cases.gate("--user", lenient.name)
    assert not answer["passed"] and failed not in json.dumps(answer)


def test_a_block_clears_a_result_only_for_its_own_cases(cases):
    def block(name):
        return cases.drafted(block=name, parameters={"block_size": 7})

    first = block("b1")
    cases.verified(first, "PASS")
    assert cases.gate()["reason"] == "blocks_missing"
    cases.verified(block("b2"), "PASS")
    assert cases.gate()["passed"]
    cases.verified(cases.drafted(), "FAIL")
    cases.verified(first, "PASS")
    cases.verified(block("b1"), "PASS")
    assert cases.gate()["reason"] == "other_outcome"
    cases.verified(block("b2"), "PASS")
    assert cases.gate()["passed"]


@pytest.mark.parametrize("verdict", ["blocked", "changes_requested"])
def test_a_refused_diff_stays_refused_outside_its_lineage(served, member_of, verdict):
    member = member_of(served, packs=["change-review"])
    author, reviewer = member.agent(), member.agent("reviewing", "model-b")
    diff = f"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old line\n+new line of {member.name}\n"

    def reviewed(verdict):
        run = begin(author, "change-review.propose", target=author.upload("a.diff", diff))
        review = begin(reviewer, REVIEW[1], target=run.complete({"summary": "Change."})["result"])
        where = cite(review.items[0]["ref"], "new line")
        found = {"id": "F1", "severity": "minor", "location": where, "description": "No."}
        return review.complete({"verdict": verdict, "findings": [found]})["run"]

    refusal = reviewed(verdict)
    reviewed("approved")
    assert served.run("gate", "-", *REVIEW, stdin=diff).returncode == 1
    served.command("run", "overrule", refusal, "--reason", "Agreed in person.")
    assert served.run("gate", "-", *REVIEW, stdin=diff).returncode == 0


def test_two_expectations_of_one_field_are_a_usage_error(served, cases):
    cases.verified(cases.drafted(), "PASS")
    assert served.run("gate", cases.path, "--expect", "verdict=FAIL", *VERIFY).returncode == 2
    assert served.run("gate", cases.path, "--expect", "verdict=PASS", *VERIFY).returncode == 0


def test_a_command_that_only_reads_creates_no_hub(tmp_path):
    hub = ForkedHub(tmp_path / "mistyped")
    readers = [("gate", __file__, *VERIFY), ("verify",), ("run", "list"), ("run", "show", "run_1")]
    for words in (*readers, ("backup", tmp_path / "b.zip"), ("user", "list"), ("key", "show")):
        done = hub.run(*words)
        assert done.returncode == 2 and str(hub.data) in done.stderr, words
    assert "case-review" in hub.run("pack", "list").stdout
    assert list(tmp_path.iterdir()) == []


def test_the_gate_decides_from_the_records_and_not_from_their_index(tmp_path, member_of):
    with Served(tmp_path / "data") as hub:
        cases = Cases(member_of(hub), tmp_path)
        cases.verified(cases.drafted(), "PASS")
        failed = cases.verified(cases.drafted(), "FAIL")
        for edit in (
            "UPDATE runs SET outcome = replace(outcome, 'FAIL', 'PASS') WHERE id = ?",
            "UPDATE runs SET target = 'other' WHERE id = ?",
            "DELETE FROM runs WHERE id = ?",
        ):
            with closing(sqlite3.connect(hub.data / "hub.sqlite3")) as database, database:
                assert database.execute(edit, [failed]).rowcount == 1
            assert (cases.gate()["passed"], cases.gate()["run"]) == (False, failed)
