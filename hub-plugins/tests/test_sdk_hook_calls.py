from types import SimpleNamespace

import pytest

from circle_hub_contracts import Checked, Fact, Needs, Query, Text
from circle_hub_plugins import Hooks, hookimpl


def answering(hook, *results):
    """One plugin with an implementation for each result."""

    def implementation(result):
        return hookimpl(specname=hook)(lambda: result)

    return Hooks(SimpleNamespace(**{f"f{at}": implementation(r) for at, r in enumerate(results)}))


def fact(code):
    return Fact(code=code, state="violated", message=Text.plain(code))


def test_the_results_of_several_checks_are_added_up():
    one = Checked(facts=[fact("a")], outcome={"a": 1, "both": 0})
    other = Checked(facts=[fact("b")], outcome={"b": 2, "both": 0})
    checked = answering("hub_check", one, None, other).call("hub_check")
    assert {each.code for each in checked.facts} == {"a", "b"}
    assert checked.outcome == {"a": 1, "b": 2, "both": 0}


def test_what_any_implementation_needs_is_asked():
    needs = [Needs(queries={name: Query(kind="template")}) for name in "ab"]
    assert answering("hub_check", *needs, Checked()).call("hub_check").queries.keys() == {"a", "b"}


@pytest.mark.parametrize(
    ("hook", "results"),
    [("hub_expect", (True, False)), ("hub_check", [Checked(outcome={"n": n}) for n in (1, 2)])],
)
def test_answers_that_conflict_are_an_error(hook, results):
    with pytest.raises(TypeError, match=f"two implementations of {hook}"):
        answering(hook, *results).call(hook)
