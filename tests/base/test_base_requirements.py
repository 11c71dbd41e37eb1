"""`check --requirements`, its rounds and reports, and the matrix of the indexed cases."""

import json

import openpyxl
import pytest
from hub_documents import docx, item, numbering, paragraph, table
from hub_reviews import mind_map, node
from hub_systems import platform_with_a_map, write_files
from hub_test_base import data_of

LIST = "# Shop\n\n- REQ-1 Pay by card\n- REQ-2 Cancel an order\n- REQ-3 Refund\n"
CASES = """\
ID,Title,Steps,Expected,Requirement
TC-1,Pay,Click Pay,The order is paid,REQ-1
TC-2,Pay and cancel,Click Cancel,The order is gone,"req-001, REQ-2"
TC-3,Ship,Click Ship,A parcel number is shown,REQ-9
"""
FOUND = [("requirement_uncovered", "REQ-3"), ("requirement_unknown", "REQ-9")]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"cases.csv": CASES, "list.md": LIST}))
    return tmp_path


def faults(base, *flags, target="cases.csv"):
    body = base.shell_json("check", target, *flags)
    assert body["errors"] == []
    violated = (each for each in body["facts"] if each["state"] == "violated")
    return sorted((f["code"].partition(".")[2], f["data"].get("requirement")) for f in violated)


def test_check_names_both_faults_and_the_reports_have_the_matrix(base, here):
    assert faults(base) == []
    done = base.shell("check", "cases.csv", "--requirements", "list.md")
    assert done.exit_code == 1
    assert "No case covers REQ-3 “Refund” (list.md:5)." in done.stdout
    assert "cases.csv:4: TC-3: “Ship” names the requirement REQ-9" in done.stdout
    run = base.shell_json("check", "cases.csv")["run"]
    report = base.shell("run", "report", run).stdout.replace("\\", "")
    assert "2 of 3" in report and "REQ-1 Pay by card: TC-1, TC-2" in report
    base.shell("run", "report", run, "--format", "xlsx", "--output", "out.xlsx")
    assert [*openpyxl.load_workbook("out.xlsx")["Requirements"].values][1:] == [
        ("REQ-1", "Pay by card", "2", "TC-1, TC-2"),
        ("REQ-2", "Cancel an order", "1", "TC-2"),
        ("REQ-3", "Refund", "0", None),
    ]
    for kind in ("sarif", "junit", "html"):
        assert "No case covers REQ-3" in base.shell("run", "report", run, "--format", kind).stdout


def test_a_round_keeps_the_list_and_a_dismissal_until_they_change(base, here):
    listed = LIST.replace("Refund", "Print")  # The dismissal must not reach the other tests.
    (here / "list.md").write_text(listed)
    first = base.shell_json("check", "cases.csv", "--requirements", "list.md")
    keys = {each["code"].partition(".")[2]: each["key"] for each in first["findings"]}
    (here / "design.md").write_text("# Design\n\nOrders are kept for a year.\n")
    said = base.shell("check", "cases.csv", "--source", "design.md").stdout
    assert "--requirements list.md" in said and keys["requirement_uncovered"] in said
    base.shell("finding", "dismiss", keys["requirement_uncovered"], "--reason", "Next release")
    (here / "cases.csv").write_text(CASES.replace("REQ-9", "REQ-2"))
    (here / "list.md").write_text(listed.replace("\n\n", "\n\n- REQ-0 Sign in\n"))
    assert faults(base, "--requirements", "list.md") == [("requirement_uncovered", "REQ-0")]
    assert "--source design.md" in base.shell("check", "cases.csv").stdout
    assert faults(base, "--fresh") == []


def test_a_dismissed_requirement_stays_open_for_other_cases_of_the_same_name(base, here):
    uncovered = ("requirement_uncovered", "REQ-3")
    others = CASES.replace("Click", "Tap").replace("TC-1,Pay,Tap", "TC-1,Pay,Click")
    write_files(here, {"ios/cases.csv": others, "moved/cases.csv": CASES + ",,,,\n"})
    (here / "list.md").write_text(LIST.replace("Refund", "Export"))
    first = base.shell_json("check", "cases.csv", "--requirements", "list.md")
    (key,) = (each["key"] for each in first["findings"] if each["code"].endswith("uncovered"))
    base.shell("finding", "dismiss", key, "--reason", "Not on the web")
    flags = ("--requirements", "list.md", "--fresh")
    assert uncovered in faults(base, *flags, target="ios/cases.csv")
    assert uncovered not in faults(base, *flags, target="moved/cases.csv")
    (here / "cases.csv").write_text(CASES.replace("Click", "Press"))
    assert uncovered not in faults(base, *flags)


def test_circle_hub_toml_gives_the_list_and_sets_the_rules(base, here):
    settings = here / "circle-hub.toml"
    settings.write_text('requirements = "list.md"\n')
    assert faults(base) == FOUND
    settings.write_text(
        'requirements = ["list.md"]\n[[rules]]\nid = "requirement_uncovered"\nenabled = false\n'
    )
    assert faults(base) == FOUND[1:]
    rules = {each["code"]: each["enabled"] for each in base.shell_json("rule", "list")["rules"]}
    assert [rules[f"case-review.{code}"] for code, _ in FOUND] == [False, True]
    shown = base.shell("rule", "show", "requirement_unknown").stdout
    assert "With --requirements requirements.md:\n    - REQ-1" in shown
    settings.write_text("requirements = []\n")
    assert faults(base) == []
    settings.write_text('requirements = "../list.md"\n')
    refused = base.shell("check", "cases.csv")
    assert refused.exit_code == 2 and "give it with --requirements" in refused.stderr


def test_word_files_workbooks_and_folders_list_requirements(base, here):
    body = (
        item("REQ-1 Pay")
        + paragraph("Later:")
        + table(["编号", "名称"], ["REQ-2", "a"], ["REQ-3", "b"])
    )
    (here / "list.docx").write_bytes(docx(body, numbering=numbering(("decimal", "%1."))))
    book = openpyxl.Workbook()
    for line in CASES.replace('"req-001, REQ-2"', "REQ-2").splitlines():
        book.active.append(line.split(","))
    sheets = {
        "Revisions": [["ID", "Description"], [1, "First"], [2, "Second"]],
        "Needs": [["The shop"], [], ["Key", "Summary"], *([f"REQ-{n}", "x"] for n in (1, 2, 3))],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    write_files(here, {"needs/a.md": "# REQ-1 a\n", "needs/b.csv": "ID\nREQ-2\nREQ-3\n"})
    for name in ("list.docx", "book.xlsx", "needs"):
        assert faults(base, "--requirements", name) == FOUND, name
    assert faults(base, "--requirements", "needs/a.md", "--requirements", "needs/b.csv") == FOUND


def test_a_map_with_no_requirements_is_told_so_and_still_exports(base, here):
    write_files(here, {"a.km": mind_map(node("tc: Pay", "exp: It is paid"))})
    body = base.shell_json("check", "a.km", "--requirements", "list.md")
    assert [each["fix"][:29] for each in body["findings"]] == ["No case names any requirement"] * 3
    base.shell("run", "report", body["run"], "--format", "km", "--output", "out.km")
    assert "No case covers REQ-3" in json.dumps(json.loads((here / "out.km").read_text()))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("prose.md", "# Shop\n\nA buyer can pay.\n", "No requirement's id was found in prose.md"),
        ("cut.xlsx", "PK", "cut.xlsx"),
        ("absent.md", None, "absent.md"),
    ],
)
def test_a_list_that_cannot_be_used_stops_the_check(base, here, name, text, said):
    write_files(here, {name: text} if text else {})
    done = base.shell("check", "cases.csv", "--requirements", name)
    assert done.exit_code == 2 and said in done.stderr, done.stderr


def test_the_indexed_cases_count_in_the_matrix_of_what_they_name(base, here):
    def counted(**parameters):
        run = base.run("traceability.matrix", "famx", **parameters)
        assert run.revision.outcome["unlinked"] == 0
        return {
            each["id"]: (each["cases"], each["status"])
            for each in data_of(run, "traceability.link")
        }

    (here / "cases.csv").write_text(CASES.replace("REQ-9", "900123"))
    base.index("famx", here / "cases.csv")
    known = {"REQ-1": (2, None), "REQ-2": (1, None)}
    assert counted(ids=["REQ-2", "REQ-3"]) == known | {"REQ-3": (0, None), "900123": (1, None)}
    with platform_with_a_map() as platform:
        platform.add_ticket("story", 900123, "Shipping", "")
        base.connect(platform)
        status = platform.tickets["story"][900123]["status"]
        assert counted() == known | {"plm:story:900123": (1, status)}
