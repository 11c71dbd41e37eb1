from circle_hub.checks import is_independent
from circle_hub_contracts import Author


def test_a_task_may_demand_another_user():
    authors = [Author(user="first", session="drafting", model="model-a")]
    same, other = (Author(user=name, session="s", model="model-b") for name in ("first", "second"))
    assert is_independent(same, authors)
    assert not is_independent(same, authors, other_user=True)
    assert is_independent(other, authors, other_user=True)
