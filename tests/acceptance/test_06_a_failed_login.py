import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hub_outside import connect_platform
from hub_serving import Member, Served
from hub_systems import LOGIN, PASSWORD, platform_with_a_map

pytestmark = pytest.mark.either_database

MAP = "agile:mindmap:4711"


def test_a_failed_login_is_tried_once_and_looks_like_what_does_not_exist(tmp_path, new_database):
    with (
        platform_with_a_map() as platform,
        Served(tmp_path / "data", new_database()) as hub,
        ExitStack() as agents,
    ):
        member = Member(hub, agents)
        connect_platform(hub, platform, "a wrong password")
        platform.overrides[LOGIN] = lambda _: time.sleep(0.5)
        agent = member.agent()

        def review(target):
            return json.dumps(agent.call("start_run", task="case-review.draft", target=target))

        with ThreadPoolExecutor(24) as pool:
            from_another_process = [
                pool.submit(hub.run, "resource", "test", "plm", "--json") for _ in range(4)
            ]
            answers = set(pool.map(review, [MAP] * 20))
        assert {json.loads(each.result().stdout)["status"] for each in from_another_process} == {
            "login_refused"
        }
        assert answers == {review("nowhere:mindmap:4711"), review("src:0123456789abcdef")}
        assert "SOURCE_UNAVAILABLE" in review(MAP)
        assert "1005" in hub.log()[-1]["reason"]

        hub.process.kill()
        hub.stop()
        hub.start(int(hub.url.rpartition(":")[2]))
        assert review(MAP) in answers
        assert [each.path for each in platform.log] == [LOGIN]

        hub.command("resource", "resume", "agile")
        assert {review(MAP), review(MAP)} == answers
        assert [each.path for each in platform.log] == [LOGIN] * 2

        hub.command("secret", "set", "login", stdin=PASSWORD)
        assert json.loads(review(MAP))["item_count"] == 2
        outsider = Member(hub, agents, packs=()).agent().call("resolve_reference", ref=MAP)
        assert outsider == agent.call("resolve_reference", ref="nowhere:mindmap:4711")
        assert review("agile:mindmap:1") in answers
