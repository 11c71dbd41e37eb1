"""One tester's workbook, reviewed round after round by scripted agents."""

import io
import json
import shutil

import openpyxl
from hub_folders import folder_of
from hub_reviews import MANUAL, begin, cite, draft, finding

from circle_hub_contracts import Limits
from circle_hub_plugins.local import pack_folder

HEADER = ("ID", "Module", "Title", "Steps", "Expected")


def row(number, module="Timeouts", **changes):
    fields = {
        "id": f"TC-{number}",
        "module": module,
        "title": f"Set option {number}",
        "steps": f"Enter the value {number}",
        "expected": f"Option {number} is shown",
    }
    return fields | changes


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for values in (HEADER, *(list(each.values()) for each in rows)):
        book.active.append(values)
    book.save(file)
    return file.getvalue()


class Team:
    def __init__(self, member, folder):
        self.member, self.hub, self.path = member, member.hub, folder / "cases.xlsx"
        self.drafter, self.verifier = member.agent(), member.agent("verifying", "model-b")
        self.manual, self.last = self.drafter.upload("manual.md", MANUAL), None

    def save(self, rows):
        self.path.write_bytes(workbook(rows))

    def run(self, *words):
        return self.hub.run(*words, "--user", self.member.name)

    def drafting(self, rows, afresh=False, **arguments):
        self.save(rows)
        first = {"sources": [{"ref": self.manual, "group": "manual"}]}
        given = first if afresh or not self.last else {"predecessor": self.last}
        target = self.drafter.upload(self.path.name, self.path.read_bytes())
        review = begin(self.drafter, "case-review.draft", target=target, **(given | arguments))
        review.served, review.items = titles(review.items), review.view("all_items")
        self.last = review.run
        return review

    def verifying(self, receipt):
        review = begin(self.verifier, "case-review.verify", target=receipt["result"])
        review.served, review.items = titles(review.items), review.view("all_items")
        self.last = review.run
        return review

    def verify(self, receipt, verdict="PASS", level="P4", new=(), **values):
        """Every claim is verified, but for those that `values` names."""
        review = self.verifying(receipt)
        asked = [c["id"] for c in review.view("claims") if c["field"] in ("findings", "rechecks")]
        words = [word(review, name, values.get(name, "verified")) for name in asked]
        found = [make(review) for make in new]
        review.complete(review.verification(verdict, level, dispositions=words, new_findings=found))
        return review

    def findings(self, run=None):
        """By their text."""
        found = self.drafter.nodes(run=run or self.last, view="findings")
        assert len({each["key"] for each in found}) == len(found)
        return {each["text"]: each for each in found}

    def states(self, run=None):
        found = self.findings(run).items()
        return {text: (f["status"], f["change"]) for text, f in found if f["by"] == "model"}

    def gate(self, *flags):
        done = self.run("gate", self.path, *flags, "--json")
        answer = json.loads(done.stdout)
        assert done.returncode == (not answer["passed"])
        return answer


def titles(items):
    return [item["title"] for item in items]


def on(review, title):
    (item,) = (each for each in review.items if each["title"] == title)
    return cite(item["ref"], title)


def raised(review, name, title, text, severity="major", code="edge_case_gap", **more):
    fields = {"code": code, "severity": severity, "description": text, "about_product": False}
    return finding(on(review, title), name=name, **(fields | more))


def recheck(review, key, value, title=None):
    evidence = [on(review, title)] if title else []
    return {"finding": key, "value": value, "reason": "I looked again.", "evidence": evidence}


def word(review, name, value, **more):
    return {
        "finding": name,
        "value": value,
        "reason": "I looked.",
        "evidence": [review.at(0)],
    } | more


def rechecking(*rechecks, findings=()):
    return draft(*findings) | {"rechecks": list(rechecks)}


class FolderTeam(Team):
    def __init__(self, member, folder):
        super().__init__(member, folder)
        self.path = folder / "cases"

    def drafting(self, files):
        shutil.rmtree(self.path, ignore_errors=True)
        target = self.drafter.upload(*pack_folder(folder_of(self.path, files), Limits()))
        given = {"predecessor": self.last} if self.last else {}
        review = begin(self.drafter, "case-review.draft", target=target, **given)
        review.served, review.items = review.items, review.view("all_items")
        self.last = review.run
        return review
