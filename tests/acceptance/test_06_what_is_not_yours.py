import pytest
from hub_reviews import codes, draft, drafted, drafting, plain_map, verifying
from hub_wheels import finish, pack_wheel, review

pytestmark = pytest.mark.either_database

NO_RUN, NO_DIGEST = "run_01aaaaaaaaaaaaaaaaaaaaaaaa", "0123456789abcdef"


@pytest.fixture
def stranger(served, member_of):
    return member_of(served)


def test_an_unassigned_team_pack_says_who_can_assign_it(served, member_of):
    outsider = member_of(served, packs=())
    agent = outsider.agent()
    assert [each["task"] for each in agent.call("list_task_packs")["tasks"]] == ["referral.ask"]
    for tool in ("list_task_packs", "start_run"):
        (error,) = agent.call(tool, task="case-review.draft")["errors"]
        assert error["code"] == "PACK_NOT_ASSIGNED"
        assert "operator" in error["fix"]
        assert f"user assign {outsider.name} case-review" in error["fix"]


def test_anothers_run_result_and_upload_are_like_what_does_not_exist(served, drafter, stranger):
    theirs = drafting(drafter, plain_map(7))
    result = theirs.complete(draft())["result"]
    agent = stranger.agent("prying")
    own = agent.upload("own.km", plain_map(1))

    def calls(run, source, record):
        task = {"task": "case-review.draft"}
        return [
            ("get_nodes", {"run": run}),
            ("get_nodes", {"ref": source}),
            ("get_nodes", {"ref": source, "query": "option"}),
            ("get_nodes", {"ref": record}),
            ("resolve_reference", {"ref": source}),
            ("resolve_reference", {"ref": record}),
            ("resolve_reference", {"run": run, "quote": "Set option 1"}),
            ("submit_result", {"run": run, "result": draft(), "model": "m"}),
            ("start_run", task | {"target": source}),
            ("start_run", task | {"target": own, "sources": [{"ref": source}]}),
            ("start_run", task | {"target": own, "predecessor": run}),
            ("start_run", {"task": "case-review.verify", "target": record}),
        ]

    real_calls = calls(theirs.run, theirs.started["target"], result)
    nobodys = calls(NO_RUN, f"src:{NO_DIGEST}", f"rec:{NO_DIGEST}")
    for (tool, real), (_, absent) in zip(real_calls, nobodys, strict=True):
        answer = agent.raw(tool, **real)
        assert codes(answer.structured_content) == ["SOURCE_UNAVAILABLE"]
        assert answer.model_dump_json() == agent.raw(tool, **absent).model_dump_json()

    reasons = [line["reason"] for line in served.log() if line["user"] == stranger.name][1:]
    assert all(reason.startswith("another user's") for reason in reasons[::2])
    assert all(reason.startswith("no such") for reason in reasons[1::2])


def test_the_same_bytes_tell_two_users_nothing_of_each_other(drafter, stranger):
    content = "# Notes\n\nThe same words.\n"
    first = drafter.call("upload_file", name="secret-project.md", text=content)
    agent = stranger.agent()
    assert agent.call("upload_file", name="mine.md", text=content) == first
    assert "secret-project" not in str(drafting(agent, sources=[{"ref": first["ref"]}]).started)


def test_a_shared_result_can_be_read_and_verified_but_not_submitted_to(
    served, member, drafter, stranger
):
    receipt = drafted(drafter)
    unfinished = drafting(drafter)
    agent = stranger.agent("other", "model-b")
    assert served.run(
        "run", "share", receipt["run"], member.name, "--user", stranger.name
    ).returncode
    for run in (receipt["run"], unfinished.run):
        served.command("run", "share", run, stranger.name, "--user", member.name)

    second = verifying(agent, receipt)
    second.complete(second.verification())
    assert "PASS" in drafter.nodes(run=second.run, view="report")[0]["text"]
    assert codes(agent.submit(unfinished.run, draft())) == ["NOT_PERMITTED"]


def test_anothers_personal_pack_is_like_one_that_does_not_exist(workshop, member_of, tmp_path):
    owner, other, admin = (member_of(workshop, admin=is_admin) for is_admin in (False, False, True))
    source = pack_wheel(tmp_path, "private")
    assert workshop.run("pack", "install", source, "--user", owner.name).returncode == 2
    workshop.command("pack", "install", source, "--owner", owner.name, "--user", owner.name)
    agent = owner.agent()
    assert finish(agent, review(agent, "private"))["state"] == "completed"
    for outsider in (other.agent(), admin.agent()):
        assert "private" not in str(outsider.call("list_task_packs"))
        for tool in ("list_task_packs", "start_run"):
            theirs, absent = (
                outsider.raw(tool, task=f"{name}.review") for name in ("private", "absent")
            )
            assert theirs.model_dump_json() == absent.model_dump_json()
    reasons = [line["reason"] for line in workshop.log() if line["user"] == other.name]
    assert reasons[-2:] == ["another user's personal pack", "no such task"]
    assert "private" not in workshop.run("pack", "list", "--user", other.name).stdout
