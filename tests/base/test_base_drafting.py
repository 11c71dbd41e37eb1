import pytest
from hub_knowledge import add_files
from hub_reviews import MANUAL, codes, partitions
from hub_systems import write_files
from hub_test_base import map_of_lines

from circle_hub_pack_famx import samples

BUG = "# 900123 连接断开\n\nActual: they are dropped.\n\nFixed: connections stay open. 配置生效\n"


@pytest.fixture
def drafting(base, tmp_path, request):
    files = {"tree.xml": samples.command_tree(samples.invent(1, 30)), "cli_cn.md": MANUAL}
    add_files(base.knowledge, "famx", "Rel_FAMX_10_6_0_1", files)
    base.index(
        "famx", write_files(tmp_path, {"a.km": map_of_lines({"old": ["Run `slb timeout 9`"]})})
    )
    bug = base.call("upload_file", name="bug.md", text=BUG)["ref"]
    hint = base.call("upload_file", name="hint.md", text="I think connections stay open.")["ref"]

    def case(line, quote="connections stay open", ref="bug", kind="Functional", given="", **step):
        expected = {"ref": refs[ref], "quote": quote}
        steps = [{"text": f"Run `{line}`", "expected": expected, **step}]
        return {"title": f"Try {line}", "type": kind, "precondition": given, "steps": steps}

    def submit(*cases):
        result = {"cases": [case(line, **more) for line, more in cases]}
        result["cases"][0]["steps"] += case("slb timeout 3600", "from 1 to 3600", "manual")["steps"]
        return base.call("submit_result", run=run["run"], model="m", result=result)

    run = base.call(
        "start_run",
        task="case-drafting.draft",
        product="famx",
        target=bug,
        sources=[{"ref": hint}],
        parameters=getattr(request, "param", {}),
    )
    manual = next(each["ref"] for each in run["sources"] if each["title"] == "cli_cn.md")
    refs = {"bug": bug, "hint": hint, "manual": manual}
    return submit


GOOD = ("slb timeout 60", {})


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (("slb timeoutt 5", {}), "case-drafting.command_invalid"),
        (("slb timeout 0", {}), "case-drafting.command_invalid"),
        (("ls /tmp", {}), "case-drafting.command_invalid"),
        (("slb timeout 0", {"outside_product": True}), "case-drafting.command_invalid"),
        (("slb timeout 5", {"given": "`slb timeout 0` was run"}), "case-drafting.command_invalid"),
        (("slb timeout 5", {"quote": "they are dropped"}), "case-drafting.actual_behaviour"),
        (("slb timeout 5", {"ref": "hint"}), "HINT_ONLY_EVIDENCE"),
        (("slb timeout 0", {"expects_error": True}), "case-drafting.shape"),
        (("slb  timeout 9", {"quote": "配置生效"}), "case-drafting.duplicate"),
    ],
)
def test_a_faulty_case_goes_to_repair_alone(drafting, bad, code):
    receipt = drafting(GOOD, bad)
    assert [(v["code"], v["item"][-6:]) for v in receipt["violations"]] == [(code, "case-2")]
    assert (receipt["partitions"]["delivered"], receipt["partitions"]["repair"]) == (1, 1)


@pytest.mark.parametrize("drafting", [{"cases": 2}], indirect=True)
def test_an_invented_result_or_another_count_is_not_accepted(drafting):
    assert codes(drafting(GOOD, ("slb timeout 5", {"quote": "it is fine"}))) == ["QUOTE_MISMATCH"]
    assert codes(drafting(GOOD)) == ["case-drafting.count"]


def test_a_draft_has_any_number_of_cases_and_only_they_are_counted(base, drafting):
    many = [(f"slb timeout {n}", {}) for n in range(1, 52)]
    assert codes(drafting(*many)) == ["case-drafting.count"]
    receipt = drafting(*many[:49], ("slb timeout 0", {}))
    assert receipt["partitions"] == partitions(delivered=49, repair=1)
    receipt = drafting(*many[:4])
    assert (receipt["state"], receipt["partitions"]) == ("completed", partitions(delivered=4))
    assert [each["satisfied"] for each in receipt["requirements"]] == [4] * 4
    assert base.call("get_nodes", run=receipt["run"], view="states")["total"] == 4


def test_a_clean_draft_passes_and_its_exports_read_back_as_the_same_cases(base, drafting, tmp_path):
    receipt = drafting(
        GOOD,
        ("slb timeout 0", {"expects_error": True, "kind": "Negative"}),
        ("ls /tmp", {"outside_product": True, "given": "Signed in as `root`"}),
    )
    assert (receipt["state"], receipt["partitions"]) == ("completed", partitions(delivered=3))
    stays = ["connections stay open"]
    expected = [
        (
            "Try slb timeout 60",
            ["Functional"],
            [("Run `slb timeout 60`", stays), ("Run `slb timeout 3600`", ["from 1 to 3600"])],
        ),
        ("Try slb timeout 0", ["Negative"], [("Run `slb timeout 0`", stays)]),
        ("Try ls /tmp", ["Functional"], [("Run `ls /tmp`", stays)]),
    ]
    for kind in ("km", "xmind", "xlsx"):
        file = tmp_path / f"drafted.{kind}"
        base.shell("run", "report", receipt["run"], "--format", kind, "--output", file)
        items = list(base.run("case-review.check", target=str(file)).items.each())
        read = [
            (f["title"], f["tags"], [(step["text"], step["expected"]) for step in f["steps"]])
            for f in (item.fields for item in items)
        ]
        assert read == expected, kind
        given = [item.fields.get("precondition") for item in items]
        assert given == [None, None, "Signed in as `root`"], kind
