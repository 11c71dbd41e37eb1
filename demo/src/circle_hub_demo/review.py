"""What the scripted agents say about the sample map. The Hub's answers are real."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from circle_hub_contracts import Language

from .agent import Agent, connect
from .scratch import HubFailedError
from .wording import MESSAGES

DRAFT, VERIFY = "case-review.draft", "case-review.verify"
_RANGE = "取值范围为 1 到 3600 秒"
_MISQUOTED_RANGE = "取值范围为 1 到 6000 秒"


@dataclass(frozen=True)
class Script:
    say: Callable[..., None]
    """Prints a message for the viewer, given its key and values."""
    text: Callable[[str], str]
    """An agent's own words, by their key."""

    def draft(self, agent: Agent) -> None:
        run = agent.call("start_run", task=DRAFT)
        _expect(not run["errors"], run)
        agent.nodes(run=run["run"])
        faults = [f for f in agent.nodes(run=run["run"], view="facts") if f["state"] == "violated"]
        self.say("read", title=run["title"], cases=run["item_count"], faults=len(faults))
        result = self._draft(_Citer(agent, run["run"]))
        finding = result["findings"][0]

        finding["evidence"][0]["quote"] = _MISQUOTED_RANGE
        receipt = agent.submit(run["run"], result)
        _expect(not receipt["accepted"], receipt)
        self.say("misquoted", quote=_MISQUOTED_RANGE, **receipt["errors"][0])
        finding["evidence"][0]["quote"] = _RANGE

        if run["locked"]["root"]:
            false_claim = {"text": "slb keepalive", "claim": "absent"}
            result["findings"][1]["commands"] = [false_claim]
            receipt = agent.submit(run["run"], result)
            _expect(receipt["partitions"]["repair"] == 1, receipt)
            self.say("refuted", **receipt["violations"][0], **receipt["partitions"])
            false_claim["claim"] = "exists"
        receipt = agent.submit(run["run"], result)
        _expect(receipt["state"] == "completed", receipt)
        self.say("drafted", count=len(result["findings"]), **receipt["outcome"])

        (refusal,) = agent.call("start_run", task=VERIFY, target=receipt["result"])["errors"]
        self.say("not_independent", **refusal)

    def verify(self, verifier: Agent) -> None:
        run = verifier.call("start_run", task=VERIFY)["run"]
        verifier.nodes(run=run)
        receipt = verifier.submit(run, self._verification(_Citer(verifier, run)))
        _expect(receipt["state"] == "completed", receipt)
        self.say("verified", **receipt["outcome"])

    def _draft(self, cite: "_Citer") -> Any:
        findings = [
            self._finding("F1", "self_contradiction", cite("超时 0 被接受"), cite(_RANGE))
            | {"commands": [{"text": "slb timeout 0", "claim": "invalid"}]},
            self._finding(
                "F2",
                "differentiation_gap",
                cite("空闲超过超时时间"),
                cite("探测得到应答的连接不会超时"),
            ),
            self._finding("F3", "coverage_gap", cite("连接老化"), cite("修改超时不再影响已有连接")),
        ]
        level = {"value": "P6", "reason": self.text("level"), "rests_on": ["case-review.summary"]}
        return {"findings": findings, "level": level}

    def _verification(self, cite: "_Citer") -> Any:
        grounds = {"F1": _RANGE, "F2": "保活探测会重置空闲计时", "F3": "已有连接沿用建立时的值"}
        missed = self._finding("N1", "block_structure_mismatch", cite("保存与升级"))
        return {
            "dispositions": [
                {
                    "finding": name,
                    "value": "verified",
                    "reason": self.text("agreed"),
                    "evidence": [cite(quote)],
                }
                for name, quote in grounds.items()
            ],
            "new_findings": [missed | {"severity": "minor"}],
            "checks": [{"description": self.text("probe"), "evidence": [cite("提示取值超出范围")]}],
            "suggestions": [
                {name: self.text(f"suggested_{name}") for name in ("case", "why", "expected")}
            ],
            "level": {"value": "P6", "reason": self.text("level")},
            "verdict": "PARTIAL",
        }

    def _finding(self, name: str, code: str, location: object, *evidence: object) -> dict[str, Any]:
        return {
            "id": name,
            "code": code,
            "severity": "critical" if code == "coverage_gap" else "major",
            "location": location,
            "description": self.text(name),
            "about_product": bool(evidence),
            "evidence": list(evidence),
        }


@dataclass(frozen=True)
class _Citer:
    """Asks the Hub where a text is, as an agent would."""

    agent: Agent
    run: str

    def __call__(self, quote: str) -> dict[str, str]:
        found = self.agent.call("resolve_reference", run=self.run, quote=quote)
        _expect(bool(found["matches"]), found)
        return {"ref": found["matches"][0]["ref"], "quote": quote}


def _expect(holds: bool, answer: Any) -> None:
    """Stop if the Hub's answer is unexpected, so that the demo reports only real events."""
    if not holds:
        raise HubFailedError(str(answer["errors"] or answer))


def main(language: str, story: str, part: str) -> None:
    """The runner starts this as a `command:` agent. The demo prints what it writes to `story`."""

    def say(key: str, /, **values: object) -> None:
        with Path(story).open("a") as file:
            print(json.dumps([key, values]), file=file)

    script = Script(say, lambda key: MESSAGES.say(Language(language), f"agent_{key}"))
    url, token = os.environ["CIRCLE_HUB_MCP_URL"], os.environ["CIRCLE_HUB_TOKEN"]
    headers = {"Accept-Language": language}
    with connect(url.removesuffix("/mcp"), token, f"scripted-{part}", headers) as agent:
        script.draft(agent) if part == "drafter" else script.verify(agent)


if __name__ == "__main__":
    main(*sys.argv[1:])
