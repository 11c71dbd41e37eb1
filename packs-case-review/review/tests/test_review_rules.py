"""The rules that read what a case says: each on what it must find, and on what it must leave."""

import time
import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from review_inputs import DATA, document, km, needs_data, node, projected, table

from circle_hub_pack_case_review import CaseParameters, read_cases
from circle_hub_pack_case_review.planting import plant

HEADER = ("ID", "Title", "Steps", "Expected")
NEW_KINDS = (
    "placeholder",
    "vague_expected",
    "same_body",
    "near_duplicate",
    "title_contradicts_result",
    "dangling_reference",
)


def facts(*rows, header=HEADER):
    numbered = ((f"TC-{n}", *row) for n, row in enumerate(rows, 1))
    return projected(table(header, *numbered)).facts[1:]


def found(*rows, header=HEADER):
    """A lead has a question mark."""
    return [f.code.partition(".")[2] + "?" * f.is_lead for f in facts(*rows, header=header)]


@pytest.mark.parametrize(
    "note",
    [
        "TBD",
        "tbd.",
        "TODO: ask dev",
        "[TODO]",
        "**TBD**",
        "???",
        "待补充",
        "（待定）",
        "预期待补充",
    ],
)
def test_a_note_in_place_of_a_step_or_result_is_a_placeholder(note):
    assert found(("Export", "Click Export", note)) == ["placeholder"]
    assert found(("Export", f"1. Open the list\n2. {note}", "A file is saved")) == ["placeholder"]


@pytest.mark.parametrize(
    "text",
    [
        "Post /bitbucket todo",
        "TODO list is shown",
        "Todo: Buy milk",
        "状态显示为待定",
        "待办列表为空",
    ],
)
def test_such_a_word_in_a_sentence_is_none(text):
    assert found(("List", text, text)) == []


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("Works as expected", ["vague_expected"]),
        ("1. The search should work correctly.", ["vague_expected"]),
        ("Everything is fine", ["vague_expected"]),
        ("功能正常。", ["vague_expected"]),
        ("导出功能正常，无异常", ["vague_expected"]),
        ("Page is displayed correctly", ["vague_expected"]),
        ("OK", ["vague_expected?"]),
        ("成功", ["vague_expected?"]),
        ("`OK`", []),
        ("登录成功", []),
        ("状态列显示“正常”", []),
        ("Export works as expected: a CSV file is saved", []),
        ("The old link does not work properly", []),
    ],
)
def test_a_vague_result(result, expected):
    assert found(("Export", "Click Export", result)) == expected


RENAME = ("Click Rename and enter a name", "The list shows the new name")


def test_the_same_body_is_a_fault_unless_something_else_may_be_the_point():
    assert found(("Rename", *RENAME), ("Delete", *RENAME)) == ["same_body"]
    assert found(("Rename on iOS", *RENAME), ("Rename on Android", *RENAME)) == ["same_body?"]
    modules = (*HEADER, "Module")
    assert found(("a", *RENAME, "Files"), ("a", *RENAME, "Tags"), header=modules) == ["same_body?"]
    given = (*HEADER, "Precondition")
    assert found(("a", *RENAME, "One file"), ("b", *RENAME, "A shared file"), header=given) == []
    assert found(("a", *RENAME), ("b", *RENAME), ("b", *RENAME)) == ["same_body", "duplicate_case"]


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("Browser", ("Chrome", "Firefox"), []),
        ("Browser", ("Chrome", "chrome"), ["duplicate_case"]),
        ("Description", ("For owners", "After a move"), ["duplicate_case?"]),
        ("Postcondition", ("Rename it back", ""), ["duplicate_case?"]),
        ("Currency", ("EUR", "USD"), ["duplicate_case?"]),
        ("Requirements", ("REQ-1", "REQ-2"), ["duplicate_case"]),
        ("Author", ("a", "b"), ["duplicate_case"]),
    ],
)
def test_other_fields_decide_whether_a_repeat_is_a_duplicate(column, values, expected):
    rows = [("Rename", *RENAME, value) for value in values]
    assert found(*rows, header=(*HEADER, column)) == expected


def test_a_twin_is_named_by_its_id_and_title():
    rows = [("Rename", *RENAME), ("Rename", *RENAME), ("Rename", RENAME[0], "x"), ("Move", *RENAME)]
    said = [text for fact in facts(*rows) for text in (fact.message.en, fact.message.zh)]
    assert len(said) == 6
    assert all("TC-1 “Rename”" in text and "src:" not in text for text in said)


LOGIN = (
    "Login with valid credentials",
    "1. Open the login page\n2. Enter a valid username and password\n3. Click Login",
    "User is redirected to the dashboard",
)
ORDER = ("删除订单", "1. 打开订单列表\n2. 点击删除按钮", "提示删除成功")


@pytest.mark.parametrize(
    ("later", "code"),
    [
        (
            ("TC-2", "订单", "验证删除订单", "1. 进入订单列表\n2. 单击删除", "显示删除成功"),
            "near_duplicate",
        ),
        (("TC-2", "售后", "清理记录", *ORDER[1:]), "same_body"),
        (("TC-1", "订单", *LOGIN), "duplicate_autoid"),
    ],
)
def test_a_twin_in_other_words_elsewhere_or_by_its_id_is_named_too(later, code):
    rows = table(("ID", "Module", *HEADER[1:]), ("TC-1", "订单", *ORDER), later)
    (fact,) = projected(rows).facts[1:]
    assert fact.code == f"case-review.{code}"
    for text in (fact.message.en, fact.message.zh):
        assert "TC-1 “删除订单”" in text and "src:" not in text


@pytest.mark.parametrize(
    ("first", "second", "difference"),
    [
        (
            LOGIN,
            (
                "Successful sign in with correct credentials",
                "1. Go to the sign-in page\n2. Type a correct user name and password\n"
                "3. Press the Sign in button",
                "The dashboard is displayed",
            ),
            "“Open” → “Go to”",
        ),
        (
            ORDER,
            ("验证删除订单", "1. 进入订单列表\n2. 单击删除", "显示删除成功"),
            "“打开” → “进入”",
        ),
    ],
)
def test_the_same_case_in_other_words_is_a_lead_that_shows_the_difference(
    first, second, difference
):
    (fact,) = facts(first, second)
    assert (fact.code, fact.is_lead) == ("case-review.near_duplicate", True)
    assert difference in fact.message.en


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("with 5 items", "with 6 items"),
        ("with 5 items", "with -5 items"),
        ("of 30 days", "of over 30 days"),
        ("of 30 days", "of 30+ days"),
        ("with a click", "with a double click"),
        ("with a click", "with a right-click"),
        ("in Chrome", "in Firefox"),
        ("", "on Android"),
        ("as a user", "as an admin"),
        ("with a coupon", "without a coupon"),
        ("with sync on", "with sync off"),
        ("of a public team", "of a private team"),
        ("of user A", "of user B"),
        ("from Paris to Rome", "from Rome to Paris"),
        ('named "Add"', 'named "Create"'),
        ("以管理员身份", "以游客身份"),
        ("已付款", "未付款"),
    ],
)
def test_a_variant_is_no_near_duplicate(one, other):
    def case(words, verb):
        steps = f"1. Open the list of orders {words}\n2. {verb} Export and wait for the download"
        return "Export the orders", steps, "A file with each order is saved"

    assert found(case(one, "Click"), case(one, "Press")) == ["near_duplicate?"]
    assert found(case(one, "Click"), case(other, "Press")) == []


def test_a_result_with_another_value_is_a_variant_though_both_cases_name_both_values():
    def case(count, verb):
        steps = f"Add 1 book and 3 pens to the cart, then {verb} Remove on one of the lines"
        return "Remove a line", steps, f"The cart has {count} left, out of 1 book and 3 pens"

    assert found(case(1, "click"), case(1, "press")) == ["near_duplicate?"]
    assert found(case(1, "click"), case(3, "press")) == []


@pytest.mark.parametrize(
    ("title", "result", "is_found"),
    [
        ("Login fails with a wrong password", "The user is logged in", True),
        ("Reject an expired card", "Payment succeeds", True),
        ("密码错误时登录失败", "登录成功，进入首页", True),
        ("An admin can delete a team", "The request is refused", True),
        ("Login with a valid password", "An error message is shown", True),
        ("Valid coupon is accepted", "Error: invalid coupon", True),
        ("修改密码成功", "提示修改失败", True),
        ("Login fails with a wrong password", "The user is not logged in", False),
        ("Upload again after an upload fails", "The file is uploaded", False),
        ("An admin can delete a team", "No error is shown", False),
        ("A name can hold 50 letters", "You cannot type more letters", False),
        ("上传失败后重试", "上传成功", False),
        ("密码错误时登录失败", "登录不成功", False),
    ],
)
def test_a_title_that_its_result_contradicts(title, result, is_found):
    assert found((title, "Send the form", result)) == ["title_contradicts_result?"] * is_found


def test_the_negative_tag_says_refused_too():
    header = (*HEADER, "Tags")
    assert found(("Quantity 0", "Send", "The order is placed", "negative"), header=header) == [
        "title_contradicts_result?"
    ]
    assert found(("Quantity 0", "Send", "The order is not placed", "negative"), header=header) == []


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("Repeat step 7", ["dangling_reference"]),
        ("Repeat steps 1-4", ["dangling_reference"]),
        ("重复步骤7", ["dangling_reference"]),
        ("重复第五步", ["dangling_reference"]),
        ("Use the name from step 9", ["dangling_reference?"]),
        ("Log in, see TC-99", ["dangling_reference?"]),
        ("参见TC-99登录", ["dangling_reference?"]),
        ("Repeat steps 1 to 2", []),
        ("Repeat step 1 20 times", []),
        ("Click Next on step 4 of 5", []),
        ("Repeat step 7 of TC-2", []),
        ("Log in, see TC-002", []),
        ("Log in, see BUG-99", []),
    ],
)
def test_a_reference_to_a_step_or_a_case(step, expected):
    steps = f"1. Open the cart\n2. Add a pen\n3. {step}"
    assert found(("Add", steps, "The cart has two pens"), ("Rename", *RENAME)) == expected


WORDS = st.sampled_from(
    [*'?？(1.`"\n-步第待 ', "repeat step ", "see TC-", "9", "not ", "TODO", "²"]
)
TEXTS = st.lists(WORDS, max_size=12).map("".join)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=4))
def test_every_fact_stands_on_a_case_whatever_the_text(cases):
    nodes = (node(f"tc: {a}", node(f"step: {b}", f"exp: {c}")) for a, b, c in cases)
    projection = projected(km(*nodes))
    assert all(fact.item in projection.items.index for fact in projection.facts[1:])


@pytest.mark.parametrize("unit", ["a ", "1-", "repeat step 1 ", "_", "后", '"', "\n", "fails "])
def test_a_long_text_takes_no_long_time(unit):
    text, started = unit * 20_000, time.process_time()
    cases = (
        node(f"tc: {text}{n}", node(f"step: {text}in step 9", f"exp: {text}{n}")) for n in "xy"
    )
    projected(km(*cases))
    assert time.process_time() - started < 10


def real_cases():
    with zipfile.ZipFile(DATA / "folder-large.zip") as archive:
        for name in sorted(each for each in archive.namelist() if each.endswith(".md")):
            for case in read_cases(document("a.md", archive.read(name)), CaseParameters()).cases:
                yield replace(case, branch=replace(case.branch, path=tuple(name.split("/")[:-1])))


@needs_data
def test_code_finds_nine_in_ten_of_each_kind_that_is_planted_in_real_cases():
    copy = plant("Cases", list(real_cases()), seed=1)
    projection = projected(document("a.km", copy.text))
    items = projection.items
    hits = {(f.code, items.firsts[items.index[f.item]]) for f in projection.facts if f.item}
    planted = Counter(fault.kind for fault in copy.faults)
    seen = Counter(
        fault.kind
        for fault in copy.faults
        if any((f"case-review.{fault.kind}", first) in hits for first, _ in fault.spans)
    )
    assert all(planted[kind] == 20 and seen[kind] >= 18 for kind in NEW_KINDS), seen
