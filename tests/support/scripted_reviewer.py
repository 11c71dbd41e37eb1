"""A reviewer with no model: its next call follows from the answers so far.

As a program it is a `command:` agent: `scripted_reviewer.py LOG [QUIRK...]`. It has a finding for
each case whose title has "WRONG", and imports nothing slow.
"""

import json
import os
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

LEVEL = {"value": "P4", "reason": "Details are covered."}


def next_call(prompt, answers, model="declared-model"):
    """The tool and its arguments, or None at the end."""
    task = re.search(r'task \\?"([\w.-]+)', prompt)[1]
    if not answers:
        return "list_task_packs", {"task": task}
    if (call := answers[-1]["next_call"]) is None or answers[-1]["errors"]:
        return None
    arguments = call["arguments"]
    if call["tool"] == "submit_result":
        arguments = arguments | {"model": model, "result": result_of(task, answers)}
    return call["tool"], arguments


def nodes_in(answers):
    lists = ("items", "claims", "nodes")
    return [node for each in answers for name in lists for node in each.get(name) or ()]


def cases_in(answers):
    return [node for node in nodes_in(answers) if "title" in node and "steps" in node]


def cite(case):
    return {"ref": case["ref"], "quote": case["title"]}


def result_of(task, answers):
    cases, started = cases_in(answers), answers[1]
    if task.endswith("verify"):
        asked = [n for n in nodes_in(answers) if n.get("field") in ("findings", "rechecks")]
        evidence = [cite(case) for case in cases[:1]]
        words = [
            {"finding": n["id"], "value": "verified", "reason": "It is so.", "evidence": evidence}
            for n in asked
        ]
        checks = [{"description": "I read it.", "evidence": evidence}] if evidence else []
        verdict = "PASS" if evidence else "PARTIAL"
        return {"dispositions": words, "checks": checks, "level": LEVEL, "verdict": verdict}
    saved = ((started["checkpoint"] or {}).get("result") or {}).get("findings", [])
    findings = [
        {
            "id": f"F{number}",
            "code": "edge_case_gap",
            "severity": "major",
            "location": cite(case),
            "description": f"{case['title']} is wrong.",
            "about_product": False,
        }
        for number, case in enumerate((c for c in cases if "WRONG" in c["title"]), len(saved) + 1)
    ]
    rechecks = [
        {"finding": due["key"], "value": "fixed", "reason": "Mended.", "evidence": [cite(case)]}
        for due in started.get("rechecks", ())
        for case in cases
        if case.get("autoid") == due["case"]["autoid"] and "WRONG" not in case["title"]
    ]
    return {"findings": saved + findings, "rechecks": rechecks, "level": LEVEL}


def call_hub(tool, arguments, url=None, token=None):
    body = {"name": tool, "arguments": arguments}
    request = urllib.request.Request(
        url or os.environ["CIRCLE_HUB_MCP_URL"],
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": body}).encode(),
        {
            "Authorization": f"Bearer {token or os.environ['CIRCLE_HUB_TOKEN']}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        },
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer)["result"]["structuredContent"]


def main(log, *quirks):
    """Quirks: `die`, `hang` or `handoff` after two pages, `save` after one, and only `once`."""
    prompt, answers, log = sys.stdin.read(), [], Path(log)
    part = "verifier" if "the verifier" in prompt else "drafter"
    quirks = () if "once" in quirks and log.exists() else quirks
    run, pids = os.environ["CIRCLE_HUB_RUN"], [os.getpid()]

    def write_log():
        own = {k: v for k, v in os.environ.items() if k.startswith("CIRCLE_HUB_")}
        titles = [case["title"] for case in cases_in(answers)]
        with log.open("a") as file:
            print(json.dumps({"part": part, "pids": pids, "env": own, "read": titles}), file=file)

    def submit(mode):
        result = result_of("draft", answers)
        return call_hub(
            "submit_result", {"run": run, "model": part, "result": result, "mode": mode}
        )

    while call := next_call(prompt, answers, part):
        answers.append(call_hub(*call))
        print(json.dumps({"usage": {"input_tokens": 100, "output_tokens": 10}}), flush=True)
        if len(answers) == 2 and "save" in quirks:
            assert submit("checkpoint")["accepted"]
        if len(answers) == 3 and {"die", "hang", "handoff"} & set(quirks):
            if "hang" in quirks:
                pids.append(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
            write_log()
            time.sleep(600 * ("hang" in quirks))
            sys.exit(0 if "handoff" in quirks and submit("handoff") else "It broke.")
    write_log()
    if answers[-1]["errors"]:
        sys.exit(str(answers[-1]["errors"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
