"""The review that 1.0.0 stored has keys for its findings, and goes on in further rounds."""

import json
import tarfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hub_console import Client
from hub_reviews import begin, case, draft, mind_map, module
from hub_rounds import recheck, rechecking, word
from hub_serving import Served

from circle_hub_demo import connect

DRAFT, VERIFICATION = "run_01maq2yswn9xkkhmvwxqasy3pb", "run_01maq2yv1k6vxgxq5xfe097x5v"
CHECK = "run_01maq2yv55dfhyrw9e1a78rp4h"
WRONG, REPEAT = "xqasy3pb-F1", "xqasy3pb-c-2"
"""A finding that was verified, and a duplicate that was waived."""


def cases(seconds=600, *added):
    """With no arguments, the file that was reviewed."""
    twins = (case(2, "连接超时"), case(3, "连接超时", "Option 2 is shown"))
    return mind_map(module(1, *added, case(1, f"Run `slb timeout {seconds}`"), *twins))


class Author:
    def __init__(self, folder, stack):
        with tarfile.open(Path(__file__).with_name("1.0.0.tar.xz")) as archive:
            archive.extractall(folder, filter="tar")
        known = json.loads((folder / "known.json").read_text())
        self.name, self.token, self.path = known["user"], known["token"], folder / "cases.km"
        self.hub = stack.enter_context(Served(folder / "data"))
        self.drafter, self.verifier = (
            stack.enter_context(
                connect(self.hub.url, self.token, name, {"Circle-Session-Id": name})
            )
            for name in ("new-drafter", "new-verifier")
        )

    def ask(self, *words):
        return json.loads(self.hub.run(*words, "--user", self.name, "--json").stdout)

    def states(self, run):
        found = self.ask("finding", "list", run)["findings"]
        return {each["key"]: (each["status"], each["change"]) for each in found}

    def drafting(self, text, **arguments):
        self.path.write_text(text)
        target = self.drafter.upload(self.path.name, text)
        return begin(self.drafter, "case-review.draft", target=target, **arguments)

    def verify(self, receipt, *keys):
        review = begin(self.verifier, "case-review.verify", target=receipt["result"])
        review.items = review.view("all_items")
        words = [word(review, key, "verified") for key in keys]
        review.complete(review.verification(dispositions=words))
        return review.run

    def blocking(self):
        answer = self.ask("gate", self.path)
        return answer["reason"], [each["key"] for each in answer["blocking"]]


@pytest.fixture
def author(tmp_path):
    with ExitStack() as stack:
        yield Author(tmp_path, stack)


def test_its_findings_have_keys_and_last_until_they_are_fixed(author):
    first = {WRONG: ("open", "new"), REPEAT: ("dismissed", "new")}
    assert author.states(DRAFT) == author.states(VERIFICATION) == first
    wrong, repeat = author.ask("finding", "list", DRAFT)["findings"]
    assert [each["event"] for each in wrong["history"]] == ["raised", "verified"]
    assert repeat["history"][-1]["text"] == "It is meant."
    assert "src:" not in repeat["text"] and repeat["text"].count("连接超时") == 2
    author.path.write_text(cases())
    assert author.blocking() == ("open_findings", [WRONG])

    second = author.drafting(cases(600, case(4)), predecessor=VERIFICATION)
    assert second.started["locked"]["build"] == "Rel_FAMX_10_6_0_179"
    author.verify(second.complete(draft()))
    kept = {WRONG: ("open", "unchanged"), REPEAT: ("dismissed", "unchanged")}
    assert author.states(second.run) == kept
    assert author.blocking() == ("open_findings", [WRONG])

    third = author.drafting(cases(60, case(4)), predecessor=DRAFT)
    assert [each["key"] for each in third.started["rechecks"]] == [WRONG]
    fixed = recheck(third, WRONG, "fixed", "Run `slb timeout 60`")
    last = author.verify(third.complete(rechecking(fixed)), WRONG)
    assert author.states(third.run) == kept | {WRONG: ("fixed", "fixed")}
    assert author.blocking() == ("passed", [])
    with Client(author.hub, author.token) as client:
        runs = [each["run"] for each in author.ask("run", "list")["runs"]]
        pages = [f"/runs/{run}/{page}" for run in runs for page in ("findings", "rounds")]
        assert VERIFICATION in runs
        for path in (*pages, f"/runs/{VERIFICATION}/findings/{WRONG}", "/?open=info", "/quality"):
            assert client.get(path).status_code == 200, path
        assert last in client.get(f"/findings/{WRONG}").headers["location"]


def test_people_decide_on_them_and_a_fresh_start_keeps_them(author):
    author.path.write_text(cases())
    author.ask("finding", "dismiss", WRONG, "--reason", "It is the old limit.")
    author.ask("finding", "reopen", REPEAT, "--reason", "It was not meant.")
    assert author.blocking() == ("passed", [])
    afresh = author.drafting(cases(600, case(4)))
    assert author.states(afresh.run) == {
        WRONG: ("dismissed", "unchanged"),
        REPEAT: ("open", "unchanged"),
    }
    (key,) = author.states(CHECK)
    author.path.write_text(mind_map(module(1, case(2, "连接超时"))))
    checked = author.ask("check", author.path, "--after", CHECK)
    assert author.states(checked["run"]) == {key: ("fixed", "fixed")}
