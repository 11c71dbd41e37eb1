"""The limits whose defaults are small enough for the suite, just inside and just past."""

import base64

import pytest
from hub_knowledge import add_files
from hub_reviews import cite, draft, finding, plain_map
from hub_test_base import shared_base
from limits_inputs import deep_map, zipped

from circle_hub.server.guards import Rates
from circle_hub_pack_famx import samples

TEXT = "超时" * 2_001
BUILD = {"product": "famx", "build": "Rel_FAMX_10_6_0_1"}


@pytest.fixture(scope="module")
def base():
    hub = shared_base().emptied()
    tree = samples.command_tree(samples.invent(1, 30))
    add_files(hub.knowledge, *BUILD.values(), {"tree.xml": tree})
    return hub


def upload(base, name, text):
    return base.call("upload_file", name=name, text=text)["ref"]


def named_limits(answer):
    assert {each["code"] for each in answer["errors"]} <= {"LIMIT_EXCEEDED"}
    return [each["fix"].partition("CIRCLE_HUB_LIMIT_")[2].strip(".") for each in answer["errors"]]


@pytest.mark.parametrize(("size", "named"), [(4_000, []), (4_001, ["QUOTATION", "COMMAND"])])
def test_a_quotation_and_a_command_line(base, size, named):
    target, manual = upload(base, "a.km", plain_map()), upload(base, "m.txt", TEXT)
    run = base.review(target, sources=[{"ref": manual, "group": "manual"}], **BUILD)["run"]
    quoted, line = cite(manual, TEXT[:size]), "slb timeout 5 ".ljust(size, "a")
    alone = (
        base.call("resolve_reference", run=run, **each) for each in (quoted, {"command": line})
    )
    assert [name for answer in alone for name in named_limits(answer)] == named
    commands = [{"text": line, "claim": "invalid"}]
    result = draft(finding(cite(target, "Set option 1"), quoted, commands=commands))
    receipt = base.call("submit_result", run=run, model="m", result=result)
    assert (named_limits(receipt), receipt["accepted"]) == (named, not named)


def test_the_deepest_map_is_reviewed_reported_and_planted(base, tmp_path):
    assert named_limits(base.review(upload(base, "a.km", deep_map(201)))) == ["DEPTH"]
    target = upload(base, "a.km", deep_map(200))
    run = base.review(target)["run"]
    assert len(base.call("get_nodes", run=run)["nodes"][0]["path"]) == 199
    result = draft(finding(cite(target, "It is shown")))
    assert base.call("submit_result", run=run, model="m", result=result)["state"] == "completed"
    for kind in ("md", "html", "km", "xmind", "xlsx"):
        assert base.history.report_file(base.caller, run, kind).data
    (tmp_path / "a.km").write_text(deep_map(200))
    assert base.shell_json("eval", "plant", tmp_path / "a.km", "--seed", 1)["faults"]


def test_the_201st_call_of_a_second_waits(base):
    rates = Rates(base.hub.settings.rate, clock=lambda: 0)
    assert [rates.wait("token") for _ in range(201)] == [0] * 200 + [1]


def test_a_folder_past_a_limit_is_refused_and_a_file_past_one_is_its_own_fault(base):
    def started(files):
        data = base64.b64encode(zipped(files)).decode()
        return base.review(base.call("upload_file", name="a.zip", base64=data)["ref"])

    assert named_limits(started({f"{n}.md": "a" for n in range(10_001)})) == ["MEMBERS"]
    answer = started({"deep.km": deep_map(201), "plain.km": plain_map()})
    assert (answer["item_count"], answer["projection"]["unreadable"]) == (4, ["deep.km"])
