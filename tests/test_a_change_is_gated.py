"""A real diff of this repository goes through the change review, over MCP."""

import json
import subprocess

import pytest
from hub_programs import ROOT
from hub_reviews import begin, cite, codes, counts, draft, drafting, plain_map, verifying

PROPOSE, REVIEW = "change-review.propose", "change-review.review"
APPROVED = {"verdict": "approved", "findings": []}
pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the history is absent")


@pytest.fixture
def diff(request):
    """The first commit's workspace files, made this test's own by a last line."""
    first = subprocess.check_output(
        ["git", "rev-list", "--max-parents=0", "HEAD"], cwd=ROOT
    ).split()[0]
    real = subprocess.check_output(
        ["git", "show", "--format=", first, "--", "noxfile.py", ".ci", ".gitignore"], cwd=ROOT
    )
    return real.decode() + f"\n{request.node.name}\n"


@pytest.fixture
def team(served, member_of):
    member = member_of(served, packs=["change-review"])
    return member, member.agent("writing", "model-a"), member.agent("reviewing", "model-b")


def proposing(author, diff, count=12, **more):
    log = author.upload("test.log", f"{count} passed in 3s\n")
    run = begin(
        author,
        PROPOSE,
        False,
        target=author.upload("a.diff", diff),
        sources=[{"ref": log, "group": "log"}],
        **more,
    )
    return run, {
        "summary": "Add the workspace.",
        "tests": [{"command": "nox", "evidence": [cite(log, f"{count} passed")]}],
    }


def sent_back(reviewer, proposed):
    review = begin(reviewer, REVIEW, target=proposed["result"])
    hunk = next(item for item in review.items if item["file"] == "noxfile.py")
    found = {
        "id": "F1",
        "severity": "major",
        "location": cite(hunk["ref"], "import nox"),
        "description": "Wrong.",
    }
    for inconsistent in (
        {"verdict": "approved", "findings": [found]},
        {"verdict": "changes_requested"},
    ):
        assert codes(review.submit(inconsistent, mode="check")) == [
            "change-review.verdict_inconsistent"
        ]
    return review.complete({"verdict": "changes_requested", "findings": [found]})


def mended(author, diff, review, count=13):
    run, result = proposing(author, diff, count, predecessor=review["run"])
    assert codes(run.submit(result, mode="check")) == ["change-review.disposition_missing"]
    return run.complete(
        result | {"dispositions": [{"finding": "F1", "value": "fixed", "reason": "Done."}]}
    )


def gate(served, diff):
    command = ("gate", "--task", REVIEW, "--expect", "verdict=approved", "-", "--json")
    return json.loads(served.run(*command, stdin=diff).stdout)["reason"]


def test_it_is_proposed_sent_back_mended_approved_and_passes_for_those_bytes(served, team, diff):
    _, author, reviewer = team
    run, result = proposing(author, diff)
    first = sent_back(reviewer, run.complete(result))
    assert gate(served, diff) == "other_outcome"

    better = diff.replace('"""`nox` lints', '"""`nox` first lints')
    second = begin(reviewer, REVIEW, False, target=mended(author, better, first)["result"])
    assert second.started["reused"] == 2
    assert counts(second.submit(APPROVED), "verdict")["reasons"] == ["not_read"]
    assert [item["file"] for item in second.view("items")] == ["noxfile.py"]
    assert second.complete(APPROVED)["outcome"] == {"verdict": "approved"}
    assert "supplied by the caller" in str(second.view("report"))

    command = ("gate", "--task", REVIEW, "--expect", "verdict=approved", "-")
    assert [
        served.run(*command, stdin=each).returncode
        for each in (better, better.replace("first", "First"))
    ] == [0, 1]
    sarif = served.run("run", "report", first["run"], "--format", "sarif")
    assert "Wrong." in sarif.stdout

    again = begin(reviewer, REVIEW, target=second.started["handed_over"])
    again.complete({"verdict": "blocked"})
    assert gate(served, better) == "other_outcome"


def test_neither_an_author_nor_an_adviser_can_approve(served, team, diff):
    member, author, _ = team
    advice = {
        "model": "model-c",
        "session": "advising",
        "text": "Pin it.",
        "decision": "rejected",
        "reason": "No need.",
    }
    run, result = proposing(author, diff)
    proposed = run.complete(result | {"advice": [advice]})
    for session, model in (("writing", "fresh"), ("advising", "fresh"), ("fresh", "Model-C")):
        review = begin(member.agent(session, model), REVIEW, target=proposed["result"])
        assert counts(review.submit(APPROVED), "verdict")["reasons"] == ["not_independent"]
    assert gate(served, diff) == "no_result"


def test_after_two_failed_attempts_the_outcome_is_blocked(served, team, diff):
    _, author, reviewer = team
    run, result = proposing(author, diff)
    first = sent_back(reviewer, run.complete(result))
    second = sent_back(reviewer, mended(author, diff + "2\n", first))
    assert second["outcome"] == {"verdict": "blocked"}
    third = begin(reviewer, REVIEW, target=mended(author, diff + "3\n", second)["result"])
    assert third.complete(APPROVED)["outcome"] == {"verdict": "blocked"}
    assert gate(served, diff + "3\n") == "other_outcome"


def test_the_gate_is_generic_and_takes_no_ones_word_for_their_own_work(
    tmp_path, served, drafter, verifier
):
    content = plain_map(11)

    def reason(task, **expected):
        (tmp_path / "cases.km").write_text(content)
        pairs = [f"--expect={name}={value}" for name, value in expected.items()]
        command = ("gate", tmp_path / "cases.km", "--task", f"case-review.{task}", *pairs, "--json")
        return json.loads(served.run(*command).stdout)["reason"]

    review = verifying(verifier, drafting(drafter, content).complete(draft()))
    assert (reason("draft", level="P4"), reason("verify", verdict="PASS")) == (
        "not_independent",
        "no_result",
    )
    review.complete(review.verification())
    assert (reason("verify", verdict="PASS"), reason("verify", colour=None)) == (
        "passed",
        "other_outcome",
    )
