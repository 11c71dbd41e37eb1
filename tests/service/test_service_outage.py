"""The database goes away at each point of a call in turn."""

import sqlite3
from contextlib import closing

from hub_reviews import drafted, verifying
from sqlalchemy import event

from circle_hub.hub import Hub
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_demo import Agent


class Unlucky(Agent):
    """Each call is repeated, and gets one statement further before the database fails."""

    def __init__(self, hub, model):
        self.hub, self.model, self.failures = hub, model, 0
        self._channel = Channel(hub.local_caller())

    def call(self, tool, /, **arguments):
        arguments |= {"session": self.model}
        arguments |= {"client_key": self.model} if tool == "start_run" else {}
        with self.hub.store.read() as connection:
            database = connection.engine
        for allowed in range(200):
            self._left = allowed
            event.listen(database, "do_execute", self._count_down)
            answer = self.hub.tools.call(tool, arguments, self._channel).body
            event.remove(database, "do_execute", self._count_down)
            if not answer["errors"]:
                return answer
            assert [each["code"] for each in answer["errors"]] == ["STORAGE_FAILED"], tool
            self.failures += 1
        raise AssertionError(f"{tool} never got through")

    def _count_down(self, *_):
        self._left -= 1
        if self._left < 0:
            raise sqlite3.OperationalError("disk I/O error")


def test_each_failure_is_a_clear_error_and_the_call_can_be_repeated(tmp_path):
    with closing(Hub(Settings(data=tmp_path / "data"))) as hub:
        drafter, verifier = Unlucky(hub, "a"), Unlucky(hub, "b")
        review = verifying(verifier, drafted(drafter))
        assert review.complete(review.verification())["outcome"]["verdict"] == "PASS"
        assert min(drafter.failures, verifier.failures) > 20
        assert hub.integrity.verify_records(hub.local_caller())["ok"]
