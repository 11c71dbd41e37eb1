import json
import re

import pytest
from hub_outside import Stored
from hub_reviews import case, cite, draft, drafting, finding, mind_map, module

pytestmark = pytest.mark.either_database

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
CANARY = "canary-case-text"


def test_each_call_is_one_line_and_one_record_with_no_case_text(served, member):
    agent = member.agent("logged", traceparent=f"00-{TRACE}-00f067aa0ba902b7-01")
    review = drafting(agent, mind_map(module(1, case(1, CANARY)), title=CANARY), f"{CANARY}.km")
    agent.call("get_nodes", run=review.run, query=CANARY)
    agent.call("get_nodes", **{CANARY: CANARY})
    agent.call(CANARY)
    review.submit(draft(finding(cite(review.items[0]["ref"], f"{CANARY} wrong"))))

    lines = [line for line in served.log() if line["user"] == member.name]
    assert [(line["tool"], line["codes"]) for line in lines] == [
        ("upload_file", []),
        ("upload_file", []),
        ("start_run", []),
        ("get_nodes", []),
        ("get_nodes", []),
        ("get_nodes", ["INVALID_ARGUMENT"]),
        ("unknown", ["INVALID_ARGUMENT"]),
        ("submit_result", ["QUOTE_MISMATCH"]),
    ]
    for line in lines:
        assert (line["trace_id"], line["session"]) == (TRACE, "logged")
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", line["time"])
        assert re.fullmatch("[0-9a-f]{64}", line["arguments_digest"])
        assert line["arguments_bytes"] > 0 < line["duration_ms"]
    logged = (each["body"] for each in Stored(served).records("call_log"))
    records = [body for body in logged if body["user"] == member.name]
    assert len(records) == len(lines)
    assert CANARY not in json.dumps([lines, records])
    assert member.token not in json.dumps([lines, records])


def test_a_call_with_no_trace_gets_one_of_its_own(served, member, drafter):
    drafter.call("list_task_packs")
    drafter.call("list_task_packs")
    traces = {line["trace_id"] for line in served.log() if line["user"] == member.name}
    assert [len(trace) for trace in traces] == [32, 32]
