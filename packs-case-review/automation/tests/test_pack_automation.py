import pytest

from circle_hub_contracts import Item, Items, Output, Result
from circle_hub_pack_automation.hooks import hub_expect, hub_script


@pytest.mark.parametrize(
    ("kind", "value", "passing", "failing"),
    [
        ("equals", "a\nb", " a \r\nb\n", "a\nb\nc"),
        ("equals", "", "\n", "x"),
        ("contains", "超时", "连接超时。", "连接"),
        ("absent", "r1", "r2", "r2\nr1"),
        ("matches", r"(?m)^\d+$", "a\n12", "a 12"),
    ],
)
def test_each_kind_of_assertion_passes_fails_and_fails_on_an_error(kind, value, passing, failing):
    expectation = {"checks": [{"kind": kind, "value": value}]}
    assert hub_expect(expectation, Output(text=passing))
    assert not hub_expect(expectation, Output(text=failing))
    assert not hub_expect(expectation, Output(text=passing, is_error=True))


def test_an_error_passes_only_where_it_is_expected_or_tolerated():
    error, fine = Output(text="% Not found", is_error=True), Output(text="Not found")
    for expectation, wanted in (
        ({}, [False, True]),
        ({"checks": [{"kind": "error"}]}, [True, False]),
        ({"checks": [{"kind": "error", "value": "range"}]}, [False, False]),
        ({"tolerates": "Not found"}, [True, True]),
        ({"tolerates": "in use"}, [False, True]),
    ):
        assert [hub_expect(expectation, each) for each in (error, fine)] == wanted


def test_the_script_follows_the_document_and_leaves_manual_cases_out():
    items = Items.of(Item(name, "", at, at, name, {"title": name}) for at, name in enumerate("abc"))
    chores = {"cleanup": [{"command": "undo"}], "setup": [{"command": "make"}]}
    cases = [
        {"item": "c", "steps": [{"command": "two"}]},
        {"item": "b", "manual": "It needs a person."},
        {"item": "a", "steps": [{"command": "one"}], **chores},
    ]
    result = Result(
        run="r", task="t", state="completed", value={"cases": cases}, claims=(), authors=()
    )
    routines = hub_script(items, result).routines
    assert [[line.text for line in each.lines] for each in routines] == [
        ["make", "one", "undo"],
        ["two"],
    ]
