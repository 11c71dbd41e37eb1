import io
import json
import re
import shlex
import zipfile
from hashlib import sha256
from html import escape

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from review_inputs import (
    DATA,
    cases,
    context,
    document,
    failure,
    faults,
    km,
    needs_data,
    node,
    projected,
    real,
    table,
    texts,
    titles,
)

from circle_hub_contracts import HubError
from circle_hub_pack_case_review import CaseParameters, read_cases
from circle_hub_pack_case_review.hooks import hub_force_role

LOG_IN = [("Log in", [("Open the page", "A form is shown"), ("Submit it", "The home page opens")])]
BOTH = [*LOG_IN, ("Log out", [("Press Exit", "The form is back")])]
STEPS, RESULTS = "1. Open the page\n2. Submit it", "1. A form is shown\n2. The home page opens"
FIRST, SECOND = LOG_IN[0][1]
EXIT = BOTH[1][1][0]


def scripts(target, **parameters):
    return [
        (case["title"], [(s["text"], *s.get("expected", ())) for s in case.get("steps", ())])
        for case in cases(target, **parameters)
    ]


def suggested(target):
    """The parameters that pasting the fix into a shell would set."""
    flags = re.findall(r"--set ('.*?\}'|\S+)", failure(target))
    pairs = (shlex.split(flag)[0].split("=", 1) for flag in flags)
    assert flags
    return {key: value if value.isalpha() else json.loads(value) for key, value in pairs}


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return document("a.xlsx", file.getvalue())


@needs_data
@pytest.mark.parametrize("name", sorted(each.name for each in DATA.glob("exports/*")))
def test_each_export_gives_the_same_three_cases(name):
    target = real(f"exports/{name}")
    assert scripts(target) == [
        (
            "Add one item",
            [
                ("Open a product's page", "The price is shown"),
                ("Press Add", "The cart holds 1 item"),
            ],
        ),
        (
            "Refuse a quantity of 0",
            [
                ("Open the cart",),
                ("Type 0, then press Update", 'The message "Enter 1 to 99" is shown'),
                ("Reload the page", "The quantity is still 1"),
            ],
        ),
        ("Pay by card", [("Press Pay", "The order number is shown")]),
    ]
    assert not faults(target)
    has_them = "REQ-1" in (DATA / "exports" / name).read_text(encoding="utf-8")
    assert cases(target)[2].get("requirements") == (["REQ-3"] if has_them else None)


@needs_data
def test_each_real_markdown_file_is_one_case_with_its_parts_apart():
    with zipfile.ZipFile(DATA / "folder-large.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".md")]
        files = {name: archive.read(name) for name in names[::6]}
    files |= {str(path): path.read_bytes() for path in DATA.glob("folder/**/*.md")}
    assert len(files) == 302 + 21
    for name, data in files.items():
        (case,) = read_cases(document(name, data), CaseParameters()).cases
        assert name.endswith(f"/{case.autoid}.md") and case.title and case.priority
        assert case.has_result == (b"**Expected**" in data), name
        assert bool(case.precondition) == (b"\n**Precondition**\n" in data), name
        assert not case.expected and not case.repeated_results


def azure(*steps):
    strings = (
        "".join(f"<parameterizedString>{escape(f'<P>{t}</P>')}</parameterizedString>" for t in step)
        for step in steps
    )
    return f'<steps id="0">{"".join(f"<step>{each}</step>" for each in strings)}</steps>'


def xray(*steps):
    return json.dumps([{"id": 1, "fields": {"Action": a, "Expected Result": r}} for a, r in steps])


def listed(*items):
    return f"<ol>{''.join(f'<li><p>{item}</p></li>' for item in items)}</ol>"


TABLES = {
    "square brackets, then plain text": [
        ["用例名称", "步骤描述", "预期结果"],
        ["Log in", "[1]Open the page\n[2]Submit it", "[1]A form is shown\n[2]The home page opens"],
        ["Log out", *EXIT],
    ],
    "steps and results in one cell": [
        ["Name", "Steps"],
        [
            "Log in",
            "Step 1:\nOpen the page\nExpected Result 1:\nA form is shown\n---\n"
            "Step 2:\nSubmit it\nExpected Result 2:\nThe home page opens",
        ],
        ["Log out", "1. Press Exit\nExpected Result:\nThe form is back"],
    ],
    "a description for a title": [
        ["Test Case ID", "Test Case Description", "Test Steps", "Expected Result", "Result"],
        ["T1", "Log in", STEPS, RESULTS, "Pass"],
        ["T2", "Log out", *EXIT, "Fail"],
    ],
    "two templates side by side": [
        ["ID", "Title", "Expected Result", "Steps", "Steps (Expected Result)", "Steps (Step)"],
        ["C1", "Log in", "", "1. Open the page\nExpected Result:\nA form", RESULTS, STEPS],
        ["C2", "Log out", EXIT[1], EXIT[0], "", ""],
    ],
    "html lists": [
        ["Summary", "Procedure", "Expected behaviour"],
        ["Log in", listed(FIRST[0], SECOND[0]), listed(FIRST[1], SECOND[1])],
        ["Log out", "<p>Press&nbsp;<b>Exit</b></p>", "<div>The form is back</div>"],
    ],
    "xml in a cell": [
        ["Title", "Steps"],
        ["Log in", azure(FIRST, SECOND)],
        ["Log out", azure(EXIT)],
    ],
    "json in a cell": [
        ["Issue key", "Summary", "Custom field (Manual Test Steps)"],
        ["A-1", "Log in", xray(FIRST, SECOND)],
        ["A-2", "Log out", xray(EXIT)],
    ],
    "gherkin in a cell": [
        ["Name", "Test Script (Plain Text)", "Test Script (BDD)"],
        ["Log in", "", "When {}\nThen {}\nWhen {}\nThen {}".format(*FIRST, *SECOND)],
        ["Log out", "Press Exit\nExpected: The form is back", ""],
    ],
    "a column a step": [
        ["Test case", "Step 1", "Expected 1", "Step 2", "Expected 2"],
        ["Log in", *FIRST, *SECOND],
        ["Log out", *EXIT],
    ],
    "pairs of columns with one name": [
        ["标题", "步骤", "预期", "步骤", "预期"],
        ["Log in", *FIRST, *SECOND],
        ["Log out", *EXIT],
    ],
    "a numbered row a step": [
        ["Test Name", "Step Name", "Description", "Expected"],
        ["Log in", "Step 1", *FIRST],
        ["Log in", "Step 2", *SECOND],
        ["Log out", "Step 1", *EXIT],
    ],
    "unknown names over numbered lists": [
        ["ID", "Title", "Ablauf", "Soll"],
        ["1", "Log in", STEPS, RESULTS],
        ["2", "Log out", "1. Press Exit", "1. The form is back"],
    ],
    "lists on one line, under a summary": [
        ["Project name", "Shop", "Module", "Users"],
        ["S.No", "Test Case", "测试场景", "Steps to Execute", "期望输出 Expected"],
        ["1", "TC_01", "Log in", STEPS.replace("\n", " "), RESULTS.replace("\n", " ")],
        ["2", "TC_02", "Log out", *EXIT],
    ],
    "a form for each case": [
        ["Test Case ID", "T1", "Priority", "High"],
        ["Test Title", "Log in"],
        ["Step #", "Step Details", "Expected Results", "Actual Results"],
        ["1", *FIRST, "As expected"],
        ["2", *SECOND, "As expected"],
        ["Test Case ID", "T2", "Priority", "Low"],
        ["Test Title", "Log out"],
        ["Step #", "Step Details", "Expected Results", "Actual Results"],
        ["1", *EXIT],
    ],
}


@pytest.mark.parametrize("layout", TABLES)
@pytest.mark.parametrize("save", [table, workbook])
def test_tables_of_every_layout_give_the_same_cases(layout, save):
    target = save(*TABLES[layout])
    assert (scripts(target), faults(target)) == (BOTH, [])


def test_tags_may_be_a_json_list():
    target = table(["Title", "Expected O/P", "Tags"], ["a", "ok", '["x","y"]'])
    assert cases(target) == [{"title": "a", "expected": ["ok"], "tags": ["x", "y"]}]


def test_a_tag_that_a_step_only_mentions_is_kept():
    step = "Type <b>x</b>, <br> and <p>y</p>"
    assert scripts(table(["Title", "Steps", "Expected"], ["a", step, "ok"]))[0][1] == [(step, "ok")]


def test_a_copied_row_is_a_second_case_and_no_further_step():
    row = ["1", "a", "go", "ok"]
    target = table(["ID", "Title", "Steps", "Expected"], row, row)
    assert ("duplicate_case", 1) in faults(target)


def test_no_column_is_dropped_but_those_of_an_execution():
    header = ["Title", "Description", "Pre-Condition", "Post-Condition", "Requirement Code"]
    header += ["Browser", "Actual Result", "Status", "Assigned To", "Updated On"]
    row = ["a", "why", "before", "after", "R-1, R-2", "Firefox", "so", "Done", "qa", "2026-01-01"]
    assert cases(table(header, row)) == [
        {"title": "a", "description": "why", "precondition": "before", "postcondition": "after"}
        | {"requirements": ["R-1", "R-2"], "other": {"Browser": "Firefox"}}
    ]
    fields = ["title", "description", "precondition", "postcondition", "requirements", "other"]
    projection = projected(table(header, row))
    assert projection.columns == dict(zip(header, fields + [None] * 4, strict=True))
    edited = ([*row[:at], "edited", *row[at + 1 :]] for at in range(len(row)))
    same = [
        projected(table(header, each)).items.digests == projection.items.digests for each in edited
    ]
    assert same == [False] * 6 + [True] * 4


def test_empty_fields_are_no_part_of_a_digest():
    target = table(["Title", "Steps", "Expected", "Description", "Notes"], ["a", "b", "c", "", ""])
    content = b'{"title":"a","steps":[{"text":"b","expected":["c"]}]}'
    assert projected(target).items.digests == [sha256(content).hexdigest()[:32]]


ROWS = [["Log in", *FIRST], ["Log out", *EXIT]]


@pytest.mark.parametrize(
    "header",
    [
        ["Title", "Ablauf", "Soll"],
        ["Title", "Details", "Soll"],
        ["Title", "Steps", "What we'd see"],
        ["Title", "Ablauf", "Expected"],
        ["Fall", "Steps", "Expected"],
        ["Fall", "做法", "现象"],
    ],
)
@pytest.mark.parametrize("numbered", [False, True])
def test_prose_under_unknown_names_is_refused_with_a_setting_that_works(header, numbered):
    rows = [header, *ROWS]
    if numbered:
        rows = [[first, *row] for first, row in zip(("ID", "1", "2"), rows, strict=True)]
    target = table(*rows)
    assert scripts(target, **suggested(target)) == [("Log in", [FIRST]), BOTH[1]]
    assert not faults(target, **suggested(target))


def test_cases_that_really_have_no_results_are_read_when_the_rule_is_named():
    target = table(["Title", "Steps", "Why"], *ROWS)
    assert "case_rule=table" in failure(target)
    assert faults(target, case_rule="table") == [("empty_expected", 0), ("empty_expected", 1)]


def test_unknown_keys_of_records_are_refused_with_a_setting_that_works():
    records = [dict(zip(("title", "ablauf", "soll"), row, strict=True)) for row in ROWS]
    target = document("a.json", json.dumps(records))
    assert scripts(target, **suggested(target)) == [("Log in", [FIRST]), BOTH[1]]


def test_a_rule_that_does_not_fit_is_refused_with_one_that_does():
    target = table(["Title", "Steps", "Expected"], *ROWS)
    assert "--set case_rule=auto" in failure(target, case_rule="depth")
    assert titles(target, case_rule="auto") == ["Log in", "Log out"]


FILES = {
    "a.yaml": """
suite: Users
cases:
- name: Log in
  steps:
  - {action: Open the page, expected: A form is shown}
  - step: Submit it
    expectedResult: |
      The home page opens
- name: Log out
  steps: [Press Exit]
  expected: The form is back
""",
    "lists.yml": """
Log in:
  steps: [Open the page, Submit it]
  expected_results: [A form is shown, The home page opens]
Log out: {steps: Press Exit, expected: The form is back}
""",
    "wrapped.json": json.dumps(
        {
            "results": [
                {
                    "key": f"T-{at}",
                    "name": title,
                    "priority": {"id": 3, "name": "High"},
                    "testScript": {
                        "steps": [
                            {"index": 0, "description": action, "expectedResult": result}
                            for action, result in steps
                        ]
                    },
                }
                for at, (title, steps) in enumerate(BOTH)
            ]
        }
    ),
    "one-text.xml": f"""<testcases><testcase name="Log in"><summary>Why</summary>
<steps><![CDATA[{listed(FIRST[0], SECOND[0])}]]></steps>
<expectedresults><![CDATA[<p>1. A form is shown</p>
<p>2. The home page opens</p>]]></expectedresults>
</testcase><testcase name="Log out"><steps>Press Exit</steps>
<expectedresults>The form is back</expectedresults></testcase></testcases>""",
    "sections.xml": """<suite><name>All</name><sections><section><name>Users</name><cases>
<case><id>C1</id><title>Log in</title><custom><steps_separated>
<step><index>1</index><content>Open the page</content><expected>A form is shown</expected></step>
<step><index>2</index><content>Submit it</content><expected>The home page opens</expected></step>
</steps_separated></custom></case><case><id>C2</id><title>Log out</title><custom>
<steps>Press Exit</steps><expected>The form is back</expected></custom></case>
</cases></section></sections></suite>""",
    "a.feature": """# language: zh-CN
功能: 用户
  场景: Log in
    当Open the page
    那么A form is shown
    当Submit it
    那么The home page opens
  场景: Log out
    当Press Exit
    那么The form is back
""",
    "headings.md": f"""# Users
## TC-1: Log in
### Steps
{STEPS}
### Expected results
{RESULTS}
### Notes
None so far
## TC-2: Log out
### Step 1: Press Exit
**Expected:** The form is back
""",
    "step-tables.md": """## Log in
- **Priority**: High

| # | Action | Expected result |
|---|---|---|
| 1 | Open the page | A form is shown |
| 2 | Submit it | The home page opens |

## Log out
步骤 | 预期结果
--- | ---
Press Exit | The form is back
""",
    "labels.md": """**Test Case ID:** T1
**Title:** Log in
**Steps:**
1. Open the page
   - Expected: A form is shown
2. Submit it - Expected: The home page opens

**Test Case ID:** T2
**Title:** Log out
**Steps:** Press Exit
**Expected Result:** The form is back
**Status:** Pass
""",
    "bare-lists.md": """# Users
## Log in
| Field | Value |
|---|---|
| Priority | High |

1. **Action:** Open the page
   **Expected:** A form is shown
2. Submit it
   - Expected: The home page opens
## Log out
1. Press Exit
   Expected: The form is back
""",
    "forms.md": """| 用例名称 | Log in |
|---|---|
| 测试步骤 | 1. Open the page<br>2. Submit it |
| 预期结果 | 1. A form is shown<br>2. The home page opens |

| 用例名称 | Log out |
|---|---|
| 测试步骤 | Press Exit |
| 预期结果 | The form is back |
""",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_files_of_every_layout_give_the_same_cases(name, line_end):
    target = document(name, FILES[name].replace("\n", line_end))
    assert (scripts(target), faults(target)) == (BOTH, [])


def test_a_table_in_word_gives_its_cases():
    written = docx.Document()
    written.add_heading("Users", 1)
    rows = [["Title", "Steps", "Expected"], ["Log in", STEPS, RESULTS], ["Log out", *EXIT]]
    for row, said in zip(written.add_table(3, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, said, strict=True):
            cell.text = text
    written.save(file := io.BytesIO())
    target = document("a.docx", file.getvalue())
    assert (scripts(target), cases(target)[0]["path"]) == (BOTH, ["Users"])


def test_the_details_of_an_xml_case_are_kept_and_its_html_is_quotable_as_served():
    target = document(
        "a.xml",
        """<testsuite name=""><testsuite name="Users">
<testcase internalid="7" name='Say "hi": twice'>
<node_order>3</node_order><externalid>12</externalid><summary>&lt;p>A &amp;amp; B&lt;/p></summary>
<steps><step><actions>go</actions><expectedresults>ok</expectedresults></step></steps>
<keywords><keyword name="smoke"><notes/></keyword><keyword name="ui"/></keywords>
<custom_fields><custom_field><name>OS</name><value>Linux</value></custom_field></custom_fields>
<requirements><requirement><doc_id>R-1</doc_id><title>Greet</title></requirement></requirements>
</testcase></testsuite></testsuite>""",
    )
    assert cases(target) == [
        {"path": ["Users"], "title": 'Say "hi": twice', "autoid": "12", "description": "A & B"}
        | {"steps": [{"text": "go", "expected": ["ok"]}], "tags": ["smoke", "ui"]}
        | {"requirements": ["R-1"], "other": {"OS": "Linux"}}
    ]
    assert "summary: A & B" in target.outline.texts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "ci.yml",
            "jobs:\n  a:\n    name: Build it\n    steps:\n    - name: Get it\n      run: make",
        ),
        ("a.xml", '<testsuite name="a"><testcase name="test_a" time="1"/></testsuite>'),
        ("a.json", '{"name": "pkg", "description": "A package", "scripts": {"test": "jest"}}'),
        ("a.csv", "id,name\n1,Ann"),
        ("a.md", "---\ntitle: About\ntags: [a]\n---\n# About\nThese are our cases."),
        ("a.feature", "Feature: nothing yet"),
    ],
)
def test_files_that_hold_no_cases_give_none(name, text):
    assert failure(document(name, text))


def test_gherkin_keeps_backgrounds_rules_outlines_and_tables():
    target = document(
        "a.feature",
        '''@ui
Feature: Shop
  Background:
    Given a user
  Rule: Limits
    Background:
      Given a cart
    @negative @REQ-7
    Scenario Outline: Order <n>
      Too many are refused.
      Given stock
        | item | 5 |
      When I order <n>
      And I write
        """
        please
        """
      Then it is refused
      But the cart stays
      Examples: many
        | n  |
        | 99 |
''',
    )
    assert cases(target) == [
        {
            "path": ["Shop", "Limits"],
            "title": "Order <n>",
            "tags": ["ui", "negative", "REQ-7"],
            "negative": True,
            "requirements": ["REQ-7"],
            "description": "Too many are refused.",
            "precondition": "a user\na cart\nstock\n| item | 5 |",
            "data": "many\n| n |\n| 99 |",
            "steps": [
                {"text": "I order <n>"},
                {"text": "I write\nplease", "expected": ["it is refused", "the cart stays"]},
            ],
        }
    ]
    assert projected(target).items.selectors == ["lines=8-22"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.feature", "Feature: a\nScenario: b\nGiven c\nnonsense", "PARSE_FAILED.*line 4"),
        ("a.yaml", "a: 1\nb: [\n", "PARSE_FAILED.*line 3"),
        ("a.yaml", "[" * 50_000, "LIMIT_EXCEEDED"),
        ("a.yaml", f"a: &a {'x' * 200_000}\nb: [{'*a,' * 5_000}]", "LIMIT_EXCEEDED"),
        ("a.md", "---\nname: a: b\n---\n**Steps**\ngo", "PROJECTION_FAILED.*line 2"),
    ],
    ids=["gherkin", "yaml", "deep", "aliases", "front matter"],
)
def test_a_broken_file_is_refused_with_its_cause(name, text, said):
    with pytest.raises(HubError, match=said):
        projected(document(name, text))


def test_an_alias_stands_for_the_steps_of_its_anchor():
    text = "- title: a\n  steps: &s\n  - {action: go, expected: ok}\n- title: b\n  steps: *s\n"
    target = document("a.yaml", text)
    assert scripts(target) == [("a", [("go", "ok")]), ("b", [("go", "ok")])]
    assert projected(target).items.selectors == ["lines=1-3", "lines=4-5"]


def test_a_written_case_keeps_its_fields_apart_and_leaves_its_execution_out():
    text = (
        "# Log in\n**Priority:** High\n## Test Steps\n1. Open it\n2. Send\n   - Name: Ann\n"
        "## Expected Result\nStatus: 200\n## Actual Result\nIt failed\n## Status\nFail\n"
    )
    assert cases(document("a.md", text)) == [
        {"title": "Log in", "priority": "High", "expected": ["Status: 200"]}
        | {"steps": [{"text": "Open it"}, {"text": "Send\n- Name: Ann"}]}
    ]


def test_front_matter_gives_the_fields_of_the_files_case():
    text = (
        "---\n# A comment\nid: T-1\ntitle: Log in\n\npriority: P1\ntags:\n- smoke\n"
        "requirements: [R-1]\n"
        "status: draft\nbrowser: Firefox\n---\n**Precondition**\n\nA user\n\n**Step 1**\n\nGo\n\n"
        "**Step 2**\n\n1. a\n2. b\n\n**Test Data**\n\nAnn\n\n**Expected**\n\nStep 2: ok\n"
    )
    assert cases(document("a.md", text)) == [
        {"autoid": "T-1", "title": "Log in", "priority": "P1", "tags": ["smoke"], "data": "Ann"}
        | {"requirements": ["R-1"], "other": {"browser": "Firefox"}, "precondition": "A user"}
        | {"steps": [{"text": "Go"}, {"text": "1. a\n2. b", "expected": ["Step 2: ok"]}]}
    ]


def test_a_key_of_json_in_the_data_is_no_label():
    text = '# a\n**Steps**\ngo\n\n**Test Data**\n"actions": [1]\n\n**Expected**\nok'
    (case,) = cases(document("a.md", text))
    assert (case["data"], case["steps"]) == ('"actions": [1]', [{"text": "go", "expected": ["ok"]}])


def test_a_list_of_cases_is_a_hint_and_a_specification_with_a_few_is_not():
    rows = "| Title | Steps | Expected |\n|---|---|---|\n" + "| Log in | Submit | It opens |\n" * 9
    assert hub_force_role(context(), document("a.md", rows)) == "hint"
    assert hub_force_role(context(), document("a.md", "A user logs in.\n\n" * 40 + rows)) is None


def whole_case(title, **marks):
    return node(title, node("do", "done"), **marks)


def test_an_unmarked_module_of_the_same_shape_has_its_cases_at_the_same_depth():
    target = km(
        node("m1", whole_case("a", priority=1)), node("m2", whole_case("b"), node("c", "x"))
    )
    assert (titles(target), texts(projected(target).inferred)) == (["a", "b", "c"], ["b", "c"])


@pytest.mark.parametrize("mark", [{"priority": 1}, {"resource": ["smoke"]}])
def test_marks_on_modules_alone_are_refused_with_the_depth_of_the_cases(mark):
    target = km(
        node("m1", whole_case("a"), whole_case("b"), **mark), node("m2", whole_case("c"), **mark)
    )
    assert scripts(target, **suggested(target)) == [(each, [("do", "done")]) for each in "abc"]
    rule = re.findall(r"set case_rule=(\w+)\)", failure(target))[0]
    assert titles(target, case_rule=rule) == ["m1", "m2"]


def test_a_number_after_a_hash_is_no_comment_and_a_blank_node_hides_its_children():
    blank = node("", whole_case("off", priority=1))
    target = km(node("m", whole_case("#2 retry fails", priority=1), "# note", blank))
    assert (titles(target), texts(projected(target).ignored)) == (
        ["#2 retry fails"],
        ["# note", "off"],
    )


ZEN_SUMMARY = {
    "title": "a",
    "markers": [{"markerId": "priority-1"}],
    "summaries": [{"range": "(0,1)", "topicId": "s"}],
    "children": {
        "attached": [{"title": each} for each in ("one", "two", "three")],
        "summary": [{"id": "s", "title": "ok"}],
    },
}
CLASSIC_SUMMARY = """<x><sheet><topic><title>r</title><children><topics type="attached"><topic>
<title>a</title><marker-refs><marker-ref marker-id="priority-1"/></marker-refs><children>
<topics type="summary"><topic id="s"><title>ok</title></topic></topics><topics type="attached">
<topic><title>one</title></topic><topic><title>two</title></topic><topic><title>three</title></topic>
</topics></children><summaries><summary range="(0,1)" topic-id="s"/></summaries></topic></topics>
</children></topic></sheet></x>"""


@pytest.mark.parametrize(
    ("part", "content"),
    [
        ("content.json", json.dumps([{"rootTopic": {"children": {"attached": [ZEN_SUMMARY]}}}])),
        ("content.xml", CLASSIC_SUMMARY),
    ],
    ids=["zen", "classic"],
)
def test_a_summary_over_steps_is_their_result(part, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(part, content)
    target = document("a.xmind", file.getvalue())
    assert scripts(target) == [("a", [("one",), ("two", "ok"), ("three",)])]
    assert not faults(target) and not projected(target).ignored


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.permutations(range(6)), st.sampled_from([str, str.upper, lambda n: n.replace(" ", "_")]))
def test_the_order_and_the_spelling_of_columns_change_no_case(order, spelt):
    header = map(spelt, ["Case ID", "Case name", "Test steps", "Expected result", "Status", "Tags"])
    rows = [
        [*header],
        ["1", "Log in", STEPS, RESULTS, "Pass", "a"],
        ["2", "Log out", *EXIT, "", ""],
    ]
    assert scripts(table(*([row[at] for at in order] for row in rows))) == BOTH


LINES = [
    "# a",
    "## TC-1: b",
    "### Steps",
    "**Step 1**",
    "**Expected**",
    "Title: c",
    "1. d",
    "",
    "\\",
]
LINES += ["  - e", "| Title | Steps |", "| Action | Expected |", "| f | g |", "```", "ID: 1", "|"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(["", "---\ntitle: t\n---\n"]), st.lists(st.sampled_from(LINES), max_size=14))
def test_any_text_gives_cases_in_order_or_a_refusal(front, lines):
    target = document("a.md", front + "\n".join(["x", *lines]))
    try:
        items = projected(target).items
    except HubError as error:
        assert error.code == "PROJECTION_FAILED"
    else:
        assert 1 <= items.firsts[0] <= items.lasts[-1] <= len(target.prose.lines)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "## ＴＣ－１２：登录\n\n步骤：\n1. 打开\n\n预期：\n1. 成功\n"),
        ("a.md", "---\nid: TC-１２\n---\n## TC-１２: 登录\n\nSteps:\n1. Go\n\nExpected:\n1. Ok\n"),
        ("a.csv", "编号,标题,步骤,预期\nTC-１２,登录,打开,成功\n"),
        ("a.json", '[{"id": "TC-１２", "title": "登录", "steps": "打开", "expected": "成功"}]'),
    ],
)
def test_an_id_in_full_width_is_the_same_id(name, text):
    (case,) = cases(document(name, text))
    assert (case["autoid"], case["title"]) == ("TC-12", "登录")


def test_the_caption_of_shared_steps_is_no_step_of_its_own():
    text = (
        "## TC-2: Leave\n\n**Step 1 from TC-1: Log in**\n\n_**Step 1.1**_\n\nOpen it\n\n"
        "_**Step 1.2**_\n\nSend it\n\n_**Expected**_\n\nHome\n\n"
        "**Step 2**\n\nPress Exit\n\n**Expected**\n\nGone\n"
    )
    steps = [("from TC-1: Log in\nOpen it",), ("Send it", "Home"), ("Press Exit", "Gone")]
    assert scripts(document("a.md", text)) == [("Leave", steps)]


@pytest.mark.parametrize("gap", ["\xa0", "\t", "\u3000"])
def test_any_space_may_follow_the_number_of_a_step(gap):
    text = f"## Log in\n\nSteps:\n{STEPS}\n\nExpected:\n{RESULTS}\n".replace(". ", f".{gap}")
    assert scripts(document("a.md", text)) == LOG_IN
