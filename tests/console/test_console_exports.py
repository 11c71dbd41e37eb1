import io
import json
import zipfile

import openpyxl
import pytest
from hub_checks import checked_bytes
from hub_console import HOSTILE, QUOTE, hostile_review, review_map, reviewed
from hub_programs import SHARED_DATA
from hub_reviews import case, draft, drafting, finding, mind_map, module, node, plain_map
from junitparser import Failure, JUnitXml
from sarif_pydantic import Sarif

from circle_hub_contracts import HubError

MARKDOWN = "# Plan\n\n## Login\n\n- tc: Right password\n  - exp: Signed in\n- tc: Wrong one\n"


def exported(site, run, kind):
    return site.history.report_file(site.operator, run, kind).data


def checked(site, name, data, **parameters):
    return checked_bytes(site, site.operator, name, data, **parameters)


def cases(found):
    return [{k: v for k, v in item.items() if k not in ("id", "ref")} for item in found["items"]]


def km_nodes(node):
    yield node
    for child in node["children"]:
        yield from km_nodes(child)


def xmind_topics(data):
    def walk(topic):
        yield topic
        for group in topic.get("children", {}).values():
            for child in group:
                yield from walk(child)

    sheets = json.loads(zipfile.ZipFile(io.BytesIO(data)).read("content.json"))
    return {topic["id"]: topic for sheet in sheets for topic in walk(sheet["rootTopic"])}


def test_a_km_copy_has_each_finding_on_its_node_and_reads_back_the_same(site, shared_review):
    copy = exported(site, shared_review[1].verification, "km")
    nodes = {
        each["data"]["id"]: each
        for each in km_nodes(json.loads(copy)["root"])
        if "id" in each["data"]
    }
    assert nodes["c1"]["data"] == {
        "id": "c1",
        "text": "Set option 1",
        "priority": 1,
        "resource": ["Functional"],
        "note": "The device is idle.",
    }
    assert {name for name in ("c1", "c2", "c3", "twin") if "background" in nodes[name]["data"]} == {
        "c2",
        "twin",
    }
    note = nodes["c2"]["children"][-1]["data"]["note"]
    assert [
        said
        for said in ("This case is wrong.", "I looked.", QUOTE, "by the caller")
        if said not in note
    ] == []

    again = checked(site, "copy.km", copy)
    assert cases(again) == cases(checked(site, "cases.km", review_map()))
    assert exported(site, again["run"], "km").decode().count("⚑") == 1


def test_an_xmind_copy_keeps_tags_priorities_and_notes(site, shared_review):
    copy = exported(site, shared_review[1].verification, "xmind")
    topics = xmind_topics(copy)
    assert (topics["c1"]["labels"], topics["c1"]["markers"], topics["c1"]["notes"]) == (
        ["Functional"],
        [{"markerId": "priority-1"}],
        {"plain": {"content": "The device is idle."}},
    )
    assert topics["c2"]["markers"] == [{"markerId": "flag-orange"}]
    assert QUOTE in topics["c2"]["children"]["callout"][0]["notes"]["plain"]["content"]
    again = checked(site, "copy.xmind", copy)
    assert cases(again) == cases(checked(site, "cases.km", review_map()))


@pytest.mark.parametrize("kind", ["km", "xmind"])
@pytest.mark.parametrize(
    "name",
    [
        "kityminder-priority.km",
        "xmind8-template.xmind",
        "zen-cloud-billing.xmind",
        "zen-small.xmind",
    ],
)
def test_a_real_map_reads_back_as_the_same_cases(site, name, kind):
    if not SHARED_DATA.is_dir():
        pytest.skip("the shared data is absent")
    first = checked(site, name, (SHARED_DATA / "maps" / name).read_bytes())
    before, after = (
        cases(first),
        cases(checked(site, f"a.{kind}", exported(site, first["run"], kind))),
    )
    if kind == "km":  # It has one root, so further sheets come under the first one's title.
        before = [each | {"path": [before[0]["path"][0], *each["path"][1:]]} for each in before]
    assert after == before != []


def test_a_markdown_outline_becomes_a_map_and_its_faults_have_lines(site):
    first = checked(site, "my plan.md", MARKDOWN)
    assert cases(checked(site, "a.km", exported(site, first["run"], "km"))) == cases(first)
    (result,) = Sarif.model_validate_json(exported(site, first["run"], "sarif")).runs[0].results
    place = result.locations[0].physical_location
    assert (place.artifact_location.uri, place.region.start_line) == ("my%20plan.md", 7)


def test_a_workbook_is_the_authors_rows_with_added_columns(site, tester):
    rows = [
        ["Test plan", None, None],
        [None, None, None],
        ["Title", "Steps", "Expected"],
        ["Sign in", "1. Type", "1. Shown"],
        [None, "2. Press", "2. Signed in"],
        ["Sign out", "Press", "Signed out"],
    ]
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("A4:A5")
    book.active.title = "Overview"
    book.save(file)
    review = reviewed(tester, file.getvalue(), "plan.xlsx")
    copy = exported(site, review.verification, "xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(copy))["Overview"]
    assert [list(row[:3]) for row in sheet.values] == rows
    assert [str(each) for each in sheet.merged_cells.ranges] == ["A4:A5"]
    assert [row[4] for row in sheet.values] == [None, None, "Hub severity", None, None, "major"]
    assert QUOTE in sheet["G6"].value
    assert cases(checked(site, "a.xlsx", copy)) == cases(checked(site, "b.xlsx", file.getvalue()))
    with pytest.raises(HubError, match="no map or outline"):
        exported(site, review.verification, "km")


def test_sarif_and_junit_are_read_by_public_readers(site, shared_review):
    run = shared_review[1].verification
    (log,) = Sarif.model_validate_json(exported(site, run, "sarif")).runs
    assert [
        (r.rule_id, r.level.value, r.locations[0].logical_locations[0].name) for r in log.results
    ] == [
        ("self_contradiction", "warning", "Set option 2"),
        ("case-review.duplicate_case", "note", "Set option 3"),
    ]
    assert [rule.id for rule in log.tool.driver.rules] == [each.rule_id for each in log.results]
    (suite,) = JUnitXml.fromstring(exported(site, run, "junit"))
    assert (suite.tests, suite.failures, suite.skipped) == (4, 2, 0)
    assert [(each.classname[-8:], each.name[11:], each.is_passed) for each in suite] == [
        ("Module 1", "1", True),
        ("Module 1", "2", False),
        ("Module 2", "3", True),
        ("Module 2", "3 (2)", False),
    ]


def test_what_nobody_judged_is_skipped_and_a_block_has_only_its_own_items(site, tester):
    content = plain_map(4, per_module=2)
    review = drafting(tester.agent(), content, parameters={"block_size": 5}, block="b2")
    (suite,) = JUnitXml.fromstring(exported(site, review.run, "junit"))
    assert [(each.name, each.is_skipped) for each in suite] == [
        (f"Set option {n}", True) for n in (3, 4)
    ]
    review.complete(draft(finding(review.at(1))))
    (suite,) = JUnitXml.fromstring(exported(site, review.run, "junit"))
    assert [each.is_passed for each in suite] == [True, False]


def test_hostile_text_stays_text_in_every_export(site, tester):
    review = hostile_review(tester)
    for kind in ("km", "xmind"):
        again = cases(checked(site, f"a.{kind}", exported(site, review.run, kind)))
        assert [(c["title"], *c["tags"], c["precondition"]) for c in again] == [
            (t,) * 3 for t in HOSTILE
        ]
    (suite,) = JUnitXml.fromstring(exported(site, review.run, "junit"))
    assert [each.name for each in suite] == list(HOSTILE)
    assert all(isinstance(c.result[0], Failure) and c.name in c.result[0].text for c in suite)
    results = Sarif.model_validate_json(exported(site, review.run, "sarif")).runs[0].results
    assert HOSTILE[2] in results[2].message.text.format()
    assert "[a](" not in results[4].message.text

    quoted = ('"' + text.replace('"', '""') + '"' for text in HOSTILE)
    table = "Title,Expected\n" + "".join(f"{cell},{cell}\n" for cell in quoted)
    copy = exported(site, hostile_review(tester, table, "a[1]:?.csv").run, "xlsx")
    book = openpyxl.load_workbook(io.BytesIO(copy))
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [each["title"] for each in cases(checked(site, "a.xlsx", copy))] == list(HOSTILE)


def test_control_characters_and_long_texts_break_no_file(site):
    odd = "bell \x07 escape \x1b \ufffe " + "long " * 8_000
    run = checked(site, "a.km", mind_map(module(1, case(1, odd), case(1, odd, id="twin"))))["run"]
    sheet = openpyxl.load_workbook(io.BytesIO(exported(site, run, "xlsx")))["Overview"]
    assert sheet["A2"].value.startswith("bell ") and sheet["A2"].value.endswith("…")
    assert JUnitXml.fromstring(exported(site, run, "junit")).failures == 1


def test_the_deepest_map_and_a_huge_merged_range_are_exported(site):
    deepest = case(1)
    for depth in range(198):
        deepest = node(f"Level {depth}", deepest)
    first = checked(site, "deep.km", mind_map(deepest))
    for kind in ("km", "xmind"):
        assert cases(checked(site, f"a.{kind}", exported(site, first["run"], kind))) == cases(first)

    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Title", "Expected"], ["Sign in", "Shown"]):
        book.active.append(row)
    book.active.merged_cells.add("A9:XFD1048576")
    book.save(file)
    copy = exported(site, checked(site, "a.xlsx", file.getvalue())["run"], "xlsx")
    assert b'"A9:XFD1048576"' in zipfile.ZipFile(io.BytesIO(copy)).read("xl/worksheets/sheet1.xml")


def test_the_command_writes_a_file_and_says_what_it_cannot_do(site, shared_review, tmp_path):
    review, file = shared_review[1], tmp_path / "a.xmind"
    site.command("run", "report", review.draft, "--format", "XMind", "--output", file)
    assert file.read_bytes() == exported(site, review.draft, "xmind")
    refused = site.run("run", "report", review.draft, "--format", "xlsx", "--json")
    assert refused.returncode == 2 and "--output" in refused.stdout
    assert site.command("run", "show", review.verification)["receipt"]["url"] == review.url
    assert review.url == f"{site.url}/runs/{review.verification}"
