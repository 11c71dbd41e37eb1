"""A real Gitea as the judge of requests that are made from its own document.

`python gitea_oracle.py COUNT` prints the comparison. No value that is sent names a host, and the
operations with which Gitea could call one are never sent.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlencode

from hub_gitea import ADMIN, Gitea
from hub_knowledge import add_files, opened_knowledge
from jsonschema import Draft4Validator

from circle_hub.records import Provenance
from circle_hub.settings import Settings

REFUSALS = ("path", "method", "body")
_CALLS_OUT = re.compile(r"migrate|mirror|cron|activitypub|/tests|sync-fork|merge-upstream")
_CHANGES_THE_FIXTURE = re.compile(r"\{(repo|org|username)\}(/rename|/transfer)?$")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_NAMES = {"owner": ADMIN, "repo": "demo", "org": "crew", "username": "guest", "branch": "main"}
_OF_ANOTHER_TYPE = {"string": 7, "integer": "seven", "boolean": "yes", "array": 7, "object": 7}
_BAD_SHAPE = re.compile(r"json|unmarshal|\]: Required|Content-Type", re.IGNORECASE)


@dataclass(frozen=True)
class Sample:
    operation: str
    method: str
    path: str
    query: str = ""
    body: object = None
    change: str = "none"
    """How it was spoilt. With `none` it fits the document."""

    @property
    def url(self):
        return f"{self.path}?{self.query}" if self.query else self.path

    def line(self, style):
        body = "" if self.body is None else json.dumps(self.body)
        return (
            f"{self.method} {self.url} {body}",
            f"{self.method} /api/v1{self.url} {body and 'with body'} {body}",
            f"curl -s -X {self.method} 'http://localhost:3000/api/v1{self.url}'"
            + (body and f" -H 'Content-Type: application/json' -d '{body}'"),
        )[style % 3].strip()


class Samples:
    """Made from the document alone, by no code of the Hub."""

    def __init__(self, document, seed):
        self._document, self._chance = document, random.Random(seed)
        self._operations = [
            (method.upper(), path, operation)
            for path, item in document["paths"].items()
            for method, operation in item.items()
            if all(each["in"] != "formData" for each in operation.get("parameters", ()))
        ]

    def take(self, count):
        """Each operation in turn, once as it fits and once spoilt."""
        self._chance.shuffle(self._operations)
        for number in range(count // 2):
            method, path, operation = self._operations[number % len(self._operations)]
            fitting, schema = self._fitting(method, path, operation)
            yield fitting
            yield self._spoilt(fitting, path, schema)

    def _fitting(self, method, template, operation):
        path, query, body, schema = template, {}, None, None
        is_risky = method != "GET" and _CHANGES_THE_FIXTURE.search(template)
        for each in operation.get("parameters", ()):
            name = each["name"]
            if each["in"] == "path":
                value = "spare" if is_risky and name != "owner" else _NAMES.get(name)
                if each["type"] == "integer":
                    value = 99 if method == "DELETE" else 1
                path = path.replace(f"{{{name}}}", str(value or self._value(each)))
            elif each["in"] == "query" and (each.get("required") or self._chance.random() < 0.3):
                value = self._value(each)
                texts = value if isinstance(value, list) else [value]
                query[name] = [v if isinstance(v, str) else json.dumps(v) for v in texts]
            elif each["in"] == "body":
                schema = self._resolved(each["schema"])
                body = self._value(schema)
                definitions = {"definitions": self._document["definitions"]}
                Draft4Validator(each["schema"] | definitions).validate(body)
        return Sample(f"{method} {template}", method, path, urlencode(query, True), body), schema

    def _resolved(self, schema):
        name = schema.get("$ref", "").rpartition("/")[2]
        return self._document["definitions"][name] if name else schema

    def _value(self, schema, depth=0):
        schema, chance = self._resolved(schema), self._chance
        if "enum" in schema:
            return chance.choice(schema["enum"])
        match schema.get("type"):
            case "integer" | "number":
                return schema.get("minimum", 1) + chance.randrange(3)
            case "boolean":
                return chance.random() < 0.5
            case "array":
                return [self._value(schema["items"], depth + 1)]
            case "string" if schema.get("format") == "date-time":
                return "2030-01-02T03:04:05Z"
            case "string":
                return f"word{chance.randrange(1000)}"
        return {
            name: self._value(each, depth + 1)
            for name, each in schema.get("properties", {}).items()
            if name in schema.get("required", ()) or (depth < 2 and chance.random() < 0.8)
        }

    def _spoilt(self, sample, template, schema):
        chance, body = self._chance, sample.body
        changes = ["misspelt", "dropped segment", "added segment", "other method"]
        if isinstance(body, dict) and body:
            changes += ["wrong type"] * 3 + ["dropped field"] * 3 + ["no object"]
        change, segments = chance.choice(changes), sample.path.split("/")
        fixed = [at for at, each in enumerate(template.split("/")) if each and "{" not in each]
        at = chance.choice(fixed)
        match change:
            case "misspelt":
                cut = chance.randrange(len(segments[at]))
                segments[at] = segments[at][:cut] + "q" + segments[at][cut:]
            case "dropped segment":
                del segments[at]
            case "added segment":
                segments.insert(chance.randrange(1, len(segments) + 1), "extra")
            case "other method":
                listed = self._document["paths"][template]
                others = [each for each in _METHODS if each.lower() not in listed] or ["TRACE"]
                return replace(sample, method=chance.choice(others), body=None, change=change)
            case "wrong type":
                name = chance.choice(sorted(body))
                kind = self._resolved(schema["properties"][name]).get("type", "object")
                body = body | {name: _OF_ANOTHER_TYPE[kind]}
            case "dropped field":
                name = chance.choice(schema.get("required") or sorted(body))
                body = {key: value for key, value in body.items() if key != name}
            case "no object":
                body = [1]
        return replace(sample, path="/".join(segments) or "/", body=body, change=change)


def furnish(gitea):
    """What the paths name, so that a request gets as far as its body."""
    gitea.add_user("guest")
    repo = f"/repos/{ADMIN}/demo"
    for path, body in (
        ("/user/repos", {"name": "demo", "auto_init": True}),
        ("/orgs", {"username": "crew"}),
        (f"{repo}/issues", {"title": "First"}),
        (f"{repo}/issues/1/comments", {"body": "Hello"}),
    ):
        gitea.api.post(path, json=body).raise_for_status()


def verdict(gitea, sample):
    """One of `REFUSALS`, `accepted`, `other` or `not sent`; and what the server said."""
    is_the_fixture = re.fullmatch(
        rf"/(repos/{ADMIN}/demo|orgs/crew|admin/users/guest)", sample.path
    )
    if _CALLS_OUT.search(sample.operation + sample.path) or (
        is_the_fixture and sample.method != "GET"
    ):
        return "not sent", ""
    reply = gitea.api.request(sample.method, sample.url, json=sample.body)
    is_json = "json" in reply.headers.get("content-type", "")
    # A missing thing is told in JSON, and a missing route in plain text.
    if reply.status_code == 404 and not is_json and "page not found" in reply.text:
        return "path", "404"
    if reply.status_code == 405 and not is_json:
        return "method", "405"
    if reply.status_code == 422 and is_json and _BAD_SHAPE.search(said := reply.json()["message"]):
        return "body", said[:70]
    return "accepted" if reply.is_success else "other", str(reply.status_code)


def compared(gitea, data, count, seed=2026):
    """Each sample, with the server's verdict and words, and the Hub's answer."""
    document = gitea.swagger()
    samples = list(Samples(json.loads(document), seed).take(count))
    with opened_knowledge(Settings(data=data)) as knowledge:
        knowledge.declaring.add("gitea", "openapi", Provenance())
        add_files(knowledge, "gitea", "1", {"swagger.v1.json": document})
        lines = [each.line(at // 2) for at, each in enumerate(samples)]
        answers = knowledge.resolve(knowledge.lock("gitea", "1"), lines)
    furnish(gitea)
    return [(s, *verdict(gitea, s), a) for s, a in zip(samples, answers, strict=True)]


def wrongly_refuted(rows):
    return [a.text for sample, _, _, a in rows if sample.change == "none" and a.status == "invalid"]


def caught(rows):
    """Of the requests that Gitea refuses for their path, method or body's shape: how many are
    invalid, and how many there are."""
    refused = [answer.status for _, kind, _, answer in rows if kind in REFUSALS]
    return refused.count("invalid"), len(refused)


def disagreements(rows):
    for sample, kind, said, answer in rows:
        if kind in REFUSALS and answer.status == "valid":
            yield f"refused, though the document allows it: {answer.command}: {said}"
        elif kind == "accepted" and answer.status == "invalid":
            yield f"accepted, against the document: {sample.operation}: {answer.message.en}"


def main(count):
    with Gitea() as gitea, tempfile.TemporaryDirectory() as data:
        rows = compared(gitea, Path(data), count)
    table = Counter((s.change == "none", kind, a.status.value) for s, kind, _, a in rows)
    for (fits, kind, status), number in sorted(table.items()):
        print(f"{'fitting' if fits else 'spoilt':8}{kind:10}{status:9}{number}")
    print(*sorted(set(disagreements(rows))), sep="\n")
    for _, kind, _, answer in rows:
        if kind in REFUSALS and answer.status == "unknown":
            print(f"refused, and unknown: {answer.text[:120]}: {answer.message.en}")
    found, refused = caught(rows)
    print(f"{len(rows)} requests. Fitting and called invalid: {wrongly_refuted(rows)}")
    print(f"Caught {found} of {refused} refusals: {found / refused:.1%}")
    return bool(wrongly_refuted(rows)) or found < 0.95 * refused


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
