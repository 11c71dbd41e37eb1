"""An agent that only follows `next_call`, and what a review costs it."""

import json

import pytest
from hub_reviews import (
    LEVEL,
    MANUAL,
    case,
    cite,
    codes,
    draft,
    drafted,
    drafting,
    finding,
    mind_map,
    module,
    plain_map,
)

pytestmark = pytest.mark.either_database

DRAFT, VERIFY = "case-review.draft", "case-review.verify"
DEFECT = "# Bug 17\n\n## Symptom\n\nA timeout of 0 is accepted.\n\n## Fix\n\nIt is refused.\n"


def with_a_duplicate(count):
    """Code finds one fault in these cases."""
    twin = case(count, "Set option 1", "Option 1 is shown")
    return mind_map(module(1, *map(case, range(1, count)), twin))


class Follower:
    """Its client sends no session, and it adds nothing but its result, model and session."""

    def __init__(self, agent, session):
        self.agent, self.session = agent, session
        self.seen = {"items": [], "facts": [], "claims": []}
        self.calls, self.bytes = [], 0

    def call(self, tool, **arguments):
        answer = self.agent.raw(tool, session=self.session, **arguments)
        size = len(answer.content[0].text.encode())
        assert size <= 10_000 and "rest" not in answer.structured_content
        self.calls.append((tool, arguments.get("mode")))
        self.bytes += size
        return answer.structured_content

    def step(self, next_call, **added):
        tool, arguments = next_call["tool"], next_call["arguments"]
        answer = self.call(tool, **arguments, **added)
        for view, nodes in self.seen.items():
            is_asked = tool == "get_nodes" and arguments.get("view", "items") == view
            nodes += answer["nodes"] if is_asked else answer.get(view, [])
        return answer

    def follow(self, next_call, result):
        """Up to the receipt that ends the run."""
        for _ in range(50):
            submits = next_call["tool"] == "submit_result"
            added = {"result": result(self), "model": f"model-{self.session}"} if submits else {}
            answer = self.step(next_call, **added)
            if submits and answer["state"] != "open":
                return answer
            next_call = answer["next_call"]
        raise AssertionError(f"It goes round in a circle: {self.calls[-6:]}")

    def at(self, index):
        return cite(self.seen["items"][index]["ref"], self.seen["items"][index]["title"])

    def ids(self, view):
        return [each["id"] for each in self.seen[view]]


def verification(agent):
    evidence = [agent.at(0)]
    return {
        "dispositions": [
            {"finding": each["id"], "value": "verified", "reason": "So.", "evidence": evidence}
            for each in agent.seen["claims"]
            if each["field"] == "findings"
        ],
        "checks": [{"description": "Looked for what was missed.", "evidence": evidence}],
        "level": LEVEL,
        "verdict": "PASS",
    }


def start(**arguments):
    return {"tool": "start_run", "arguments": {"task": DRAFT, **arguments}}


@pytest.fixture
def client(member):
    return member.agent(session=None)


@pytest.mark.parametrize("with_items", [False, True])
def test_a_draft_and_its_verification_are_finished_by_following_it(client, with_items):
    author, checker = Follower(client, "a"), Follower(client, "b")
    target = client.upload("cases.km", with_a_duplicate(150))

    def result(agent):
        is_first = ("submit_result", "final") not in agent.calls
        location = agent.at(3) | ({"quote": "Never written"} if is_first else {})
        return draft(
            finding(location), *(finding(agent.at(n), name=f"F{n}") for n in range(10, 40))
        )

    receipt = author.follow(start(target=target, with_items=with_items), result)
    assert (receipt["state"], receipt["rounds_left"]) == ("completed", 1)
    assert receipt["next_call"] == {
        "tool": "start_run",
        "arguments": {"task": VERIFY, "target": receipt["result"], "with_items": True},
    }
    verdict = checker.follow(receipt["next_call"], verification)
    assert (verdict["outcome"]["verdict"], verdict["next_call"]) == ("PASS", None)
    for agent in (author, checker):
        assert agent.calls.count(("get_nodes", None)) >= 2
        assert len(agent.ids("items")) == len(set(agent.ids("items"))) == 150
        assert len(agent.ids("facts")) == len(set(agent.ids("facts"))) > 0
    assert len(checker.ids("claims")) == len(set(checker.ids("claims"))) == 32
    assert client.call("get_nodes", run=receipt["run"], view="sources")["next_call"] is None


def test_it_leads_through_a_checkpoint_and_a_handoff(client):
    target = client.upload("cases.km", plain_map(300))
    next_call = start(target=target, parameters={"context_budget": 30_000}, with_items=True)
    agents, states = [], []
    while "completed" not in states and len(agents) < 9:
        agents.append(Follower(client, f"s{len(agents)}"))
        receipt = agents[-1].follow(next_call, lambda _: draft())
        states, next_call = [*states, receipt["state"]], receipt["next_call"]
    assert (set(states[:-1]), states[-1]) == ({"handed_off"}, "completed")
    assert ("submit_result", "checkpoint") in agents[0].calls
    read = [item for agent in agents for item in agent.ids("items")]
    assert len(read) == len(set(read)) == 300


def test_after_a_call_that_is_no_step_it_leads_back_to_the_run(drafter):
    review = drafting(drafter, plain_map(150), read=False)
    cursor = drafter.call("get_nodes", run=review.run)["next_cursor"]
    read_on = {"tool": "get_nodes", "arguments": {"run": review.run, "cursor": cursor}}
    for tool, arguments in (
        ("get_nodes", {"query": "3600"}),
        ("get_nodes", {"view": "sources"}),
        ("get_nodes", {"cursor": "nonsense"}),
        ("resolve_reference", {"quote": "from 1 to 3600"}),
        ("submit_result", {"model": "m", "result": "{not json"}),
        ("submit_result", {"model": "m", "result": draft()}),
    ):
        assert drafter.call(tool, run=review.run, **arguments)["next_call"] == read_on
    after_facts = drafter.call("get_nodes", run=review.run, view="facts")["next_call"]
    assert drafter.nodes(**after_facts["arguments"]) == drafter.nodes(**read_on["arguments"])
    assert review.submit({}, mode="cancel")["next_call"] is None
    assert drafter.call("get_nodes", run="unknown")["next_call"] is None


def test_only_the_items_that_came_with_the_start_count_as_read(drafter):
    small = drafting(drafter, read=False, with_items=True)
    assert (len(small.started["items"]), small.started["next_cursor"]) == (4, None)
    small.complete(draft())

    large = drafting(drafter, plain_map(150), read=False, with_items="true")
    assert large.submit(draft())["partitions"]["delivered"] <= len(large.started["items"]) < 150
    rest = drafter.nodes(run=large.run, cursor=large.started["next_cursor"])
    assert large.started["items"] + rest == large.view("all_items")
    large.complete(draft())


def test_an_item_too_long_to_come_with_the_start_is_left_unread(drafter):
    content = mind_map(module(1, case(1, "Long", "word " * 1_750)))
    review = drafting(drafter, content, read=False, with_items=True)
    assert review.started["items"] == []
    assert review.submit(draft())["state"] == "open"
    assert drafter.nodes(run=review.run, cursor=review.started["next_cursor"])
    review.complete(draft())


def test_the_verifier_gets_each_quotation_in_its_context(drafter, verifier):
    review = drafting(drafter)
    receipt = review.complete(draft(finding(review.at(0), cite(review.manual, "from 1 to 3600"))))
    started = verifier.call("start_run", **receipt["next_call"]["arguments"])
    assert started["claims"] == verifier.nodes(run=started["run"], view="claims")
    assert started["claims"][0]["quotations"][1] == {
        "ref": f"{review.manual}#lines=5-5",
        "role": "expected",
        "context": "The timeout takes a value from 1 to 3600 seconds.",
    }


def test_an_author_gets_no_context_from_the_verifiers_own_source(served, member, member_of):
    author, other = member.agent(), member_of(served)
    receipt, checker = drafted(author), Follower(other.agent(session=None), "b")
    served.grants.share(served.admin.local_caller(member.name), receipt["run"], other.name)
    own = checker.agent.upload("own.md", "A secret stands before the quoted words, and after.")
    started = checker.step(receipt["next_call"], sources=[{"ref": own, "group": "manual"}])
    result = verification(checker)
    result["dispositions"][0]["evidence"] = [cite(own, "the quoted words")]
    verdict = checker.follow(started["next_call"], lambda _: result)
    for arguments in ({"run": verdict["run"], "view": "claims"}, {"ref": verdict["result"]}):
        assert "A secret" in json.dumps(checker.agent.nodes(**arguments))
        shown = json.dumps(author.nodes(**arguments))
        assert '"context": "the quoted words"' in shown and "secret" not in shown


def test_lists_of_quotations_and_commands_get_the_answers_of_the_single_forms(drafter, famx):
    review = drafting(drafter, **famx)
    quotes = ["from 1 to 3600 seconds", {"ref": review.manual, "quote": "from 1 to 3601"}]
    commands = ["slb timeout 60", "slb timout 60"]
    answer = drafter.call("resolve_reference", run=review.run, quotes=quotes, commands=commands)
    singles = [{"quote": quotes[0]}, quotes[1], *({"command": each} for each in commands)]
    for entry, single in zip(answer["quotes"] + answer["commands"], singles, strict=True):
        alone = drafter.call("resolve_reference", run=review.run, **single)
        assert entry == {name: alone[name] for name in alone.keys() - {"errors", "next_call"}}
    assert [each["status"] for each in answer["quotes"]] == ["resolved", "unresolved"]
    assert answer["commands"][0]["command"]["status"] == "valid"
    assert answer["status"] == "unresolved"


def test_a_wrong_entry_is_named_and_a_long_answer_keeps_its_next_call(drafter):
    review = drafting(drafter)
    quotes = [{"ref": "src:" + "0" * 16, "quote": "words"}, *["from 1 to 3600"] * 99]
    answer = drafter.call("resolve_reference", run=review.run, quotes=quotes)
    assert [each["at"] for each in answer["errors"]] == ["/quotes/0/ref"]
    assert answer["quotes"][1]["status"] == "resolved"
    assert len(answer["quotes"]) + len(drafter.nodes(ref=answer["rest"])) == 100
    assert answer["next_call"]["tool"] == "submit_result"
    for wrong in ({"quotes": [*quotes, "more"]}, {"quotes": ["a"], "quote": "a"}, {"quotes": [1]}):
        refused = drafter.call("resolve_reference", run=review.run, **wrong)
        assert codes(refused) == ["INVALID_ARGUMENT"]


def test_a_section_comes_with_the_text_of_its_subsections(drafter):
    (whole,) = drafter.nodes(ref=drafter.upload("manual.md", MANUAL))
    assert whole["text"] == MANUAL.rstrip("\n")
    long = "# Manual\n" + "".join(f"## Part {n}\n{'Some words. ' * 20}\n" for n in range(60))
    (cut,) = drafter.nodes(ref=drafter.upload("long.md", long))
    texts = [cut["text"], *(each["text"] for each in drafter.nodes(ref=cut["rest"]))]
    assert "Part 0" in cut["text"] and "\n".join(texts) == long.rstrip("\n")


@pytest.mark.parametrize("task", [DRAFT, VERIFY])
def test_a_tasks_description_fits_one_answer(drafter, task):
    answer = drafter.call("list_task_packs", task=task)
    assert "part" not in answer["tasks"][0]
    assert answer["next_call"] == start(task=task, with_items=True)


def test_a_review_of_25_cases_takes_at_most_14_calls_and_45_000_bytes(client):
    author, checker = Follower(client, "a"), Follower(client, "b")
    begin = author.call("list_task_packs", task=DRAFT)["next_call"]
    files = {"cases.km": with_a_duplicate(25), "manual.md": MANUAL, "bug.md": DEFECT}
    target, manual, defect = (
        author.call("upload_file", name=name, text=text)["ref"] for name, text in files.items()
    )
    sources = [{"ref": manual, "group": "manual"}, {"ref": defect, "group": "defect"}]

    def read_the_sources(agent, run):
        for ref, text in ((manual, MANUAL), (defect, DEFECT)):
            assert agent.call("get_nodes", run=run, ref=ref)["nodes"][0]["text"] == text.strip()

    started = author.step(begin, target=target, sources=sources)
    read_the_sources(author, started["run"])
    evidence = cite(manual, "from 1 to 3600")
    result = draft(*(finding(author.at(n), evidence, name=f"F{n}") for n in (2, 3, 4)))
    trial = author.call("submit_result", run=started["run"], result=result, model="m", mode="check")
    receipt = author.follow(trial["next_call"], lambda _: result)

    checker.call("list_task_packs", task=VERIFY)
    started = checker.step(receipt["next_call"])
    read_the_sources(checker, started["run"])
    assert checker.follow(started["next_call"], verification)["outcome"]["verdict"] == "PASS"
    assert len(checker.ids("items")) == 25 and checker.ids("facts")
    print("COST", len(author.calls + checker.calls), author.bytes + checker.bytes)
    assert len(author.calls + checker.calls) <= 14
    assert author.bytes + checker.bytes <= 45_000


def test_a_report_is_laid_out_anew_for_its_first_page(drafter, verifier):
    receipt, checker = drafted(drafter), Follower(verifier, "b")
    before = drafter.nodes(run=receipt["run"], view="report", limit=1)
    verdict = checker.follow(receipt["next_call"], verification)
    after = drafter.nodes(run=receipt["run"], view="report", limit=1)
    assert verdict["run"] in json.dumps(after) and verdict["run"] not in json.dumps(before)
    assert after == drafter.nodes(run=receipt["run"], view="report")
