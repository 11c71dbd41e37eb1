"""Reports are whole, harm no input or terminal, and suit the programs that read them."""

import io
import json
import re
import zipfile

import openpyxl
import pytest
from hub_console import Client
from hub_reviews import begin, case, cite, draft, drafting, mind_map, module, plain_map
from junitparser import JUnitXml

pytestmark = pytest.mark.either_database

DIFF = """diff --git a/src/a.txt b/src/a.txt
--- a/src/a.txt
+++ b/src/a.txt
@@ -10,4 +13,4 @@
 first kept
-old words
+new words
+wrong words
 last kept
-gone words
A closing remark
of two lines
"""


@pytest.fixture
def report(served, tmp_path):
    def saved(run, kind, *more):
        file = tmp_path / f"report.{kind}"
        served.command("run", "report", run, "--format", kind, "--output", file, *more)
        return file.read_bytes()

    return saved


def checked(agent, name, content):
    return begin(agent, "case-review.check", target=agent.upload(name, content))


def twins(title, count=2):
    return mind_map(module(1, *(case(1, title, id=f"t{n}") for n in range(count))))


def test_no_command_writes_over_a_reviewed_file_or_a_source(served, drafter, tmp_path):
    source = [{"ref": drafter.upload("manual.md", "# Its words"), "group": "manual"}]
    review = drafting(drafter, plain_map(), sources=source)
    review.complete(draft())
    files = {"renamed.km": plain_map(), "cases.km": "edited since", "copy.md": "# Its words"}
    for (name, text), command in zip(files.items(), ("report", "report", "export"), strict=True):
        (tmp_path / name).write_text(text)
        refused = served.run("run", command, review.run, "--output", tmp_path / name)
        assert refused.returncode == 2 and "not overwritten" in refused.stderr
        assert (tmp_path / name).read_text() == text
    (earlier := tmp_path / "report.md").write_text("An earlier report")
    served.command("run", "report", review.run, "--output", earlier)
    assert review.run in earlier.read_text()


def test_no_saved_text_holds_a_terminal_escape(drafter, report):
    run = checked(drafter, "a.km", twins("Red \x1b[31m \x9b2J \x07 end")).run
    for kind in ("md", "html", "km", "sarif", "junit"):
        text = report(run, kind).decode()
        assert "Red " in text and not re.search("[\x1b\x9b\x07]", text), kind


def test_the_markdown_report_names_every_fault(drafter, report):
    cases = [case(n // 2, id=f"t{n}") for n in range(120)]
    text = report(checked(drafter, "a.km", mind_map(module(1, *cases))).run, "md").decode()
    assert {f"t{n}" for n in range(1, 120, 2)} <= set(re.findall(r"node=(t\d+)", text))


def test_a_tables_empty_cells_keep_their_columns(served, member, drafter):
    table = "Title,Precondition,Steps,Expected\nSign in,,Type,Shown\nSign out,Idle,Press,\n"
    review = checked(drafter, "a.csv", table)
    target = review.started["target"]
    with Client(served, member.token) as browser:
        page = browser.get(f"/runs/{review.run}/source", params={"ref": target}).text
    lines = re.findall(r'<div class="line .*', page)
    rows = [re.findall(r'<p class="text">(.*?)</p>', line) for line in lines]
    assert rows == [line.split(",") for line in table.splitlines()]
    (row,) = drafter.call("resolve_reference", ref=f"{target}#row=1.2")["matches"]
    assert row["text"] == "Sign in\t\tType\tShown"


def test_sarif_places_a_finding_of_a_diff_in_the_changed_file(served, member_of, report):
    member = member_of(served, packs=["change-review"])
    author, reviewer = member.agent(), member.agent("reviewing", "model-b")
    log = author.upload("test.log", "12 passed in 3s\n")
    arguments = {"target": author.upload("a.diff", DIFF), "sources": [{"ref": log, "group": "log"}]}
    tests = [{"command": "nox", "evidence": [cite(log, "12 passed")]}]
    proposal = begin(author, "change-review.propose", **arguments)
    proposed = proposal.complete({"summary": "New words.", "tests": tests})
    review = begin(reviewer, "change-review.review", target=proposed["result"])
    lines = {"first kept": 13, "old words": 14, "wrong words": 15, "last kept": 16}
    findings = [
        {"id": f"F{line}", "severity": "major", "description": "Wrong."}
        | {"location": cite(review.items[0]["ref"], quote)}
        for quote, line in lines.items()
    ]
    review.complete({"verdict": "changes_requested", "findings": findings})
    (log,) = json.loads(report(review.run, "sarif"))["runs"]
    assert [each["locations"][0]["physicalLocation"] for each in log["results"]] == [
        {"artifactLocation": {"uri": "src/a.txt"}, "region": {"startLine": line}}
        for line in lines.values()
    ]


def test_sarif_has_what_code_scanning_needs(drafter, report):
    first, again = (
        json.loads(report(run, "sarif", "--path", "qa/a.km"))["runs"][0]
        for run in (checked(drafter, "a.km", twins("Sign in", count)).run for count in (3, 4))
    )
    assert first["automationDetails"]["id"].rpartition("/")[0] == "case-review.check/qa/a.km"
    for rule in first["tool"]["driver"]["rules"]:
        assert rule["fullDescription"]["text"] and rule["help"]["text"]
    assert first["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "qa/a.km"},
        "region": {"startLine": 1},
    }
    before, after = (
        {each["partialFingerprints"]["primaryLocationLineHash"] for each in log["results"]}
        for log in (first, again)
    )
    assert len(before) == len(first["results"]) and before < after


def test_junit_names_are_unique(drafter, report):
    cases = [case(n, title) for n, title in enumerate(["Same", "Same", "Same (2)"])]
    run = checked(drafter, "a.km", mind_map(module(1, *cases))).run
    (suite,) = JUnitXml.fromstring(report(run, "junit"))
    assert [each.name for each in suite] == ["Same", "Same (3)", "Same (2)"]


def test_a_workbook_keeps_to_excels_limits(drafter, report):
    table = f"Title,Expected\nSign in,{'🙂' * 20_000}\n"
    run = checked(drafter, "🙂" * 20 + ".csv", table).run
    sheet = openpyxl.load_workbook(io.BytesIO(report(run, "xlsx"))).worksheets[0]
    assert (sheet.title, sheet["B2"].value) == ("🙂" * 15, "🙂" * 16_383 + "…")


def test_an_xmind_copy_reads_back_the_same_from_either_kind_of_content(drafter, report):
    cases = [case(1, 'A <b> & "c"', note="Idle", priority=1, autoid="77"), case(2), case(2, id="t")]
    first = checked(drafter, "a.km", mind_map(module(1, *cases)))
    copy, classic = report(first.run, "xmind"), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(copy)) as both, zipfile.ZipFile(classic, "w") as old:
        for name in ("content.xml", "META-INF/manifest.xml"):
            old.writestr(name, both.read(name))

    def read(review):
        return [item | {"id": None, "ref": None} for item in review.items]

    for content in (copy, classic.getvalue()):
        assert read(checked(drafter, "a.xmind", content)) == read(first)
