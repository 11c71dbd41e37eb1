import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError

from circle_hub_contracts import (
    Code,
    HubError,
    Item,
    Items,
    Language,
    Limits,
    Outline,
    Problem,
    RecoverableError,
    Reference,
    Role,
    Scheme,
    Standing,
    Text,
)

DIGEST = "0123456789abcdef"


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(["node", "entry", "ptr"]), st.text()), max_size=3))
def test_any_selector_value_survives_a_reference(selectors):
    reference = Reference(Scheme.SOURCE, DIGEST, tuple(selectors))
    assert Reference.parse(str(reference)) == reference


@pytest.mark.parametrize("text", ["", "src:abc", f"file:{DIGEST}", f"src:{DIGEST}#sheet=1"])
def test_a_malformed_reference_is_refused_with_a_fix(text):
    with pytest.raises(HubError) as raised:
        Reference.parse(text)
    assert raised.value.code == "REFERENCE_UNRESOLVED"
    assert "get_nodes" in raised.value.problems[0].fix.en


def test_a_node_with_a_missing_or_repeated_id_is_named_by_position():
    outline = Outline(parents=[-1, 0, 0, 2, -1], texts=[""] * 5, ids=["r", "x", "x", "a b", ""])
    assert [outline.selector(node) for node in range(5)] == [
        "node=r",
        "path=0.0",
        "path=0.1",
        "node=a%20b",
        "path=1",
    ]
    assert outline.children(0) == [1, 2]
    assert outline.children(-1) == [0, 4]


def test_an_outline_that_is_no_tree_is_refused():
    with pytest.raises(ValidationError, match="before its parent"):
        Outline(parents=[1, 0], texts=["", ""], ids=["", ""])


def item(name, first, last):
    return Item(name, f"node={name}", first, last, name, {"title": name})


def test_the_item_that_holds_a_position_is_found():
    items = Items.of([item("a", 1, 2), item("b", 5, 5)])
    assert [items.holding(position) for position in range(7)] == [None, 0, 0, None, None, 1, None]
    assert items[1] == item("b", 5, 5)


def test_items_that_overlap_are_refused():
    with pytest.raises(ValidationError, match="overlap"):
        Items.of([item("a", 1, 5), item("b", 5, 6)])


def test_a_limit_holds_at_its_value_and_names_its_setting_above_it():
    Limits(depth=3).hold("depth", 3)
    with pytest.raises(HubError) as raised:
        Limits(depth=3).hold("depth", 4)
    assert raised.value.code == "LIMIT_EXCEEDED"
    assert "CIRCLE_HUB_LIMIT_DEPTH" in raised.value.problems[0].fix.zh


def test_a_term_is_its_value_and_has_both_labels():
    assert Role("hint") is Role.HINT
    assert (Role.HINT.label.to(Language.ZH), Role.HINT.label.to(Language.EN)) == ("线索", "hint")


@pytest.mark.parametrize("code", Code)
def test_every_error_is_recoverable_unless_the_storage_failed(code):
    first, second = (
        Problem(code=each, message=Text.plain("m"), fix=Text.plain("f"))
        for each in (Code.INVALID_ARGUMENT, code)
    )
    for error in (HubError(second), HubError(first, second).placed("/ref")):
        assert isinstance(error, RecoverableError) == (code is not Code.STORAGE_FAILED)


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("ab", max_size=2), max_size=8), st.text("abc", max_size=2))
def test_only_an_id_that_one_node_has_finds_it(ids, wanted):
    outline = Outline(parents=[-1] * len(ids), texts=[""] * len(ids), ids=ids)
    expected = ids.index(wanted) if wanted and ids.count(wanted) == 1 else None
    assert outline.node_with(wanted) == outline.by_id.get(wanted) == expected


def test_chosen_items_keep_their_order_and_unknown_ids_are_left_out():
    a, b, c = (Item(name, "", at, at, "d", {"title": name}) for at, name in enumerate("abc"))
    assert [*Items.of([a, b, c]).only(["c", "gone", "a", "c"]).each()] == [a, c]


def test_a_standing_names_the_items_of_its_facts_findings_claims_and_citations():
    def claim(name):
        cited = {"at": "", "kind": "evidence", "ref": "", "quote": "", "item": f"cited by {name}"}
        blank = dict.fromkeys(("id", "run", "requirement", "field", "value"), "")
        return {**blank, "author": {}, "item": name, "citations": [cited]}

    def result(name):
        blank = {"run": "", "task": "", "value": {}, "authors": []}
        return {**blank, "state": "completed", "claims": [claim(name)]}

    said, words, results = Text.plain("x"), ("claim", "word", "fix"), ("earlier", "own", "later")
    finding = {"key": "", "code": "", "severity": "major", "by": "model", "text": said}
    standing = Standing(
        run="",
        state="completed",
        pack_version="1",
        facts=[
            {"code": "", "state": "unknown", "message": said, "item": i} for i in ("fact", None)
        ],
        findings=[{**finding, "item": "finding", **{name: claim(name) for name in words}}],
        **{name: result(name) for name in results},
    )
    claims = (*words, *results)
    assert standing.cited_ids() == {"fact", "finding", *claims, *(f"cited by {n}" for n in claims)}


@pytest.mark.parametrize("update", [None, {"at": "/a"}, {"code": "B"}])
def test_a_copy_is_what_pydantic_would_make(update):
    problem = Problem(code="A", message=Text.plain("m"), fix=Text.plain("f"))
    copied, theirs = problem.model_copy(update=update), BaseModel.model_copy(problem, update=update)
    assert copied.__getstate__() == theirs.__getstate__()
    assert copied.model_dump(exclude_unset=True) == theirs.model_dump(exclude_unset=True)
    assert (problem.code, problem.at, "at" in problem.model_fields_set) == ("A", None, False)
