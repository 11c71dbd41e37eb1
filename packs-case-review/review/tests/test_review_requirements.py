"""Lists of requirements as people keep them, against what cases write in their column."""

import random

import pytest

from circle_hub_contracts import HubError, Limits, Source
from circle_hub_pack_case_review.cases import Branch, Case
from circle_hub_pack_case_review.cases.spelling import listed_tags
from circle_hub_pack_case_review.requirements import matrix_of
from circle_hub_plugins.parsers import hub_parse, media_type_of


def matrix(name, text, *cells):
    document = hub_parse(text.encode(), media_type_of(name), name, Limits())
    cases = [
        Case(str(n), "", n, n, 1, Branch(), f"c{n}", requirements=tuple(listed_tags(cell)))
        for n, cell in enumerate(cells)
    ]
    source = Source(ref="src:0123456789abcdef", document_id="d", name=name)
    return matrix_of(cases, [(source, document)])


def counts(found):
    return {row.requirement.id: len(row.cases) for row in found.rows}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "ID,Title\nREQ-1,Pay\nREQ-2,Cancel\n"),
        ("a.csv", "REQ-1,Pay\nREQ-2,Cancel\n"),
        (
            "a.csv",
            "Shop;;\nID;DOC-7;\n;;\nNo.;Req #;Requirement\n1;REQ-1;Pay\n;Orders;\n2;REQ-2;Cancel",
        ),
        ("a.csv", "Summary,Issue id,Issue key,Parent\nPay,1001,REQ-1,EP-1\nCancel,1002,REQ-2,EP-2"),
        ("a.csv", "序号,优先级,需求编号,需求名称\n1,P1,ＲＥＱ－１,Pay\n2,P2,REQ–2,Cancel\n"),
        ("a.csv", "Test case,Requirement\nTC-1,REQ-1 Pay\nTC-2,REQ-2: Cancel\nTC-3,REQ-2: Cancel"),
        (
            "a.md",
            "# Shop\n\n## 1.1 REQ-1: Pay\n\n- UTF-8 names\n- UTF-16 too\n\n## 1.2 REQ-2 Cancel",
        ),
        ("a.md", "# 1 Shop\n\n- [x] **REQ-1** Pay\n- [ ] `REQ-2` - Cancel\n\n```\nREQ-3 x\n```\n"),
        ("a.md", "- [REQ-1](#req-1)\n\n## Pay (REQ-1)\n\nAs REQ-9 was.\n\n## Cancel [REQ-2]\n"),
        ("a.md", "1. Requirement REQ-1: Pay\n   - AC-1 a\n   - AC-2 b\n2. [REQ-2] Cancel\n"),
        ("a.md", "| Title | ID |\n|---|---|\n| Pay | **REQ-1** |\n| Cancel | REQ-2 |\n"),
        (
            "a.md",
            "| ID | REQ-1 |\n|-|-|\n| Title | Pay |\n\n| ID | REQ-2 |\n|-|-|\n| Title | Cancel |",
        ),
        ("a.txt", "一、【REQ-1】Pay\r\n（2）REQ-2：Cancel\r\n"),
        ("a.html", "<h2>REQ-1 Pay</h2><ul><li>REQ-2 Cancel</li></ul>"),
        ("a.yaml", "- id: REQ-1\n  title: Pay\n- id: 'REQ-2'\n  title: Cancel\n"),
        ("a.yaml", "- title: Pay\n  id: REQ-1\n- title: Cancel\n  id: REQ-2\n"),
        ("a.yaml", "REQ-1: Pay\nREQ-2:\n  owner: a\n  title: Cancel\n"),
        ("a.json", '[{"id": "REQ-1", "title": "Pay"}, {"id": "REQ-2", "title": "Cancel"}]'),
        (
            "a.opml",
            '<opml><body><outline text="REQ-1 Pay"/><outline text="REQ-2 Cancel"/></body></opml>',
        ),
    ],
)
def test_each_layout_gives_the_same_requirements(name, text):
    rows = matrix(name, text, "REQ-1").rows
    found = [(row.requirement.id, row.requirement.title, len(row.cases)) for row in rows]
    assert found == [("REQ-1", "Pay", 1), ("REQ-2", "Cancel", 0)]


THREE = "- REQ-1 Pay, by card\n- REQ-2 Cancel\n- REQ-3 Refund\n"


@pytest.mark.parametrize(
    ("cell", "covered", "unknown"),
    [
        ("req_001", [1], []),
        ("ＲＥＱ－２", [2], []),
        ("REQ 2", [2], []),
        ("REQ-1/REQ-3", [1, 3], []),
        ("REQ-1~3", [1, 2, 3], []),
        ("REQ-1 to REQ-2", [1, 2], []),
        ("REQ-1: Pay, by card", [1], []),
        ("取消(REQ-2)", [2], []),
        ("https://192.0.2.1/v2/browse/REQ-3", [3], []),
        ("Refund", [3], []),
        ("N/A", [], []),
        ("-", [], []),
        ("REQ-11", [], [("REQ-11", True)]),
        ("REQ-1.1", [], [("REQ-1.1", True)]),
        ("REQ-1 and REQ-4", [1], [("REQ-4", True)]),
        ("REQ-1, BUG-7", [1], [("BUG-7", False)]),
        ("Shipping", [], [("Shipping", False)]),
    ],
)
def test_what_a_case_names(cell, covered, unknown):
    found = matrix("a.md", THREE, cell)
    assert [n for n, row in enumerate(found.rows, 1) if row.cases] == covered
    assert [(each.text, each.is_sure) for each in found.unknown] == unknown


@pytest.mark.parametrize(
    ("name", "text", "cell", "expected"),
    [
        ("a.csv", "ID,Title\n101,Pay\n102,Cancel\n", "付款(#101)", {"101": 1, "102": 0}),
        ("a.csv", "Key,Title\nPAY_CARD,a\nPAY_CASH,b", "pay-card", {"PAY_CARD": 1, "PAY_CASH": 0}),
        ("a.md", "## 3.1 Pay\n\n1. Open\n\n## 3.10 Cancel\n", "§3.1", {"3.1": 1, "3.10": 0}),
        ("a.md", "- PAY-1 a\n- PAY-2 b\n- SHIP-1 c\n", "", {"PAY-1": 0, "PAY-2": 0, "SHIP-1": 0}),
        (
            "a.md",
            "# FR-1 a\n- FR-1.1 b\n- FR-1.2 c",
            "FR-1.1",
            {"FR-1": 1, "FR-1.1": 1, "FR-1.2": 0},
        ),
    ],
)
def test_other_kinds_of_id(name, text, cell, expected):
    assert counts(matrix(name, text, cell)) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "ID,Title,Status\nREQ-1,Deleted,Open\nREQ-2,b,Obsolete\n"),
        ("a.md", "- REQ-1 A deleted order is gone\n- ~~REQ-2 b~~\n"),
        ("a.md", "## REQ-1 a\n\n## REQ-2 b（已废弃）\n"),
    ],
)
def test_a_withdrawn_requirement_is_told_apart(name, text):
    assert [row.requirement.is_withdrawn for row in matrix(name, text).rows] == [False, True]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# 1 Shop\n\n- A buyer can pay\n- SHA-256 is used\n"),
        ("a.csv", "Requirement,Priority\nA buyer can pay,P1\nA buyer can cancel,P2\n"),
        ("a.csv", "ID,Title,Steps,Expected,Requirement\nTC-1,a,b,c,REQ-1\n"),
    ],
)
def test_a_file_with_no_ids_is_refused_by_name(name, text):
    with pytest.raises(HubError) as raised:
        matrix(name, text, "REQ-1")
    assert raised.value.problems[0].message.en == f"No requirement's id was found in {name}."


@pytest.mark.parametrize("seed", range(20))
def test_the_matrix_equals_a_count_of_the_numbers(seed):
    chance = random.Random(seed)
    listed = chance.sample(range(1, 40), 15)
    named = [chance.sample(range(1, 40), chance.randint(0, 3)) for _ in range(30)]
    spellings = ("REQ-{}", "req_{:03}", "REQ{}", "REQ–{}: a title")
    cells = ["; ".join(chance.choice(spellings).format(n) for n in each) for each in named]
    found = matrix("a.md", "".join(f"- REQ-{n} Thing\n" for n in listed), *cells)
    assert counts(found) == {f"REQ-{n}": sum(n in each for each in named) for n in listed}
    assert len(found.unknown) == sum(n not in listed for each in named for n in each)
