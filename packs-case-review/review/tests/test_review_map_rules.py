import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from review_inputs import (
    DATA,
    DOCUMENT_ID,
    REF,
    cases,
    document,
    failure,
    km,
    needs_data,
    node,
    projected,
    real,
    texts,
    titles,
    xmind,
)

from circle_hub_contracts import HubError

LOGIN = {
    "path": ["root"],
    "title": "login",
    "precondition": "a user",
    "steps": [{"text": "submit", "expected": ["welcome"]}],
}


@needs_data
def test_every_real_file_gives_its_listed_cases():
    listed = json.loads((DATA / "titles.json").read_text(encoding="utf-8"))
    assert {name: titles(real(name)) for name in listed} == listed


@needs_data
def test_a_real_map_with_no_marks_is_refused_with_what_other_rules_would_give():
    said = failure(real("maps/kityminder-unmarked.km"))
    assert "case_rule=leaves would give 2" in said
    assert "case_depth=2: 1 (“测试用例”)" in said


def test_team_cases_have_a_tag_or_a_mark_and_their_children_are_results():
    first = node(
        " a ", node("#ok", "more"), node("tagged leaf", resource=["x"]), resource=["Negative"]
    )
    group = node("group", first, node("b", "fine", autoid="7", priority=2), resource=["smoke"])
    target = km(node("module", group, node("only a priority", "stray", priority=1)))
    path = ["root", "module", "group"]
    assert cases(target) == [
        {"path": path, "title": "a", "tags": ["smoke", "Negative"], "negative": True}
        | {"expected": ["#ok", "more", "tagged leaf"]},
        {"path": path, "title": "b", "priority": "2", "tags": ["smoke"], "expected": ["fine"]}
        | {"autoid": "7"},
    ]
    assert projected(target).rule == "team"
    assert texts(projected(target).outside) == ["only a priority", "stray"]


def test_a_tagged_leaf_in_a_group_is_a_case():
    group = node("g", node("a", "ok", resource=["x"]), node("b", resource=["x"]), resource=["y"])
    assert titles(km(group)) == ["a", "b"]


def test_team_marks_can_be_set():
    target = km(node("a", "ok", auto="NO"), node("b", "ok", owner="qa"))
    assert (titles(target), titles(target, case_marks=["owner"])) == (["a"], ["b"])


def test_xmind_labels_mark_cases_only_where_no_priority_does():
    labelled = node("a", "ok", labels=["功能测试"])
    assert projected(xmind(node("root", labelled))).rule == "tags"
    assert projected(xmind(node("root", labelled, node("b", priority=1)))).rule == "priority"


@pytest.mark.parametrize("rule", ["labelled", "team", "tags", "priority", "depth", "leaves"])
def test_floating_topics_are_left_out_under_every_rule(rule):
    def marked(text):
        return node(text, "ok", priority=1, labels=["x"])

    target = xmind(node("root", marked("tc: a"), floating=[marked("tc: legend")]))
    projection = projected(target, case_rule=rule, case_depth=1)
    assert (len(projection.items), texts(projection.ignored)) == (1, ["tc: legend"])


def test_priority_infers_unmarked_cases_and_skips_comments_and_blanks():
    marked = node("a", node("step", "ok", "#no"), "！no", "", priority=1)
    first = node("m1", marked, node("sibling", "step"), "", node("!off", node("x", priority=1)))
    projection = projected(km(first, node("m2", node("group", "leaf")), "m3"))
    assert [item.fields["title"] for item in projection.items.each()] == ["a", "sibling", "leaf"]
    assert projection.items[0].fields["steps"] == [{"text": "step", "expected": ["ok"]}]
    assert texts(projection.inferred) == ["sibling", "leaf"]
    assert (texts(projection.ignored), texts(projection.outside)) == (
        ["#no", "！no", "!off"],
        ["m3"],
    )


def test_the_precondition_is_the_notes_below_the_module_and_the_comments():
    inner = node("group", node("a", priority=1, note="inner\n"), node("b", note="无"), note="outer")
    found = cases(km(node("module", inner, node("c", priority=1, note="/"), note="about")))
    assert [case.get("precondition") for case in found] == ["outer\ninner", "outer", None]
    commented = node("a", priority=1, comments=[{"content": "said"}])
    assert cases(xmind(node("root", commented)))[0]["precondition"] == "said"


def test_an_image_changes_no_case_and_one_with_children_is_a_group():
    def built(**image):
        case = node("a\nb", node("step", node("ok", **image)), priority=1, **image)
        return xmind(node("root", node("m", case, node("", "inside", image={}))))

    assert cases(built(image={})) == cases(built())
    assert titles(built()) == ["a\nb", "inside"]


def tag(text, word, *children):
    return node(text, *children, resource=[word])


@pytest.mark.parametrize(
    "case",
    [
        node("tc: login", "pc: a user", node("submit", "welcome")),
        node("TC：login", "PRE：a user", node("Step:submit", "Expected : welcome")),
        node("title: login", node("pc: a user", node("step: submit", "exp: welcome")), "rc: no"),
        node("case:login", "pc:a user", node("submit", "exp:welcome")),
        node("login", "前置条件：a user", node("测试步骤:submit", "预期：welcome")),
        node("用例：login", node("前置条件", "a user"), node("步骤", node("submit", "welcome"))),
        node("login", node("前置条件", "a user"), node("步骤：", node("submit", "预期:welcome"))),
        tag("login", "用例", tag("a user", "前置条件"), tag("submit", "执行步骤", "welcome")),
        node("login", tag("a user", "前置条件", tag("submit", "步骤", tag("welcome", "预期结果")))),
    ],
)
def test_every_way_of_labelling_gives_the_same_case(case):
    assert (projected(km(case)).rule, cases(km(case))) == ("labelled", [LOGIN])


def test_labels_give_a_priority_an_id_and_tags():
    (case,) = cases(km(node("tc-p1: a", "id: T-1", "tag: smoke，negative", "exp: ok")))
    assert case == {"path": ["root"], "title": "a", "priority": "P1", "autoid": "T-1"} | {
        "tags": ["smoke", "negative"],
        "negative": True,
        "expected": ["ok"],
    }


def test_results_beside_steps_belong_to_the_case_unless_they_alternate():
    whole, paired = cases(
        km(node("a", "step:1", "step:2", "exp:x"), node("b", "step:1", "exp:x", "step:2", "exp:y"))
    )
    assert (whole["steps"], whole["expected"]) == ([{"text": "1"}, {"text": "2"}], ["x"])
    assert [step["expected"] for step in paired["steps"]] == [["x"], ["y"]]


def test_a_groups_precondition_is_handed_down():
    target = km(node("m", "pc: a user", node("tc: a", "pc: more")))
    assert cases(target)[0]["precondition"] == "a user\nmore"
    assert not projected(target).outside


def test_prefixes_can_be_added():
    target = km(node("Scenario: a", node("When: b", "Then: c")))
    (case,) = cases(
        target, prefixes={"case": ["Scenario:"], "step": ["when"], "expected": ["then"]}
    )
    assert (case["title"], case["steps"]) == ("a", [{"text": "b", "expected": ["c"]}])


def test_a_stray_part_does_not_hide_the_cases_of_another_rule():
    marked = [node(name, node("do", "ok"), priority=1) for name in "ab"]
    assert titles(km(node("m", *marked, node("c", node("测试步骤", "ok"))))) == ["a", "b", "c"]


def test_depth_and_leaves_need_no_marks():
    target = km(node("m", node("a", node("step", "ok")), node("b", "x", "y")))
    assert cases(target, case_rule="depth")[0]["steps"] == [{"text": "step", "expected": ["ok"]}]
    assert titles(target, case_rule="depth", case_depth=1) == ["m"]
    assert titles(target, case_rule="leaves") == ["step", "b"]
    assert "Mark each case" in failure(target)
    assert "does not fit" in failure(target, case_rule="table")


@pytest.mark.parametrize(
    "text",
    [
        "# root\n- tc: login\n  - pc: a user\n  - submit\n    - welcome\n",
        "# root\nintro\n## login\n**Precondition:** a user\n\n**Steps**:\n1. submit\n   - welcome",
        "# root\n## **用例：login**\n### 前置条件\na user\n### 步骤\n- submit\n  - 预期：welcome",
    ],
)
def test_markdown_is_an_outline_too(text):
    projection = projected(document("a.md", text))
    assert [item.fields for item in projection.items.each()] == [LOGIN]
    assert projection.items.selectors[0].startswith("lines=")


@pytest.mark.parametrize(
    "results", ["Expected: ok", "**Expected:**\n- ok", "预期结果：\nok", "\n__Expected__: ok"]
)
def test_a_labelled_line_straight_after_a_list_is_no_part_of_its_last_item(results):
    (case,) = cases(document("a.md", f"## a\nSteps:\n- go\n  Expected: gone\n- stop\n{results}"))
    assert case["steps"] == [{"text": "go", "expected": ["gone"]}, {"text": "stop"}]
    assert case["expected"] == ["ok"]


def test_plain_text_has_no_cases():
    assert ".md" in failure(document("a.txt", "tc: a"))


def test_ids_are_node_ids_where_those_are_unique():
    target = km(*(node("t", priority=1, id=each) for each in ("a b", "twice", "twice", "")))
    items = projected(target).items
    assert items.ids == [f"{DOCUMENT_ID}:{key}" for key in ("a b", "@0.1", "@0.2", "@0.3")]
    assert items.selectors[:2] == ["node=a%20b", "path=0.1"]
    assert projected(km(node("t", priority=1), "x")).outside[0].ref == f"{REF}#path=0.1"


def test_a_digest_covers_content_and_path_and_no_id_or_layout():
    def digest(module="m", result="ok", **data):
        return projected(km(node(module, node("a", result, resource=["x"], **data)))).items.digests

    assert digest() == digest(id="n", created=5, layout="right", autoid="9")
    assert digest(module="other") != digest() != digest(result="fails")


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("Bug 4711 超时", ["4711"]),
        ("缺陷#88与NET-123", ["88", "NET-123"]),
        ("需求 900456, Story#77", ["story:900456", "story:77"]),
        ("121100-会话", ["121100"]),
        ("Rel_10_6_0_179 UTF-8 20260101", []),
    ],
)
def test_linked_ids_come_from_the_parameters_and_the_title(title, found):
    projection = projected(km(node("a", priority=1), title=title), linked_ids=["R-1"])
    assert list(projection.linked_ids) == ["R-1", *found]


MARKS = st.sampled_from([{}, {}, {"priority": 1}, {"resource": ["x"]}, {"resource": ["步骤"]}])
WORDS = st.sampled_from(["a", "b", "", "#c", "tc: d", "exp: e", "pc: f", "预期", "1. g", "3. h"])
TREES = st.recursive(
    st.builds(lambda text, marks: node(text, **marks), WORDS, MARKS),
    lambda below: st.builds(
        lambda text, marks, children: node(text, *children, **marks),
        WORDS,
        MARKS,
        st.lists(below, max_size=4),
    ),
    max_leaves=20,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(TREES, min_size=1, max_size=4),
    st.sampled_from(["auto", "labelled", "team", "priority", "depth", "leaves"]),
)
def test_no_node_is_lost_and_blocks_cover_the_map_without_cutting_a_case(trees, rule):
    target = km(*trees)
    outline = target.outline
    try:
        projection = projected(target, case_rule=rule, block_size=4)
    except HubError as error:
        assert error.code == "PROJECTION_FAILED"
        return
    items = projection.items
    nodes = {f"{REF}#{outline.selector(each)}": each for each in range(len(outline))}
    known = {nodes[remark.ref] for remark in projection.outside}
    for first in (*items.firsts, *(nodes[remark.ref] for remark in projection.ignored)):
        known.update(range(first, outline.lasts[first] + 1), outline.ancestors(first))
    for each in set(range(len(outline))) - known:
        above = [outline.texts[at] for at in (*outline.ancestors(each), each)]
        assert not outline.texts[each] or (projection.rule == "labelled" and "pc: f" in above)
    if blocks := projection.blocks:
        covered = [at for block in blocks for at in range(block.first, block.last + 1)]
        assert covered == list(range(len(outline)))
        for item in items.each():
            assert any(block.first <= item.first <= item.last <= block.last for block in blocks)
