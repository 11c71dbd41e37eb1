import pytest

from circle_hub_contracts import HubError, Reply

FOLDER = b"""<multistatus xmlns="DAV:">
<response><href>http://192.0.2.1/inner/spec/%E8%B6%85%20a.md</href><getetag>7</getetag></response>
<response><href>http://192.0.2.1/inner/spec/</href><collection/></response>
<response><href>http://192.0.2.1/inner/spec/old</href><collection/></response></multistatus>"""


def listed(pack, body):
    replies = {"folder": Reply(url="http://192.0.2.2/dav/spec/", body=body)}
    return (
        pack("manual-store")
        .call("hub_connect", resource="m", wanted="/spec/", replies=replies)
        .listed
    )


def test_a_folder_is_listed_even_where_a_proxy_changes_its_address(pack):
    assert [(e.id, e.version) for e in listed(pack, FOLDER)] == [
        ("spec/old/", ""),
        ("spec/超 a.md", "7"),
    ]


@pytest.mark.parametrize("body", [b"<html/>", b"<multistatus"])
def test_another_reply_is_unexpected(pack, body):
    with pytest.raises(HubError, match="unexpected shape"):
        listed(pack, body)
