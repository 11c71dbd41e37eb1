import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from circle_hub_contracts import Item, Items, State
from circle_hub_plugins import Structure

TABLE = {
    "id": {"required": True, "pattern": r"R-\d+", "unique": True},
    "tags": {"one_of": ["must", "may"]},
    "weight": {"required": True},
}
GOOD = {"id": "R-1", "tags": ["must", "may"], "weight": 0}


def broken(second):
    flaws = Structure(TABLE).flaws([("a", GOOD), ("b", GOOD | {"id": "R-2"} | second)])
    return [(each.item, each.field, each.rule) for each in flaws]


@pytest.mark.parametrize("second", [{}, {"id": " R-2 "}, {"tags": []}, {"other": None}])
def test_items_that_fit_have_no_flaw(second):
    assert broken(second) == []


@pytest.mark.parametrize(
    ("field", "value", "rule"),
    [
        *(("id", empty, "required") for empty in (None, "", " \u3000", [], [""], {})),
        ("id", "R-2x", "pattern"),
        ("id", 2, "pattern"),
        ("id", "R-1 ", "unique"),
        ("tags", "Must", "one_of"),
        ("tags", ["may", "shall", "shall"], "one_of"),
    ],
)
def test_each_rule_names_its_item_and_field(field, value, rule):
    assert broken({field: value}) == [("b", field, rule)]


@pytest.mark.parametrize("rule", [{"requird": True}, {"pattern": "("}, {"one_of": "must"}])
def test_a_wrong_table_is_refused(rule):
    with pytest.raises(ValidationError):
        Structure({"id": rule})


def test_a_flaw_of_the_target_is_a_violated_fact_that_names_the_earlier_item():
    items = Items.of(Item(f"d:@{at}", f"row=1.{at}", at, at, "0", GOOD) for at in (1, 2))
    (fact,) = Structure(TABLE).facts(items, "form", "notes.malformed")
    assert (fact.item, fact.requirement, fact.state) == ("d:@2", "form", State.VIOLATED)
    assert (fact.code, fact.data) == ("notes.malformed", {"field": "id", "rule": "unique"})
    assert fact.message.en == 'id is "R-1", as in d:@1.' and "d:@1" in fact.message.zh


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from("abcd")))
def test_a_repeated_value_is_a_flaw_of_every_item_but_its_first(values):
    items = [(str(at), {"id": value}) for at, value in enumerate(values)]
    flawed = [int(each.item) for each in Structure({"id": {"unique": True}}).flaws(items)]
    assert flawed == [at for at, value in enumerate(values) if value in values[:at]]
