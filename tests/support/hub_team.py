"""Several `serve` processes as on different machines, and agents that call any of them."""

import http.client
import itertools
import json
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

from hub_reviews import drafted, plain_map, verifying
from hub_serving import Served
from sqlalchemy import func, select

from circle_hub.records import tables
from circle_hub_demo import Agent

_numbers = itertools.count(1)
_PATIENCE_SECONDS = 120


@contextmanager
def machines(folder, count, database_url, **settings):
    """Each has a data directory of its own, with nothing of the first's but its keys."""
    with ExitStack() as stack:
        hubs = []
        for number in range(count):
            data = folder / f"machine{number}"
            if hubs:
                shutil.copytree(hubs[0].data / "keys", data / "keys")
            hubs.append(Served(data, database_url, rate=0, **settings))
            stack.push(hubs[-1])
        with ThreadPoolExecutor(count) as threads:
            list(threads.map(Served.start, hubs))
        yield hubs


class Roaming(Agent):
    """Sends each call to any process. By plain POSTs: the SDK's client costs as much as a Hub.

    `setbacks` gets each call that was cut off or failed for the storage; that is then repeated.
    """

    def __init__(self, urls, token, session, model, setbacks):
        self.model, self.answered, self._setbacks = model, 0, setbacks
        self._connections = [
            http.client.HTTPConnection(urlsplit(url).netloc, timeout=_PATIENCE_SECONDS)
            for url in urls
        ]
        self._chance = random.Random(session)
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "Circle-Session-Id": session,
        }

    def call(self, tool, /, **arguments):
        if tool == "start_run":
            arguments = {"client_key": f"key-{next(_numbers)}"} | arguments
        params = {"name": tool, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < give_up:
            connection = self._chance.choice(self._connections)
            try:
                connection.request("POST", "/mcp", body.encode(), self._headers)
                reply = json.load(connection.getresponse())
            except (OSError, http.client.HTTPException):
                connection.close()
                self._setbacks.append("cut off")
            else:
                answer = reply["result"]["structuredContent"] if "result" in reply else reply
                if not answer["errors"]:
                    self.answered += 1
                    return answer
                assert answer["errors"][0]["code"] == "STORAGE_FAILED", (tool, answer["errors"])
                self._setbacks.append(answer["errors"][0]["message"])
            time.sleep(0.1)
        raise TimeoutError(self._setbacks[-1])

    def close(self):
        for connection in self._connections:
            connection.close()


class Team:
    """Users whose agents each draft a review of a file of its own, and have it verified."""

    def __init__(self, hubs, agents, cases=20):
        self.hubs, self._cases = hubs, cases
        self.setbacks, self.receipts, self._agents = [], [], []
        self._tokens = [self._token(hubs[0]) for _ in range(agents)]

    def _token(self, hub):
        name = f"agent{next(_numbers)}"
        hub.people.add_user(hub.operator, name, False)
        hub.people.assign(hub.operator, name, ["case-review"])
        return hub.people.create_token(hub.operator, name)["token"]

    @property
    def answered(self):
        return sum(agent.answered for agent in self._agents)

    @contextmanager
    def reviewing(self, reviews=1):
        """All at once; the block ends when every agent has done that many."""
        with ThreadPoolExecutor(len(self._tokens)) as threads:
            self._working = [threads.submit(self._review, t, reviews) for t in self._tokens]
            yield
        for each in self._working:
            each.result()

    def wait_for(self, condition):
        """While the agents are still at work."""
        while not condition():
            if all(each.done() for each in self._working):
                raise AssertionError([each.result() for each in self._working])
            time.sleep(0.005)

    def _review(self, token, reviews):
        urls, number = [hub.url for hub in self.hubs], next(_numbers)
        with (
            closing(Roaming(urls, token, f"drafting-{number}", "a", self.setbacks)) as drafter,
            closing(Roaming(urls, token, f"verifying-{number}", "b", self.setbacks)) as verifier,
        ):
            self._agents += [drafter, verifier]
            for _ in range(reviews):
                content = plain_map(self._cases).replace("timeouts", f"timeouts {next(_numbers)}")
                first = drafted(drafter, content)
                second = verifying(verifier, first)
                self.receipts += [first, second.complete(second.verification())]

    def faults(self):
        """What the database does not bear out of all that the agents were told."""
        hub, runs, records = self.hubs[-1], tables.runs, tables.records
        with hub.store.read() as connection:
            owners = select(tables.users.c.id).where(tables.users.c.name.like("agent%"))
            found = select(runs.c.id, runs.c.state).where(runs.c.owner.in_(owners))
            states = {row.id: row.state for row in connection.execute(found)}
            logged = connection.scalar(select(func.count()).where(records.c.kind == "call_log"))
        told = {receipt["run"]: "completed" for receipt in self.receipts}
        return [
            *sorted(states.items() ^ told.items()),
            *([f"{logged} of {self.answered} calls are logged"] if logged < self.answered else []),
            *hub.integrity.verify_records(hub.operator)["errors"],
        ]
