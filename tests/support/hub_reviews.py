"""Invented maps, and the moves of a review, short enough to read in a test."""

import json
from dataclasses import dataclass
from typing import Any

MANUAL = """# Manual

## session timeout

The timeout takes a value from 1 to 3600 seconds.

## 连接

设备在连接超时后重试三次。
"""
LEVEL = {"value": "P4", "reason": "No case tries an upgrade."}


def node(text, *children, **data):
    children = [node(each) if isinstance(each, str) else each for each in children]
    return {"data": {"text": text, **data}, "children": children}


def case(number, title=None, *results, **data):
    title = f"Set option {number}" if title is None else title
    results = results or (f"Option {number} is shown",)
    return node(title, *results, **({"id": f"c{number}", "resource": ["Functional"]} | data))


def mind_map(*modules, title="Session timeouts"):
    return json.dumps({"root": node(title, *modules, id="root")}, ensure_ascii=False)


def module(number, *cases):
    return node(f"Module {number}", *cases, id=f"m{number}")


def plain_map(count=4, per_module=50):
    numbers = range(1, count + 1)
    groups = [numbers[at : at + per_module] for at in range(0, count, per_module)]
    return mind_map(*(module(at, *map(case, group)) for at, group in enumerate(groups, 1)))


def cite(ref, quote):
    return {"ref": ref, "quote": quote}


def finding(location, *evidence, name="F1", **more):
    return {
        "id": name,
        "code": "self_contradiction" if evidence else "literal_issue",
        "severity": "major",
        "location": location,
        "description": "This case is wrong.",
        "about_product": bool(evidence),
        "evidence": list(evidence),
    } | more


def draft(*findings, **level):
    return {"findings": list(findings), "level": LEVEL | level}


def codes(receipt, field="errors"):
    return [each["code"] for each in receipt[field]]


def counts(receipt, requirement):
    return next(each for each in receipt["requirements"] if each["id"] == requirement)


def partitions(**counted):
    return {"delivered": 0, "repair": 0, "failed": 0, "undetermined": 0} | counted


@dataclass
class Review:
    """One agent's run."""

    agent: Any
    started: dict
    items: list

    @property
    def run(self):
        return self.started["run"]

    @property
    def manual(self):
        return next(each["ref"] for each in self.started["sources"] if each["group"] == "manual")

    def at(self, index):
        return cite(self.items[index]["ref"], self.items[index]["title"])

    def view(self, view):
        return self.agent.nodes(run=self.run, view=view)

    def submit(self, result, **more):
        return self.agent.submit(self.run, result, **more)

    def complete(self, result):
        receipt = self.submit(result)
        assert receipt["state"] == "completed", receipt
        return receipt

    def verification(self, verdict="PASS", level="P4", value="verified", **more):
        findings = [each for each in self.view("claims") if each["field"] == "findings"]
        evidence = [self.at(0)]
        return {
            "dispositions": [
                {"finding": each["id"], "value": value, "reason": "I looked.", "evidence": evidence}
                for each in findings
            ],
            "checks": [{"description": "Looked for what was missed.", "evidence": evidence}],
            "level": LEVEL | {"value": level},
            "verdict": verdict,
        } | more


def begin(agent, task, read=True, **arguments):
    started = agent.call("start_run", task=task, **arguments)
    assert started["errors"] == []
    return Review(agent, started, agent.nodes(run=started["run"]) if read else [])


def drafting(agent, content=None, name="cases.km", read=True, **arguments):
    if "sources" not in arguments:
        arguments["sources"] = [{"ref": agent.upload("manual.md", MANUAL), "group": "manual"}]
    target = agent.upload(name, content or plain_map())
    return begin(agent, "case-review.draft", read, target=target, **arguments)


def drafted(agent, content=None, **arguments):
    """The receipt of a completed draft with one finding."""
    review = drafting(agent, content, **arguments)
    return review.complete(draft(finding(review.at(0))))


def verifying(agent, receipt, read=True, **arguments):
    return begin(agent, "case-review.verify", read, target=receipt["result"], **arguments)
