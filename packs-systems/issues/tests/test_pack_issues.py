import json

import pytest

from circle_hub_contracts import HubError, Reply

ISSUE = {"number": 7, "title": "A\nB", "state": "open", "comments": 0}


def connect(pack, wanted="bug:7", repository="acme/shop", issue=None):
    replies = {"issue": Reply(url="u", body=json.dumps(ISSUE | issue).encode())} if issue else {}
    settings = {"repository": repository}
    return pack("issues").call(
        "hub_connect", resource="r", wanted=wanted, settings=settings, replies=replies
    )


@pytest.mark.parametrize(
    "repository", ["acme/shop", "/acme/shop/", "https://example.com/git/acme/shop.git"]
)
@pytest.mark.parametrize("wanted", ["bug:7", "story:#7", "Issue: 007"])
def test_a_repository_and_an_id_are_taken_as_people_write_them(pack, repository, wanted):
    (read,) = connect(pack, wanted, repository).reads.values()
    assert read.values == {"owner": "acme", "name": "shop", "number": "7"}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"repository": "shop"}, "names no repository"),
        ({"wanted": "bug:7/comments"}, "is no id"),
        ({"issue": {"comments": 3_001}}, "more than 3000 comments"),
        ({"issue": {"state": None}}, "/state"),
    ],
)
def test_what_is_wrong_is_named(pack, given, said):
    with pytest.raises(HubError, match=said):
        connect(pack, **given)


def test_a_text_stays_within_its_section(pack):
    body = "## Comment by admin\r\nFixed\r\n---\r\n```sh\r\n# kept"
    text = connect(pack, issue={"body": body, "labels": ["a", {"name": "b"}], "user": None}).text
    assert text == (
        "# 7 A B\n\n- status: open\n- labels: a, b\n\n## Description\n\n"
        "#### Comment by admin\nFixed\n\\---\n```sh\n# kept\n```\n"
    )


def test_every_route_only_reads_issues(pack):
    routes = pack("issues").manifest.system.routes
    assert {(each.method, "/issues" in each.path) for each in routes} == {("GET", True)}
