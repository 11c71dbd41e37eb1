"""`check` and `rule`, with leads and with a team's own rules."""

import json
import time

import pytest
from hub_checks import checked_at
from hub_rounds import row, workbook
from hub_systems import write_files
from junitparser import JUnitXml
from sarif_pydantic import Sarif

CASES = """\
ID,Module,Title,Priority,Tags,Requirements,Browser,Steps,Expected
TC-1,Cart,Add a pen,P1,smoke,REQ-1,Chrome,"1. Open the cart
2. Add a pen",The cart has 1 item
TC-2,Cart,Add a very long pencil,P2,,,,Add a pencil etc,The cart has a pencil
X3,Pay,Add a pen,P3,smoke,REQ-1,Opera,Pay by card,The order is paid
"""
LEAD = "Title,Steps,Expected\nLogin fails with a wrong password,Send the form,You are logged in\n"
FAULT = "ID,Title,Steps,Expected\nT-1,Pay,Click Pay,Paid\nT-2,Refund,Click Refund,TBD\n"
RULE = '# Ours\n[[rules]]\nid = "ours"\n'


@pytest.fixture
def check(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(cases, *flags, toml=None):
        (tmp_path / "cases.csv").write_text(cases)
        if toml is not None:
            (tmp_path / "circle-hub.toml").write_text(toml)
        return base.shell("check", "cases.csv", *flags)

    return run


def checked(base, path, **flags):
    """What `check --json` prints, without a command's start."""
    return checked_at(base.hub, base.caller, path, fresh=True, **flags)


def under(base, folder, toml):
    (folder / "circle-hub.toml").write_text(toml)
    (folder / "cases.csv").write_text(CASES)
    return checked(base, folder / "cases.csv")


def found(body):
    findings = (body if isinstance(body, dict) else json.loads(body.stdout))["findings"]
    return [(f["code"], f["case"]["autoid"]) for f in findings if f["status"] == "open"]


@pytest.mark.parametrize(
    ("rule", "breaking"),
    [
        ('field = "requirements"\nrequired = true', ["TC-2"]),
        ("field = 'id'\npattern = '^TC-\\d+$'", ["X3"]),
        ("field = 'steps'\nforbid = '(?i)\\bETC'", ["TC-2"]),
        ('field = "steps"\nforbid = ["PEN", "a+b"]', ["TC-1"]),
        ('field = "priority"\none_of = [1, "p2"]', ["X3"]),
        ('field = "title"\nunique = true', ["X3"]),
        ('field = "title"\nmax_length = 9', ["TC-2"]),
        ('field = "steps"\nmax_count = 1', ["TC-1"]),
        ('field = "tags"\nmax_count = 0', ["TC-1", "X3"]),
        ('field = "other.browser"\none_of = ["Chrome"]', ["X3"]),
        ('field = "data"\nrequired = true\nwhen = { tag = "Smoke" }', ["TC-1", "X3"]),
        ('field = "data"\nrequired = true\nwhen = { path = "cart" }', ["TC-1", "TC-2"]),
        ('field = "data"\nrequired = true\nwhen = { path = "C*", priority = [2, 3] }', ["TC-2"]),
        ('field = "data"\nrequired = true\nenabled = false', []),
    ],
)
def test_a_house_rule_finds_the_cases_that_break_it(base, tmp_path, rule, breaking):
    assert found(under(base, tmp_path, RULE + rule)) == [("house.ours", each) for each in breaking]


@pytest.mark.parametrize(
    ("rule", "line", "said"),
    [
        ('field = "titel"\nrequired = true', 4, "other.NAME"),
        ('field = "title"\nrequierd = true', 5, "no key named requierd"),
        ('field = "title"', 4, "checks nothing"),
        ("required = true", 4, "which field"),
        ('field = "title"\npattern = "("', 5, "unclosed group"),
        ('field = "title"\nforbid = "(?=a)"', 5, "look-around"),
        ('field = "title"\nmax_length = "9"', 5, "max_length"),
        ('field = "title"\nunique = true\nseverity = "high"', 6, "'major'"),
        ('field = "title"\nunique = true\nwhen = "smoke"', 6, "when = {"),
        ('field = "title"\nunique = true\n[rules.when]\ntags = "a"', 7, "tag, path"),
        ('field = "id"\nunique = true\n' + RULE + 'field = "id"\nunique = true', 8, "Two rules"),
        ('field = "id"\nunique = true\n[[rules]]\nid = "placeholdr"', 7, "mean placeholder"),
        ('field = "id"\nunique = true\n[[rules]]\nenabled = false', 6, "no id"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_line(base, tmp_path, rule, line, said):
    (error,) = under(base, tmp_path, RULE + rule)["errors"]
    assert f"circle-hub.toml:{line}: " in error["message"]
    assert said in error["message"] + error["fix"]


def test_every_command_that_reads_the_rules_refuses_a_wrong_one(base, check):
    done = check(CASES, toml=RULE + 'field = "titel"\nrequired = true')
    for each in (done, base.shell("rule", "list"), base.shell("gate", "cases.csv")):
        assert (each.exit_code, "circle-hub.toml:4: " in each.output) == (2, True)


def test_a_pattern_that_would_backtrack_for_ever_takes_no_time(check):
    started = time.monotonic()
    cases = FAULT.replace("TBD", "a" * 5_000 + "!")
    done = check(cases, "--json", toml=RULE + 'field = "expected"\nforbid = "^(a+)+$"')
    assert (found(done), time.monotonic() - started < 30) == ([], True)


def test_a_built_in_rule_can_be_graded_narrowed_and_turned_off(base, check):
    rule = '[[rules]]\nid = "case-review.placeholder"\n'
    graded = check(FAULT, "--json", toml=rule + 'severity = "critical"')
    assert [each["severity"] for each in json.loads(graded.stdout)["findings"]] == ["critical"]
    assert check(FAULT, toml=rule + 'when = { tag = "smoke" }').exit_code == 0
    assert check(FAULT, toml=rule + "enabled = false").exit_code == 0
    assert base.shell_json("rule", "show", "placeholder")["enabled"] is False
    assert check(FAULT, toml="").exit_code == 1


def test_a_repositorys_rules_add_to_the_teams(base, check, request):
    request.addfinalizer(
        lambda: base.shell("pack", "configure", "case-review", "--set", "rules=null")
    )

    def save(rule):
        return base.shell(
            "pack", "configure", "case-review", "--set", f"rules={json.dumps([rule])}"
        )

    rule = {"id": "traced", "field": "requirements", "required": True}
    assert save(rule | {"field": "none"}).exit_code == 2
    assert save(rule).exit_code == 0
    done = check(CASES, "--json", toml=RULE + 'field = "title"\nunique = true')
    assert found(done) == [("house.traced", "TC-2"), ("house.ours", "X3")]
    listed = [each["code"] for each in base.shell_json("rule", "list")["rules"]]
    assert listed[-2:] == ["house.traced", "house.ours"]
    graver = check(CASES, "--json", toml='[[rules]]\nid = "traced"\nseverity = "major"')
    assert json.loads(graver.stdout)["findings"][0]["severity"] == "major"


def test_a_fault_is_printed_with_its_line_its_cases_id_and_the_fix(base, check, tmp_path):
    lines = [
        each.strip() for each in check(CASES.replace("The order is paid", "???")).stdout.split("\n")
    ]
    (at,) = (n for n, line in enumerate(lines) if line.startswith("cases.csv:5: X3: "))
    assert lines[at + 1] == "→ Write what to do, or what should be seen."
    (tmp_path / "a.xlsx").write_bytes(workbook([row(1), row(2, expected="TBD")]))
    assert "a.xlsx, row 3: TC-2: " in base.shell("check", "a.xlsx").stdout
    (tmp_path / "a.md").write_text("# Cases\n\n- tc: Pay\n  - exp: TBD\n")
    assert "a.md:3: " in base.shell("check", "a.md").stdout


def test_a_lead_fails_only_a_strict_check_until_someone_decides(base, check):
    done = check(LEAD, "--format", "json")
    (lead,) = json.loads(done.stdout)["findings"]
    assert (done.exit_code, lead["lead"], json.loads(done.stdout)["facts"][1]["state"]) == (
        0,
        True,
        "unknown",
    )
    shown = check(LEAD, "--strict")
    assert shown.exit_code == 1
    assert (
        shown.stdout.index("no fault") < shown.stdout.index("Leads") < shown.stdout.index("[fact")
    )
    assert base.shell("finding", "confirm", lead["key"], "--reason", "It is.").exit_code == 0
    assert check(LEAD).exit_code == 1
    assert base.shell("finding", "dismiss", lead["key"], "--reason", "Meant.").exit_code == 0
    assert check(LEAD + "Pay,Click Pay,Paid\n", "--strict").exit_code == 0


def test_check_writes_one_sarif_or_junit_file_for_all_its_targets(check, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "lead.csv").write_text(LEAD)
    done = check(FAULT, "more", "--format", "sarif")
    results = [each for run in json.loads(done.stdout)["runs"] for each in run["results"]]
    places = [each["locations"][0]["physicalLocation"] for each in results]
    assert (done.exit_code, [each["kind"] for each in results]) == (1, ["fail", "review"])
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        ("cases.csv", 3),
        ("more/lead.csv", 2),
    ]
    for flags, failures in (((), 1), (("--strict",), 2)):
        report = JUnitXml.fromstring(check(FAULT, "more", "--format", "junit", *flags).stdout_bytes)
        assert (report.tests, report.failures) == (3, failures)
    assert check(FAULT, "--format", "sarif", "--json").exit_code == 2


def test_a_target_that_cannot_be_read_is_an_error_in_sarif_and_junit(check):
    for text, errors in ((FAULT, 1), ("", 2)):
        done = check(text, "missing.csv", "--format", "junit")
        assert (done.exit_code, JUnitXml.fromstring(done.stdout_bytes).errors) == (2, errors)
        done = check(text, "missing.csv", "--format", "sarif")
        runs = Sarif.model_validate_json(done.stdout).runs
        failed = [each for each in runs if not each.invocations[0].execution_successful]
        assert (len(runs), len(failed), failed[-1].results) == (2, errors, None)
        assert "missing.csv can" in done.stdout


def test_a_wrong_setting_is_named(check):
    assert "columns: null" in check(FAULT, "--set", "columns=null").stderr


def test_each_rule_finds_its_bad_example_and_not_its_good_one(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = base.shell_json("rule", "list")["rules"]
    assert len(rules) >= 14
    for rule in rules:
        (example,) = rule["examples"]
        for kind in ("bad", "good"):
            (folder := tmp_path / rule["code"] / kind).mkdir(parents=True)
            for name, text in {example["name"]: example[kind], **example.get("beside", {})}.items():
                (folder / name).write_text(text)
            listed = write_files(folder.with_name("listed"), example.get("requirements", {}))
            given = {"requirements": [listed]} if "requirements" in example else {}
            codes = [code for code, _ in found(checked(base, folder, **given))]
            assert (rule["code"] in codes) == (kind == "bad"), (rule["code"], kind)
    shown = base.shell("rule", "show", rules[-1]["code"]).stdout
    assert all(line in shown for kind in ("bad", "good") for line in example[kind].splitlines())
    assert "case-review.same_body?" in base.shell("rule", "show", "samebody").output
