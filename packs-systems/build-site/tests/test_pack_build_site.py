import pytest

from circle_hub_contracts import HubError, Reply

SITE = "http://192.0.2.1/builds"


def index(pack, body):
    replies = {"page": Reply(url=f"{SITE}/new/", body=body)}
    settings = {"url": SITE, "index": "new/"}
    return pack("build-site").call(
        "hub_connect", resource="b", wanted="index", settings=settings, replies=replies
    )


def test_links_are_resolved_against_their_page(pack):
    page = b"<A HREF=a.html#top>a</A><a href='../b.html'>b</a><a href=/c.html>c</a>"
    assert [each.id for each in index(pack, page).listed] == [
        "new/a.html",
        "b.html",
        "http://192.0.2.1/c.html",
    ]


@pytest.mark.parametrize("body", [b"", b"It works!"])
def test_an_index_without_links_is_an_unexpected_reply(pack, body):
    with pytest.raises(HubError, match="unexpected shape"):
        index(pack, body)
