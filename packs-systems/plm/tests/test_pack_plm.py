import json

import pytest

from circle_hub_contracts import HubError, Reply


def ticket(pack, *rows):
    reply = Reply(url="u", body=json.dumps({"data": rows}).encode())
    (key,) = pack("plm").call("hub_connect", wanted="bug:12", replies={}).reads
    return pack("plm").call("hub_connect", wanted="bug:12", replies={key: reply}).text


def test_a_ticket_becomes_text_that_can_be_quoted(pack):
    row = {"id": "012", "title": "A\nB", "closedDate": "0000-00-00", "steps": "<p>1 &lt; 2</p>"}
    assert ticket(pack, row) == "# 12 A B\n\n\n## steps\n\n1 < 2\n"


def test_another_ticket_is_not_taken_for_the_one_asked_for(pack):
    with pytest.raises(HubError, match="has no bug:12"):
        ticket(pack, {"id": 13, "title": "Another"})


def test_many_tickets_are_asked_for_by_kind_and_read_as_each_alone(pack):
    wanted, row = ("bug:012", "bug:13", "story:12", "bug:x"), {"id": "12", "title": "A"}
    reads = pack("plm").call("hub_connect_many", wanted=wanted, replies={}).reads
    assert [each.body for each in reads.values()] == [{"bug_ids": [12, 13]}, {"story_ids": [12]}]
    bodies = (json.dumps({"data": rows}).encode() for rows in ([row], None))
    replies = {key: Reply(url="u", body=body) for key, body in zip(reads, bodies, strict=True)}
    step = pack("plm").call("hub_connect_many", wanted=wanted, replies=replies)
    assert step.texts == {"bug:012": ticket(pack, row)}


def test_no_route_leads_to_the_one_that_writes(pack):
    paths = [route.path for route in pack("plm").manifest.system.routes]
    assert len(paths) == 4 and not any("{" in path or "edit" in path for path in paths)
