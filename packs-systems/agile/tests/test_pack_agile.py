import json

import pytest

from circle_hub_contracts import HubError, Reply

ROOT, LEAF = {"id": 7, "label": "Root"}, {"id": "9", "label": 900456, "cases": 3, "children": None}


def step(pack, wanted, **replies):
    given = {
        k.replace("_", " "): Reply(url="u", body=json.dumps(v).encode()) for k, v in replies.items()
    }
    return pack("agile").call(
        "hub_connect", resource="a", wanted=wanted, settings={"roots": ""}, replies=given
    )


@pytest.mark.parametrize(
    "page", [{"data": [ROOT], "total": 1}, {"data": {"rows": [ROOT], "total": "1"}}]
)
@pytest.mark.parametrize("subtree", [[LEAF], [ROOT | {"children": [LEAF]}]])
def test_each_likely_shape_of_the_replies_gives_the_same_documents(pack, page, subtree):
    (leaf,) = step(pack, "documents", page_1=page, tree_7={"data": subtree}).listed
    assert (leaf.id, leaf.title, leaf.text) == ("mindmap:9", "900456", "Root /")


def test_a_reply_without_a_map_and_an_id_of_no_known_form_are_refused(pack):
    for wanted, replies, code in (
        ("mindmap:1", {"map": {"data": "<html>"}}, "PARSE_FAILED"),
        ("mindmap:1", {"map": {"data": None}}, "INVALID_ARGUMENT"),
        ("case:1", {}, "INVALID_ARGUMENT"),
    ):
        with pytest.raises(HubError, match=code):
            step(pack, wanted, **replies)
