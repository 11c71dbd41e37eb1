import re

import pytest
from hub_reviews import case, counts, draft, drafting, mind_map, module, partitions, plain_map

pytestmark = pytest.mark.either_database


def test_the_other_items_are_undetermined_until_they_are_read(drafter):
    review = drafting(drafter, plain_map(400), read=False)
    page = drafter.call("get_nodes", run=review.run)
    read = len(page["nodes"])
    assert 0 < read < page["total"] == 400
    drafter.nodes(ref=review.started["target"] + "#node=m8")

    receipt = review.submit(draft())
    assert (receipt["accepted"], receipt["state"], receipt["rounds_left"]) == (True, "open", 3)
    assert receipt["partitions"] == partitions(delivered=read, undetermined=400 - read)
    assert (
        counts(receipt, "findings")["reasons"]
        == counts(receipt, "level")["reasons"]
        == ["not_read"]
    )
    assert receipt["outcome"] is None

    cursor = re.search(r'cursor "(.+?)"', receipt["next"])[1]
    assert len(drafter.nodes(run=review.run, cursor=cursor)) == 400 - read
    assert review.complete(draft())["partitions"] == partitions(delivered=400)


def test_an_item_too_long_for_a_page_is_read_only_with_its_last_part(drafter):
    long_result = " ".join(f'word{n} "字"' for n in range(6000))
    review = drafting(drafter, mind_map(module(1, case(1), case(2, None, long_result))), read=False)
    cursor, nodes = None, []
    while not nodes or cursor:
        assert review.submit(draft(), mode="check")["partitions"]["undetermined"] >= 1
        answer = drafter.raw("get_nodes", run=review.run, cursor=cursor)
        assert len(answer.content[0].text.encode()) <= 10_000
        nodes += answer.structured_content["nodes"]
        cursor = answer.structured_content["next_cursor"]
    assert "".join(text for part in nodes[1:] for text in part.get("expected", ())) == long_result
    assert review.complete(draft())["partitions"] == partitions(delivered=2)


def test_a_skipped_page_is_not_read(drafter):
    review = drafting(drafter, plain_map(9), read=False)
    drafter.call("get_nodes", run=review.run, limit=3)
    drafter.call("get_nodes", run=review.run, cursor="5")
    receipt = review.submit(draft())
    assert receipt["partitions"] == partitions(delivered=7, undetermined=2)
    assert 'cursor "3"' in receipt["next"]
