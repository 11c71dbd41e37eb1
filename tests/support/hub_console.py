"""Reviews for the console's tests to look at, and a client with no browser."""

import re
from dataclasses import dataclass

import httpx2
from hub_reviews import case, cite, draft, drafting, finding, mind_map, module, node, verifying

HOSTILE = (
    "<script>alert(1)</script>",
    "</textarea></title><img src=x onerror=alert(2)>",
    "{{7*7}} {% raw %}",
    "=1+1",
    '"><!-- ]]> [a](http://192.0.2.1/) _x0041_',
)
QUOTE = "from 1 to 3600 seconds"
MANUAL = f"# Manual\n\né 日本語 🙂 The timeout takes a value {QUOTE}.\n\n" + "\n".join(HOSTILE)


@dataclass
class Reviewed:
    draft: str
    verification: str
    manual: str
    url: str


def review_map():
    return mind_map(
        module(1, case(1, note="The device is idle.", priority=1), case(2, resource=["Negative"])),
        module(2, case(3), case(3, id="twin")),
    )


def reviewed(member, content=None, name="cases.km", at=1):
    """A finding on the second case, verified; by default the fourth case repeats the third."""
    drafter, verifier = member.agent(), member.agent("verifying", "model-b")
    sources = [{"ref": drafter.upload("manual.md", MANUAL), "group": "manual"}]
    first = drafting(drafter, content or review_map(), name, sources=sources)
    claim = {"text": "slb timeout 0", "claim": "invalid"}
    found = finding(first.at(at), cite(first.manual, QUOTE), commands=[claim])
    receipt = first.complete(draft(found))
    second = verifying(verifier, receipt)
    url = second.complete(second.verification())["url"]
    return Reviewed(first.run, second.run, first.manual, url)


def hostile_review(member, content=None, name="<img src=x onerror=alert(3)>.km"):
    """Each hostile text is a title, a result, a tag, a note, a description and a quotation."""
    cases = [case(n, text, text, resource=[text], note=text) for n, text in enumerate(HOSTILE)]
    content = content or mind_map(node(HOSTILE[0], *cases), title=HOSTILE[1])
    agent = member.agent(HOSTILE[0], HOSTILE[1])
    sources = [{"ref": agent.upload("{{7*7}}.md", MANUAL), "group": "manual"}]
    review = drafting(agent, content, name, sources=sources)
    findings = [
        finding(review.at(n), cite(review.manual, text), name=f"F{n}", description=text)
        for n, text in enumerate(HOSTILE)
    ]
    review.complete(draft(*findings, reason=HOSTILE[0]))
    return review


class Client(httpx2.Client):
    """A browser's requests with no browser."""

    def __init__(self, hub, token=None):
        super().__init__(base_url=hub.url, trust_env=False, timeout=60)
        self._token = token

    def __enter__(self):
        super().__enter__()
        if self._token:
            assert self.post("/sign-in", data={"token": self._token}).status_code == 303
        return self

    @property
    def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', self.get("/").text)[1]

    def send_form(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf, **fields})
