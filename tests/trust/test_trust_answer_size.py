"""No answer is longer than a client takes, and whatever is cut can be paged."""

import json
import random

import httpx2
import pytest
from hub_reviews import case, cite, codes, draft, drafting, finding, mind_map, module, plain_map
from jsonschema import Draft202012Validator

from circle_hub_demo import Agent

pytestmark = pytest.mark.either_database

SCRIPTS = ("word ", "连接超时", "🙂𠀀", 'q"\\', "e\u0301ж", "\x01x")


class Measured(Agent):
    def __init__(self, agent, limit=10_000):
        super().__init__(agent.portal, agent.client, agent.model)
        self.limit, self.longest = limit, 0

    def raw(self, tool, /, **arguments):
        answer = super().raw(tool, **arguments)
        self.longest = max(self.longest, len(answer.content[0].text.encode()))
        assert self.longest <= self.limit, tool
        return answer


@pytest.fixture
def agent(drafter):
    return Measured(drafter)


@pytest.mark.parametrize("seed", range(len(SCRIPTS)))
def test_cases_of_any_size_and_script_are_served_whole(agent, seed):
    chance = random.Random(seed)
    texts = {
        f"Set option {n}": f"{n}{SCRIPTS[(seed + n) % len(SCRIPTS)] * times}."
        for n, times in enumerate([4_000, *chance.choices([1, 30, 700, 1_100, 1_800], k=7)])
    }
    cases = [case(n, title, text) for n, (title, text) in enumerate(texts.items())]
    review = drafting(agent, mind_map(module(1, *cases)))
    served = {}
    for part in review.items:
        served[part["id"]] = served.get(part["id"], "") + "".join(part.get("expected", ()))
    assert list(served.values()) == list(texts.values())

    long = SCRIPTS[seed] * chance.choice([900, 3_000]) + "."
    found = finding(cite(review.started["target"] + "#node=c1", "Set option 1"), description=long)
    review.submit(draft(found), mode="handoff", note=long)
    successor = agent.call("start_run", task="case-review.draft", predecessor=review.run)
    left_out = agent.nodes(ref=successor["rest"]) if "rest" in successor else []
    note = "".join(each["value"] for each in left_out if each["at"] == "/checkpoint/note")
    assert (note or successor["checkpoint"]["note"]) == long
    receipt = agent.submit(successor["run"], draft(found))
    assert receipt["partitions"]["delivered"] == len(texts)
    assert agent.call("resolve_reference", ref=receipt["result"])["status"] == "resolved"
    for view in ("facts", "claims", "report"):
        assert agent.nodes(run=successor["run"], view=view)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_each_task_comes_in_one_answer(served, member_of, language):
    agent = Measured(member_of(served, admin=True).agent(**{"Accept-Language": language}))
    for listed in agent.call("list_task_packs")["tasks"]:
        (task,) = agent.call("list_task_packs", task=listed["task"])["tasks"]
        assert "part" not in task
        assert {"procedure", "parameters_schema", "result_schema", "example"} <= task.keys()


def test_a_compact_schema_still_refuses_what_the_hub_refuses(agent):
    (task,) = agent.call("list_task_packs", task="case-review.draft")["tasks"]
    schema, good = Draft202012Validator(task["result_schema"]), finding(cite("r", "q"))
    assert schema.is_valid(draft(good))
    for wrong in ({"code": 1}, {"description": " "}, {"location": {"ref": "r"}}, {"more": 1}):
        assert not schema.is_valid(draft(good | wrong))


def test_the_errors_of_a_check_can_all_be_read_but_only_by_their_user(agent, served, member_of):
    review = drafting(agent)
    wrong = [
        finding(cite(review.items[0]["ref"], f"没有这句话{n}"), name=f"F{n}") for n in range(80)
    ]
    receipt = review.submit(draft(*wrong), mode="check")
    assert len(receipt["errors"]) < receipt["errors_total"] == 80
    rest = [each["value"] for each in agent.nodes(ref=receipt["rest"]) if "/errors/" in each["at"]]
    assert [each["at"].split("/")[3] for each in receipt["errors"] + rest] == [*map(str, range(80))]
    other = member_of(served).agent().call("get_nodes", ref=receipt["rest"])
    assert codes(other) == ["SOURCE_UNAVAILABLE"]


def test_a_refusal_of_many_long_arguments_is_short(agent):
    answer = agent.call("get_nodes", **{f"{n}{'🙂' * 5_000}": 1 for n in range(40)})
    assert len(answer["errors"]) + len(agent.nodes(ref=answer["rest"])) == 40


def test_a_long_text_is_resolved_verbatim_with_the_place_of_its_rest(agent):
    lines = [f"第{n}行：设备在连接超时后重试三次。" for n in range(500)]
    ref = agent.upload("a.txt", "\n".join(lines))
    (match,) = agent.call("resolve_reference", ref=ref)["matches"]
    rest = [each["text"] for each in agent.nodes(ref=match["rest"])]
    assert "\n".join([match["text"], *rest]).split("\n") == lines


def test_a_client_may_ask_for_longer_pages_and_share_a_cursor_with_one_that_does_not(member, agent):
    roomy = Measured(member.agent(**{"Circle-Answer-Bytes": "30000"}), 30_000)
    long = "".join(f"结果{n}。" for n in range(2_000))
    review = drafting(agent, mind_map(module(1, case(1, None, long))), read=False)
    first = agent.call("get_nodes", run=review.run)
    parts = first["nodes"] + roomy.nodes(run=review.run, cursor=first["next_cursor"])
    assert "".join(text for part in parts for text in part.get("expected", ())) == long
    assert review.complete(draft())["partitions"]["delivered"] == 1
    assert len(drafting(roomy, plain_map(200)).items) == 200
    assert roomy.longest > 25_000


def test_a_size_that_is_no_size_is_refused(served, member):
    headers = {"Authorization": f"Bearer {member.token}", "Circle-Answer-Bytes": "12"}
    reply = httpx2.post(f"{served.url}/mcp", json={}, headers=headers, trust_env=False)
    assert reply.status_code == 400 and "Circle-Answer-Bytes" in json.dumps(reply.json())
