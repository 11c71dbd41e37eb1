"""What holds for all six tools."""

import json
import sys

import anyio
import httpx2
import pytest
from hub_reviews import cite, codes, draft, drafting, finding, plain_map
from hub_serving import Served
from jsonschema import Draft202012Validator
from mcp import Client, MCPError, StdioServerParameters

pytestmark = pytest.mark.either_database


def test_there_are_six_tools_with_flat_schemas_and_true_annotations(drafter):
    tools = drafter.portal.call(drafter.client.list_tools).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "list_task_packs": True,
        "upload_file": False,
        "start_run": False,
        "get_nodes": True,
        "resolve_reference": True,
        "submit_result": False,
    }
    for tool in tools:
        Draft202012Validator.check_schema(tool.input_schema)
        assert "session" in tool.input_schema["properties"]
        assert not {"oneOf", "anyOf", "$ref"} & tool.input_schema.keys()
        assert tool.annotations.destructive_hint is (tool.name == "start_run")


def test_answers_fit_the_output_schemas_also_when_refused_or_shortened(drafter):
    tools = {each.name: each for each in drafter.portal.call(drafter.client.list_tools).tools}
    assert sum(len(json.dumps(each.output_schema)) for each in tools.values()) < 6_000
    for name, tool in tools.items():
        assert '"type": [' not in json.dumps(tool.output_schema)
        validator = Draft202012Validator(tool.output_schema)
        shortened = drafter.call(name, **{f"wrong{number}": 1 for number in range(200)})
        assert shortened["rest"] and validator.is_valid(shortened)
        assert not validator.is_valid(shortened | {"errors": None})


def test_a_task_comes_whole_with_a_valid_example_and_as_a_prompt(drafter):
    for name in ("case-review.draft", "case-review.verify"):
        answer = drafter.raw("list_task_packs", task=name)
        assert json.loads(answer.content[0].text) == answer.structured_content
        (task,) = answer.structured_content["tasks"]
        Draft202012Validator(task["result_schema"]).validate(task["example"])
        prompt = drafter.portal.call(drafter.client.get_prompt, name)
        assert prompt.messages[0].content.text == task["procedure"]
    assert name in [each.name for each in drafter.portal.call(drafter.client.list_prompts).prompts]
    with pytest.raises(MCPError, match="SOURCE_UNAVAILABLE"):
        drafter.portal.call(drafter.client.get_prompt, "no.such")


def test_bad_arguments_are_all_named_with_the_nearest_known(drafter):
    answer = drafter.raw("get_nodes", run_id="x", view="item", limit=0)
    assert answer.is_error
    errors = {each["at"]: each for each in answer.structured_content["errors"]}
    assert set(errors) == {"/run_id", "/view", "/limit"}
    assert "nearest is run" in errors["/run_id"]["message"]
    assert "get_nodes" in drafter.call("get_node")["errors"][0]["message"]


def test_one_start_names_every_fault_and_the_log_keeps_the_reasons(served, drafter, famx):
    absent, manual = "src:" + "0" * 16, drafter.upload("a.txt", "Words")
    answer = drafter.call(
        "start_run",
        task="case-review.draft",
        target=absent,
        product="famx",
        build="9.9",
        parameters={"case_rul": "tags"},
        sources=[{"ref": manual, "group": "manual"}, {"ref": absent}],
    )
    assert [(each["at"], each["code"]) for each in answer["errors"]] == [
        ("/parameters/case_rul", "INVALID_ARGUMENT"),
        ("/build", "BUILD_UNKNOWN"),
        ("/target", "SOURCE_UNAVAILABLE"),
        ("/sources/1/ref", "SOURCE_UNAVAILABLE"),
    ]
    assert answer["run"] is None and served.log()[-1]["reason"]


def test_objects_and_lists_may_come_as_json_strings(drafter):
    sources = json.dumps(
        [{"ref": drafter.upload("a.txt", "Words"), "group": "defect", "role": None}]
    )
    review = drafting(drafter, sources=sources, parameters='{"case_rule": "tags"}', block=None)
    assert (review.started["projection"]["rule"], review.started["sources"][1]["role"]) == (
        "tags",
        "expected",
    )
    assert len(drafter.call("get_nodes", run=review.run, limit="2", cursor=1)["nodes"]) == 2
    review.complete(json.dumps(draft()))


@pytest.mark.parametrize(
    ("result", "code", "rounds_left"),
    [
        ("{not json", "INVALID_ARGUMENT", 3),
        ([], "INVALID_ARGUMENT", 3),
        (None, "INVALID_ARGUMENT", 3),
        ('{"findings": NaN}', "INVALID_ARGUMENT", 3),
        ('{"findings": "\\ud800"}', "INVALID_ARGUMENT", 3),
        ('{"findings": ' + "[" * 300 + "]" * 300 + "}", "LIMIT_EXCEEDED", 3),
        (draft(*[{}] * 5001), "LIMIT_EXCEEDED", 3),
        (draft(finding(cite("src:0", "q" * 4001))), "LIMIT_EXCEEDED", 3),
        (draft(reason="r" * (8 << 20)), "LIMIT_EXCEEDED", 3),
        ({}, "SCHEMA_INVALID", 2),
        (draft(None, 7, "\0", [], {"id": 2**70, "location": {"ref": 1}}), "SCHEMA_INVALID", 2),
        (draft(*[{"id": "x"}] * 900), "SCHEMA_INVALID", 2),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_submission_gets_a_fix_and_loses_nothing(drafter, result, code, rounds_left):
    review = drafting(drafter)
    answer = drafter.raw("submit_result", run=review.run, result=result, model="m")
    assert answer.is_error and len(answer.content[0].text.encode()) <= 10_000
    assert set(codes(answer.structured_content)) == {code}
    assert all(each["fix"] for each in answer.structured_content["errors"])
    if total := answer.structured_content.get("errors_total"):
        assert drafter.call("get_nodes", run=review.run, view="violations")["total"] == total
    assert review.complete(draft(reason="NUL \0 is text"))["rounds_left"] == rounds_left - 1


DEEP = '{"root": ' + '{"data": {"text": "x"}, "children": [' * 5000 + "]}" * 5000 + "}"


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.km", b"", "PARSE_FAILED"),
        ("a.km", plain_map()[:-9], "PARSE_FAILED"),
        ("a.xmind", b"PK\3\4 broken", "PARSE_FAILED"),
        ("a.km", DEEP, "LIMIT_EXCEEDED"),
        ("a.txt", "Only prose.", "PROJECTION_FAILED"),
    ],
    ids=["empty", "cut off", "no zip", "deep", "no cases"],
)
def test_an_unreadable_target_gets_a_fix_and_no_run(drafter, name, content, code):
    answer = drafter.call(
        "start_run", task="case-review.draft", target=drafter.upload(name, content)
    )
    (error,) = answer["errors"]
    assert (error["code"], error["at"], answer["run"]) == (code, "/target", None)
    assert error["fix"] and "Traceback" not in error["message"]


def test_a_target_is_never_guessed(drafter):
    drafter.upload("only.km", plain_map())
    assert codes(drafter.call("start_run", task="case-review.draft")) == ["TARGET_REQUIRED"]


def test_messages_follow_the_callers_language_and_codes_do_not(member):
    errors = [
        member.agent(**{"Accept-Language": language}).call("get_nodes", run="x")["errors"][0]
        for language in ("zh-CN", "en")
    ]
    assert [each["message"] for each in errors] == ["对你不可用。", "This is not available to you."]
    assert errors[0]["code"] == errors[1]["code"]


def test_an_upload_url_takes_one_put_with_no_token(drafter):
    url = drafter.call("upload_file", name="cases.km")["upload_url"]
    put = httpx2.put(url, content=plain_map(), trust_env=False).json()
    assert put == drafter.call("upload_file", name="cases.km", text=plain_map())
    assert httpx2.put(url, content=b"again", trust_env=False).status_code == 404
    for wrong in ({"path": __file__}, {"base64": "no!"}, {"text": "a", "base64": "YQ=="}):
        answer = drafter.raw("upload_file", name="a.txt", **wrong)
        assert answer.is_error and codes(answer.structured_content) == ["INVALID_ARGUMENT"]


def test_limits_of_size_and_rate_are_named(tmp_path, member_of):
    with Served(tmp_path / "data", limit_file=1000, limit_request=5000, rate=5) as hub:
        member = member_of(hub)
        agent = member.agent()
        (error,) = agent.call("upload_file", name="a.txt", text="x" * 1001)["errors"]
        assert (error["code"], "CIRCLE_HUB_LIMIT_FILE" in error["fix"]) == ("LIMIT_EXCEEDED", True)
        url = agent.call("upload_file", name="a.txt")["upload_url"]
        with httpx2.Client(
            headers={"Authorization": f"Bearer {member.token}"}, trust_env=False
        ) as http:
            assert http.put(url, content=iter([b"x" * 600] * 2)).status_code == 413
            assert http.put(url, content=b"x" * 1000).json()["bytes"] == 1000
            assert http.post(hub.url + "/mcp", content=b" " * 5001).status_code == 413
            limited = next(
                r for _ in range(200) if (r := http.post(hub.url + "/mcp")).status_code == 429
            )
            assert limited.headers["retry-after"] == "1"


def test_over_stdio_a_path_is_read_and_the_process_is_the_session(tmp_path):
    (tmp_path / "cases.km").write_text(plain_map())
    command = ["-m", "circle_hub", "--data", str(tmp_path / "data"), "stdio"]

    async def review():
        async with Client(StdioServerParameters(command=sys.executable, args=command)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            target = (await call("upload_file", path=str(tmp_path / "cases.km")))["ref"]
            run = (await call("start_run", task="case-review.draft", target=target))["run"]
            await call("get_nodes", run=run)
            receipt = await call("submit_result", run=run, result=draft(), model="m")
            return await call("start_run", task="case-review.verify", target=receipt["result"])

    assert "not_independent" in anyio.run(review)["next"]
