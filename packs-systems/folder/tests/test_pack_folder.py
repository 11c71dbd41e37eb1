import json

from circle_hub_contracts import Reply


def test_a_listing_names_each_member_by_its_external_id(pack):
    reply = Reply(url="u", body=json.dumps([{"id": "a_*.km", "title": "a_*.km"}]).encode())
    step = pack("folder").call(
        "hub_connect", resource="git", wanted="cases/", replies={"folder": reply}
    )
    assert [each.id for each in step.listed] == ["cases/a_*.km"]
    assert "`git:cases/a_*.km`" in step.text
