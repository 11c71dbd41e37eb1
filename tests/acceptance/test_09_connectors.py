"""What a pack that misbehaves can and can't do is in tests/systems."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hub_outside import Stored, connect_platform
from hub_serving import Served
from hub_systems import DOCUMENT, LOGIN, PASSWORD, platform_with_a_map

MAP = "agile:mindmap:4711"


@pytest.fixture
def connected(tmp_path, new_database, member_of):
    with platform_with_a_map() as platform, Served(tmp_path / "data", new_database()) as hub:
        connect_platform(hub, platform, PASSWORD)
        agent = member_of(hub).agent()
        yield hub, platform, lambda ref: agent.call("resolve_reference", ref=ref)


def test_an_original_is_stored_by_digest_and_an_expired_token_logs_in_once(connected):
    hub, platform, read = connected
    original = platform.documents[4711].encode()
    digest = hashlib.sha256(original).hexdigest()
    started = datetime.now(UTC)
    assert read(MAP)["matches"][0]["ref"].startswith(f"src:{digest[:16]}")
    stored = Stored(hub)
    assert stored.object(digest) == original
    body = stored.records("request", digest)[-1]["body"]
    assert body["id"] == MAP and started < datetime.fromisoformat(body["read_at"]) < datetime.now(
        UTC
    )
    (reply,) = body["replies"]
    assert reply["url"] == platform.url + DOCUMENT
    assert json.loads(stored.object(reply["digest"]))["data"].encode() == original

    platform.tokens.clear()
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(read, [MAP, "plm:bug:900123"] * 10))
    assert {each["status"] for each in answers} == {"resolved"}
    assert len(platform.requests(LOGIN)) == 2


def test_a_login_that_fails_after_expiry_stops_the_resource(connected):
    hub, platform, read = connected
    assert read(MAP)["status"] == "resolved"
    platform.tokens.clear()
    platform.password = "changed"
    assert all(read(ref)["errors"] for ref in (MAP, MAP, "plm:bug:900123"))
    assert [each.path for each in platform.log] == [LOGIN, DOCUMENT, DOCUMENT, LOGIN]
    assert [bool(each["stopped"]) for each in hub.command("resource", "list")["resources"]] == [
        True
    ] * 2
