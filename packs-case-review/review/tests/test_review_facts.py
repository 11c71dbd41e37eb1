import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from review_inputs import context, document, faults, km, node, projected, table, xmind

from circle_hub_contracts import Needs, Role
from circle_hub_pack_case_review.hooks import hub_force_role


def case(number, title=None, results=None, steps=("1. open", "2. submit"), **data):
    results = [f"answer {number}"] if results is None else results
    below = [node(steps[0], *results), *steps[1:]]
    marks = {"priority": 1 + number % 3} | data
    return node(f"set timeout {number}" if title is None else title, *below, **marks)


def clean(count=6, module="Timeout"):
    return node(module, *(case(number) for number in range(count)))


PLANTED = [
    ("duplicate_case", case(0)),
    ("duplicate_case", case(0, "9、set  timeout\n0", steps=("open", "(2) submit"))),
    ("conflicting_expected", case(0, results=["refused"])),
    ("duplicate_line", case(99, results=["已 拒绝", "other", "已拒绝"])),
    ("same_body", case(0, "SET timeout 0")),
    ("empty_title", case(99, " ")),
    ("empty_expected", case(99, results=[])),
    ("empty_expected", case(99, results=["saved", " "])),
    ("inconsistent_format", case(99, priority="高")),
    ("inconsistent_format", case(99, steps=("1. open", "3. submit"))),
]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(PLANTED), st.integers(1, 6))
def test_a_planted_fault_is_flagged_on_its_case_and_nothing_else_is(planted, at):
    code, faulty = planted
    module = clean()
    assert faults(km(module)) == []
    module["children"].insert(at, faulty)
    assert faults(km(module)) == [(code, at)]


@pytest.mark.parametrize(
    "near_miss",
    [
        case(0, note="another precondition"),
        case(0, steps=("1. open", "2. cancel")),
        case(99, steps=("1. open", "look", "3. submit")),
        case(99, steps=("1.5 s later", "3.5 s later")),
        case(99, results=["1 23", "12 3"]),
        node("twice", node("a", "ok"), node("b", "ok"), priority=1),
        node("pictured", node("a", node("", image="x.png")), priority=1),
    ],
)
def test_a_case_that_only_resembles_a_fault_is_clean(near_miss):
    module = clean()
    module["children"].append(near_miss)
    assert faults(km(module, clean(module="Other"))) == []


def test_a_duplicate_names_the_earlier_case():
    projection = projected(km(node("m", case(0), case(0, results=["x"]), case(0, results=["x"]))))
    ids = projection.items.ids
    assert [(fact.item, fact.data["earlier"]) for fact in projection.facts[1:]] == [
        (ids[1], ids[0]),
        (ids[2], ids[1]),
    ]


def test_ids_tags_and_modules_are_compared_across_the_document():
    def team(title, tag, autoid):
        return node(title, "ok", resource=[tag], autoid=autoid)

    first = node("Login", team("a", "ＳＭＯＫＥ ", "1"), team("b", "smoke", "2"))
    second = node("log in", team("c", "smoke", "3"), team("d", "other", "1"))
    assert faults(km(first, second)) == [
        ("inconsistent_format", 0),
        ("inconsistent_format", 2),
        ("duplicate_autoid", 3),
    ]


def test_labelled_results_are_checked_too():
    target = km(node("tc: a", "exp: ok", "exp: ok"), node("tc: b", "exp: ok", "exp:"), "tc:")
    expected = [
        ("duplicate_line", 0),
        ("empty_expected", 1),
        ("empty_title", 2),
        ("empty_expected", 2),
    ]
    assert faults(target) == expected


def test_the_summary_counts_cases_and_stays_small():
    modules = [
        node(f"m{n}", node("a", "ok", resource=["negative"], priority=2)) for n in range(500)
    ]
    summary = projected(km(*modules)).facts[0]
    assert (summary.id, summary.cross_item, summary.requirement) == (
        "case-review.summary",
        True,
        None,
    )
    assert (summary.data["negative"], summary.data["by_priority"]) == (500, {"2": 500})
    assert (summary.data["by_branch"]["m0"], sum(summary.data["by_branch"].values())) == (1, 500)
    assert len(json.dumps(summary.data)) < 1000


def test_blocks_follow_branches_and_go_deeper_where_one_is_too_large():
    target = km(clean(2, "a"), clean(2, "b"), node("c", clean(4, "c1"), clean(4, "c2")))
    assert projected(target).blocks == ()
    blocks = projected(target, block_size=20).blocks
    assert [(each.id, each.title, each.first, each.last) for each in blocks] == [
        ("b1", "root / a … b", 0, 18),
        ("b2", "root / c / c1", 19, 36),
        ("b3", "root / c / c2", 37, 53),
    ]


def test_a_table_is_split_by_module():
    rows = [[module, f"t{n}", "ok"] for module in "ab" for n in range(3)]
    blocks = projected(table(["模块", "标题", "预期"], *rows), block_size=6).blocks
    assert [(each.title, each.first, each.last) for each in blocks] == [("a", 0, 3), ("b", 4, 6)]


def test_commands_are_scanned_only_when_asked():
    def team(title, *results, tag="x"):
        return node(title, *results, resource=[tag])

    target = km(
        team("a", "run `set 0`", "1. set 5"),
        team("b", "set 0", tag="negative"),
        team("c", "`set <n>` and `other`"),
    )
    assert [fact.code for fact in projected(target).facts] == ["case-review.summary"]
    needs = projected(target, scan_commands=True)
    assert isinstance(needs, Needs)
    ((key, query),) = needs.queries.items()
    catalog = {
        "set 0": {"status": "invalid", "reason": "out_of_range", "command": "set"},
        "set 5": {"status": "valid", "command": "set"},
        "set <n>": {"status": "unknown", "reason": "placeholder", "command": "set"},
        "other": {"status": "unknown", "reason": "no_catalog"},
    }
    prose = {"status": "invalid", "reason": "no_such_command"}
    answers = [{"text": line} | catalog.get(line, prose) for line in query.arguments["lines"]]
    projection = projected(target, {key: answers}, scan_commands=True)
    assert [
        (projection.items.index[fact.item], fact.code.partition(".")[2], fact.state, fact.reason)
        for fact in projection.facts[1:]
    ] == [
        (0, "command_refuted", "violated", None),
        (0, "commands_valid", "satisfied", None),
        (1, "refuted_as_expected", "satisfied", None),
        (2, "command_unknown", "unknown", "catalog_undecided"),
        (2, "command_unknown", "unknown", "no_catalog"),
    ]


def markdown(text):
    return document("a.md", text)


@pytest.mark.parametrize(
    "source",
    [
        km(clean()),
        km(node("a", "ok", resource=["x"])),
        xmind(node("root", clean())),
        table(["Title", "Expected"], ["a", "ok"]),
        markdown("# Old\n- tc: a\n  - exp: ok"),
        markdown("# Old\n" + "## a\n步骤：\n1. go\n\n预期：ok\n" * 2),
    ],
)
def test_a_list_of_cases_is_only_a_hint(source):
    assert hub_force_role(context(), source) is Role.HINT


@pytest.mark.parametrize(
    "source",
    [
        km(node("design", node("timeout", "1 to 3600"))),
        km(node("features", node("a", priority=1), node("b", priority=2))),
        table(["ID", "Title"], ["1", "A requirement"]),
        table(["Parameter", "Range"], ["timeout", "1-3600"]),
        document("a.txt", "tc: a"),
        markdown("# Bug 7\n## 步骤\n1. set 0\n## 预期结果\nrefused"),
        markdown("# Manual\nTitle: timeouts\n\nExpected: a number"),
        markdown("# Manual\n" + "## set\nSets it.\n### 步骤\n1. go\n\nExpected: OK\n" * 3),
    ],
)
def test_a_document_about_the_product_keeps_its_role(source):
    assert hub_force_role(context(case_rule="leaves"), source) is None
