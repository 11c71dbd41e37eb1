import json
from contextlib import closing

import pytest
from hub_knowledge import add_files
from hub_reviews import case, draft, drafting, finding, mind_map, module, node
from hub_serving import Served
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from circle_hub.hub import Hub
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_pack_famx import samples

pytestmark = pytest.mark.either_database

BUILD = {"product": "famx", "build": "Rel_FAMX_10_6_0_1"}
CLAIM = {"commands": [{"text": "slb timeout 0", "claim": "invalid"}]}


@pytest.fixture(scope="module")
def hub(new_database, tmp_path_factory):
    with Served(tmp_path_factory.mktemp("referrals") / "data", new_database()) as served:
        files = {
            "tree.xml": samples.command_tree([samples.TIMEOUT]),
            "cli_cn.md": "# 证书\n\n证书过期前三十天告警。\n",
        }
        add_files(served.knowledge, *BUILD.values(), files)
        yield served


def ask(agent, question):
    answer = agent.raw("start_run", task="referral.ask", parameters={"question": question})
    assert not answer.is_error and answer.structured_content["state"] == "completed"
    return answer.structured_content["receipt"]["outcome"]


def test_a_question_is_answered_only_from_what_the_asker_may_read(hub, member_of):
    owner, other, outsider = (
        member_of(hub).agent(),
        member_of(hub).agent(None),
        member_of(hub, packs=()).agent(),
    )
    owner.upload("broken.km", "{")
    notes = owner.upload("notes.md", "# Failover\n\nThe standby takes over in nine seconds.\n")
    (passage,) = ask(owner, "How does the standby take over?")["passages"]
    assert passage["ref"].startswith(notes) and "nine seconds" in passage["text"]
    assert ask(other, "How does the standby take over?")["status"] == "no_holder_knows"
    assert ask(owner, "Is the standby painted purple?")["status"] == "no_holder_knows"
    assert ask(other, "证书过期什么时候告警？")["status"] == "answered"
    assert ask(outsider, "证书过期什么时候告警？")["status"] == "no_holder_knows"


def test_only_who_opted_in_is_named_with_what_that_rests_on(hub, member_of):
    asker, tester, expert = (member_of(hub) for _ in range(3))
    review = drafting(tester.agent(), **BUILD)
    review.complete(draft(finding(review.at(0), **CLAIM)))
    agent, question = asker.agent(), "Who knows about slb timeout and 会话保持?"
    assert ask(agent, question) == {"status": "no_holder_knows", "passages": [], "referrals": []}

    hub.command("user", "topics", tester.name, "--contact", "desk 4", "--user", tester.name)
    hub.command(
        "user", "topics", expert.name, "--topic", "会话保持", "routing", "--contact", "desk 7"
    )
    outcome = ask(agent, question)
    assert outcome["status"] == "referred"
    assert [(r["rank"], r["user"], r["contact"], r["topics"]) for r in outcome["referrals"]] == [
        (1, expert.name, "desk 7", ["会话保持", "routing"]),
        (2, tester.name, "desk 4", []),
    ]
    assert outcome["referrals"][1]["rests_on"] == [
        {"kind": "command", "value": "slb timeout"},
        {"kind": "module", "value": "slb"},
    ]
    assert review.run not in str(outcome) and "Set option" not in str(outcome)

    assert hub.run("user", "topics", expert.name, "--clear", "--user", asker.name).returncode == 2
    hub.command("user", "topics", expert.name, "--clear")
    assert [each["user"] for each in ask(agent, question)["referrals"]] == [tester.name]


WORDS = ["timeout", "pool", "member", "zebra", "slb", "证书", "连接超时"]
PHRASES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map(" ".join)
OWN_NOTES = "# A\n\npool pool pool\n\n# B\n\nmember\n\n# C\n\nmember member\n\n# D\n\npool\n"


@pytest.fixture(scope="module")
def answers_beside(new_database, tmp_path_factory):
    """What one user is told, in a new Hub where another has reviewed a map of the given texts."""

    def answers(texts):
        data = tmp_path_factory.mktemp("private")
        with closing(Hub(Settings(data=data, database_url=new_database()))) as hub:
            return _answers(hub, texts)

    return answers, answers(["nothing", "of", "note"])


def _answers(hub, texts):
    operator = hub.local_caller()
    add_files(hub.knowledge, *BUILD.values(), {"tree.xml": samples.command_tree([samples.TIMEOUT])})
    for name in ("holder", "asker"):
        hub.people.add_user(operator, name, False)
        hub.people.assign(operator, name, ["case-review"])
    hub.topics.declare_topics(operator, "holder", ["证书"], "desk 1", False)

    def call(user, tool, **arguments):
        return hub.tools.call(
            tool, arguments | {"session": user}, Channel(hub.local_caller(user))
        ).body

    title, branch, *results = texts
    content = mind_map(
        node(branch, case(1, f"`{title}`", *results)), module(2, case(2)), title=title
    )
    target = call("holder", "upload_file", name=f"{title[:20]}.km", text=content)["ref"]
    run = call(
        "holder",
        "start_run",
        task="case-review.draft",
        target=target,
        parameters={"scan_commands": True},
        **BUILD,
    )["run"]
    call("holder", "get_nodes", run=run)
    call("holder", "get_nodes", run=run, query="pool")
    result = draft(
        finding({"ref": f"{target}#node=c2", "quote": "Set option 2"}, description=title, **CLAIM)
    )
    assert (
        call("holder", "submit_result", run=run, result=result, model="m")["state"] == "completed"
    )

    notes = call("asker", "upload_file", name="notes.md", text=OWN_NOTES)["ref"]
    told = [
        call("asker", "list_task_packs"),
        call("asker", "get_nodes", ref=target),
        call("asker", "get_nodes", ref=notes, query="pool member"),
    ]
    for word in (*WORDS, "slb timeout"):
        told.append(
            call("asker", "start_run", task="referral.ask", parameters={"question": word})[
                "receipt"
            ]["outcome"]
        )
    return json.dumps(told, ensure_ascii=False)


@settings(derandomize=True, deadline=None, max_examples=4, suppress_health_check=list(HealthCheck))
@given(st.lists(PHRASES, min_size=3, max_size=40))
@example(["slb timeout", "证书", *["pool"] * 40])
def test_the_private_text_of_ones_cases_changes_nothing_that_another_is_told(answers_beside, texts):
    answers, baseline = answers_beside
    assert all(status in baseline for status in ("answered", "referred", "no_holder_knows"))
    assert answers(texts) == baseline
