"""Agents that write while their Hub is killed, and what they were told was kept."""

import itertools
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
from hub_reviews import draft, plain_map

_maps = itertools.count()


def answer_to(http, tool, arguments):
    """One stateless POST: a session of the SDK's client would end with the first kill."""
    request = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    return http.post("/mcp", json=request).json()["result"]["structuredContent"]


def call(http, tool, **arguments):
    answer = answer_to(http, tool, arguments)
    assert not answer["errors"], answer["errors"]
    return answer


def client(url, token):
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/json, text/event-stream",
        "Circle-Session-Id": "s",
    }
    return httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False)


def review_until_cut_off(url, token, acknowledged, stop=lambda: False):
    with client(url, token) as http, suppress(httpx2.TransportError):
        while not stop():
            content = plain_map().replace("timeouts", f"timeouts {next(_maps)}")
            ref = call(http, "upload_file", name="a.km", text=content)["ref"]
            acknowledged.append(("get_nodes", {"ref": ref}, {"total": 1}))
            run = call(http, "start_run", task="case-review.draft", target=ref)["run"]
            acknowledged.append(("get_nodes", {"run": run, "view": "sources"}, {"total": 1}))
            call(http, "get_nodes", run=run)
            submission = {"run": run, "result": draft(), "model": "m"}
            result = call(http, "submit_result", **submission)["result"]
            acknowledged.append(("submit_result", submission, {"result": result, "replayed": True}))


def kill_during_writes(hub, token, times, seed=0):
    """Gives what was acknowledged: calls, each with what its answer must now have."""
    acknowledged, chance = [], random.Random(seed)
    for _ in range(times):
        hub.start()
        before = len(acknowledged)
        with ThreadPoolExecutor(3) as pool:
            agents = [
                pool.submit(review_until_cut_off, hub.url, token, acknowledged) for _ in range(3)
            ]
            while len(acknowledged) < before + 9 and not any(each.done() for each in agents):
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.1))
            hub.process.kill()
        hub.stop()
        for each in agents:
            each.result()
    return acknowledged


def lost(hub, token, acknowledged):
    """Those of the acknowledged calls that the Hub no longer bears out, and `verify`'s errors."""
    with client(hub.url, token) as http:
        answers = [(answer_to(http, tool, given), wanted) for tool, given, wanted in acknowledged]
    missing = [answer for answer, wanted in answers if answer | wanted != answer]
    return missing + json.loads(hub.run("verify", "--json").stdout)["errors"]
