import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub.checks import after_final, partition, unread_items
from circle_hub.server.guards import Rates, language_of
from circle_hub.tools import as_text, fitted, page
from circle_hub_contracts import HubError, Language

seeded = settings(derandomize=True, deadline=None, max_examples=60)
TEXTS = st.builds(
    lambda unit, times: unit * times,
    st.sampled_from(["a", "词 ", '"\n', "\x01"]),
    st.sampled_from([1, 900, 30_000]),
)
VALUES = st.recursive(
    TEXTS,
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(st.sampled_from("xyz"), inner, min_size=1)
    ),
    max_leaves=5,
)


def all_text(value):
    if isinstance(value, str):
        return value
    return "".join(map(all_text, value.values() if isinstance(value, dict) else value))


@seeded
@given(st.lists(VALUES, min_size=1, max_size=4))
def test_pages_are_short_and_together_hold_everything(values):
    nodes = [{"id": str(at), "ref": "r", "value": value} for at, value in enumerate(values)]
    cursor, parts, spans = None, [], []
    while cursor or not parts:
        found = page(len(nodes), nodes.__getitem__, cursor)
        assert len(as_text(found.nodes).encode()) < 9_500
        parts += found.nodes
        spans.append((found.start, found.stop))
        cursor = found.next_cursor
    for node in nodes:
        assert all_text([p["value"] for p in parts if p["id"] == node["id"]]) == all_text(
            node["value"]
        )
    assert unread_items(len(nodes), spans) == (frozenset(), None)
    for left_out, (start, _) in enumerate(spans):
        unread, resume = unread_items(len(nodes), spans[:left_out] + spans[left_out + 1 :])
        assert (start[0] in unread, resume) == (True, start)


def test_a_long_list_in_one_node_is_served_whole_and_in_order():
    ids = [f"6ec5f6be51e6098a:c{n}" for n in range(20_000)]
    node = {"id": "f", "data": {"present": {"a": ids, "b": ids[::7]}, "missing": ["c"]}}
    cursor, parts = None, []
    while cursor or not parts:
        found = page(1, lambda _: node, cursor)
        assert len(as_text(found.nodes).encode()) < 9_500
        parts, cursor = parts + [each["data"] for each in found.nodes], found.next_cursor
    for name, whole in node["data"]["present"].items():
        assert [each for p in parts for each in p.get("present", {}).get(name, ())] == whole
    assert [each for part in parts for each in part.get("missing", ())] == ["c"]


@pytest.mark.parametrize("cursor", ["x", "-1", "3", "0.1", "１"])
def test_a_cursor_that_was_never_given_is_refused(cursor):
    with pytest.raises(HubError, match="INVALID_ARGUMENT"):
        page(2, lambda _: {}, cursor)


def test_lists_that_are_cut_short_have_their_totals():
    answer = {"errors": ["e" * 100] * 500, "inner": {"few": [1, 2], "many": ["m" * 100] * 400}}
    cut = fitted(answer, ["errors", "inner.few", "inner.many", "absent.list"], 20_000)
    assert len(as_text(cut)) <= 20_000
    assert (cut["errors_total"], cut["inner"]["many_total"], cut["inner"]["few"]) == (
        500,
        400,
        [1, 2],
    )
    assert len(cut["errors"]) > 50 < len(cut["inner"]["many"])
    assert "few_total" not in cut["inner"]
    assert fitted({"errors": ["x" * 50_000]}, ["errors"], 10_000)["errors"][0].endswith("…")


@pytest.mark.parametrize(
    ("blamed", "undecided", "rounds_left", "expected"),
    [
        (True, True, 1, "repair"),
        (True, False, 0, "failed"),
        (False, True, 0, "undetermined"),
        (False, False, 0, "delivered"),
    ],
)
def test_the_first_row_that_fits_gives_the_partition(blamed, undecided, rounds_left, expected):
    assert partition(blamed=blamed, undecided=undecided, rounds_left=rounds_left) == expected


@pytest.mark.parametrize(
    ("accepted", "blamed", "undecided", "before", "expected"),
    [
        (False, False, False, 2, ("open", 1)),
        (False, False, False, 1, ("failed", 0)),
        (True, True, True, 2, ("open", 1)),
        (True, True, False, 1, ("failed", 0)),
        (True, False, True, 1, ("open", 1)),
        (True, False, False, 1, ("completed", 0)),
    ],
)
def test_a_final_submission_spends_a_round_unless_it_is_only_undecided(
    accepted, blamed, undecided, before, expected
):
    fate = after_final(accepted=accepted, blamed=blamed, undecided=undecided, rounds_left=before)
    assert fate == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", "zh"),
        ("fr", "zh"),
        ("EN-us,zh;q=0.9", "en"),
        ("en;q=0.2, zh-CN", "zh"),
        ("en;q=0", "zh"),
        ("en;q=x", "en"),
    ],
)
def test_the_most_wanted_language_is_taken(header, expected):
    assert language_of({"accept-language": header}, Language.ZH) == expected


def test_a_token_has_its_own_calls_for_each_second():
    now = [0.0]
    rates = Rates(2, lambda: now[0])
    assert [rates.wait("a") for _ in range(3)] + [rates.wait("b")] == [0, 0, 1, 0]
    now[0] = 0.5
    assert [rates.wait("a"), rates.wait("a")] == [0, 1]
    unlimited = Rates(0)
    assert not any(unlimited.wait("a") for _ in range(1000))
