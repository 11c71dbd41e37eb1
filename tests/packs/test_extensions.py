"""Wheels from outside the workspace add rules, formats and readers to the review."""

import io
import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from string import Template
from zipfile import ZipFile

import pytest
import scripted_reviewer
from hub_checks import checked_at, checked_bytes
from hub_folders import folder_of, written
from hub_programs import ROOT
from hub_reviews import begin, cite, counts, draft, drafting, finding, plain_map, verifying
from hub_wheels import extension, finish, in_manifest, pack_wheel, review, wheel
from junitparser import JUnitXml

from circle_hub.conformance import check_pack
from circle_hub.hub import Hub
from circle_hub.reports.formats import ReportFormat, export
from circle_hub.settings import Settings
from circle_hub_contracts import HubError, Language
from circle_hub_plugins.local import pack_files

CASES = "Title,Steps,Expected\nBoot,Sleep 5,It is up\nStop,Halt it,\n"
LOOP = "    for case in cases_of(items):"
READER = """
from circle_hub_pack_case_review import CaseView, items_of

@hookimpl
def hub_read_items(document):
    lines = enumerate(document.prose.lines if document.prose else (), 1)
    halves = ((at, *line.split(" => ")) for at, line in lines if " => " in line)
    cases = [CaseView(first=at, last=at, title=do, expected=[see]) for at, do, see in halves]
    return items_of(cases) if cases else None

FORMAT = """
WITH_READER = (
    ("\nFORMAT = ", READER),
    ("files = [", 'files = [hub.ExampleFile(name="a.txt", text="Boot => It is up"), '),
)


@pytest.fixture(scope="module")
def hub(lasting):
    """Of its own, since an admin's runs have every extension."""
    return lasting("extensions", lambda: None, limit_pack_seconds=5)


@pytest.fixture
def having(hub, member_of, tmp_path):
    """Installs an extension, and gives a member to whom it is assigned."""

    def member(name, *edits, **options):
        hub.install(extension(tmp_path, name, *edits, **options))
        return member_of(hub, packs=["case-review", name])

    return member


def checking(member, text=CASES, name="cases.csv"):
    agent = member.agent()
    return begin(agent, "case-review.check", target=agent.upload(name, text))


def faults(run):
    return [each["code"] for each in run.view("facts") if each["state"] == "violated"]


def test_a_wheel_adds_a_rule_for_those_it_is_assigned_to(hub, having, member_of):
    extended, plain = checking(having("waits")), checking(member_of(hub))
    assert faults(plain) == ["case-review.empty_expected"]
    assert faults(extended) == ["case-review.empty_expected", "waits.fixed_wait"]
    *shared, added = extended.view("facts")
    assert shared == plain.view("facts")
    assert (added["item"], added["ref"]) == (extended.items[0]["id"], extended.items[0]["ref"])
    receipt = extended.started["receipt"]
    assert (counts(receipt, "waits.rules")["violated"], receipt["outcome"]) == (1, {"faults": 2})
    assert [(e["name"], e["version"]) for e in extended.started["extensions"]] == [("waits", "1.0")]
    assert "Extension: waits 1.0" in hub.run("run", "report", extended.run).stdout
    assert "waits" in [
        each.name for each in hub.offers.extensions(hub.operator.user, "case-review")
    ]


def test_every_format_of_report_names_it(hub, having):
    run = hub.runs.get(hub.operator.user, checking(having("named"), plain_map(), "a.km").run)
    for kind in ReportFormat:
        data = export(hub.report_gatherer.report_data_of(run, Language.EN), kind.value).data
        if not kind.is_text:
            archive = ZipFile(io.BytesIO(data))
            data = b"".join(map(archive.read, archive.namelist()))
        assert b"Extension: named 1.0" in data, kind


def test_a_wheel_adds_a_format_and_a_reader_to_the_draft(hub, having, member_of):
    agent = having("lines", *WITH_READER, kind="format").agent()
    text = "Log in | Send the form | It opens\n"
    source = {"ref": agent.upload("old.cases", "Log out | Click Exit | It closes\n")}
    run = drafting(agent, text, "new.cases", sources=[source | {"group": "history"}])
    assert [item["title"] for item in run.items] == ["Log in"]
    evidence = cite(source["ref"] + "#row=1.2", "Click Exit")
    run.complete(draft(finding(run.at(0), evidence, about_product=False, code="literal_issue")))

    run = drafting(agent, "Notes\nBoot => It is up\nBoot => It is down\n", "cases.txt")
    assert (run.started["projection"]["rule"], run.items[1]["ref"][-9:]) == ("lines", "lines=3-3")
    assert faults(run) == ["case-review.conflicting_expected"]
    run.complete(draft(finding(run.at(1))))

    def refusal(by, content):
        started = by.call(
            "start_run", task="case-review.draft", target=by.upload("a.cases", content)
        )
        return started["errors"][0]["code"]

    assert refusal(agent, "Two | parts\n") == "PARSE_FAILED"
    assert refusal(member_of(hub).agent(), text) == "PROJECTION_FAILED"


def test_a_personal_extension_is_its_owners_alone(hub, member_of, tmp_path):
    owner = member_of(hub)
    hub.install(extension(tmp_path, "mine"), owner=owner.name)
    assert "mine.fixed_wait" in faults(checking(owner))
    assert "mine" not in [e.name for e in hub.offers.extensions(hub.operator.user, "case-review")]
    assert "mine" not in hub.people.assignable()


def first(line):
    return LOOP, f"    {line}\n{LOOP}"


def forged(change):
    return first(f"yield next(cases_of(items)).fault(FIXED_WAIT).model_copy(update={change})")


FAILING = {
    "raises": (first("1 / 0"), "ZeroDivisionError"),
    "hangs": (first("while True: pass"), "ran out of time"),
    "babbles": (first("yield 42"), "hub_apply_rules"),
    "code": (forged('{"code": "case-review.empty_title"}'), "case-review.empty_title"),
    "requirement": (forged('{"requirement": "literal"}'), "literal"),
    "item": (forged('{"item": "nowhere"}'), "nowhere"),
}


@pytest.mark.parametrize("name", FAILING)
def test_one_that_fails_is_named_and_the_review_goes_on(hub, having, name):
    edit, cause = FAILING[name]
    run = drafting(having(name, edit).agent(), CASES, "cases.csv")
    (named,) = run.started["extensions"]
    assert cause in named["failure"]
    assert faults(run) == ["case-review.empty_expected"]
    receipt = run.complete(draft())
    own = counts(receipt, f"{name}.rules")
    assert (own["unknown"], own["reasons"]) == (2, ["extension_failed"])
    assert counts(receipt, "literal")["unknown"] == 0


def test_a_reader_that_gives_nonsense_leaves_the_file_to_the_review(having):
    reader = READER.replace("if cases else None", "or items_of([CaseView(first=90, last=90)])")
    run = checking(having("astray", ("\nFORMAT = ", reader), kind="format"))
    assert [item["title"] for item in run.items] == ["Boot", "Stop"]
    assert "outside" in run.started["extensions"][0]["failure"]


def test_a_format_that_crashes_is_named_where_nothing_else_reads_the_file(having):
    agent = having("brittle", ("    rows = [HEADER]", "    rows = 1 / 0"), kind="format").agent()
    ref, cases = agent.upload("a.cases", "A | B | C\n"), agent.upload("a.csv", CASES)
    for files in ({"target": ref}, {"target": cases, "sources": [{"ref": ref}]}):
        error = agent.call("start_run", task="case-review.draft", **files)["errors"][0]
        assert (error["code"], "brittle" in error["message"]) == ("PACK_FAILED", True)


def test_one_that_breaks_at_import_is_named(tmp_path, monkeypatch):
    site = tmp_path / "site"
    shutil.unpack_archive(extension(tmp_path, "edited"), site, "zip")
    monkeypatch.syspath_prepend(site)
    with closing(Hub(Settings(data=tmp_path / "data"))) as hub:
        assert hub.packs.named("edited")
        (site / "circle_hub_pack_edited.py").write_text("import a_module_that_is_gone\n")
        assert hub.packs.named("edited") is None
        caller = hub.local_caller()
        run = hub.runs.get(caller.user, checked_bytes(hub, caller, "a.csv", CASES)["run"])
        assert "a_module_that_is_gone" in run.inputs.extensions[0].failure.en
        assert hub.runs.assessment(run).states["edited.rules"] == "uu"


def test_a_run_pins_it_and_another_version_ends_reuse(hub, having, tmp_path):
    agent = having("pinned").agent()

    def again(before):
        return drafting(agent, CASES, "cases.csv", predecessor=before.run)

    done = drafting(agent, CASES, "cases.csv")
    done.complete(draft())
    still_open = again(done)
    hub.install(extension(tmp_path, "pinned", ("sleep ", "pause "), version="1.1"))
    with pytest.raises(HubError, match="Unfinished runs use pinned"):
        hub.pack_admin.remove(hub.operator, "pinned", "1.0")
    later = again(done)
    assert (still_open.started["reused"], later.started["reused"]) == (2, 0)
    assert counts(still_open.complete(draft()), "pinned.rules")["violated"] == 1
    assert counts(later.complete(draft()), "pinned.rules")["violated"] == 0
    assert hub.pack_admin.remove(hub.operator, "pinned", "1.0")["removed"] == ["1.0"]


def test_the_format_template_reads_a_file_as_saved_and_names_its_lines(hub, having, tmp_path):
    member, path = having("saved", kind="format"), tmp_path / "a.cases"
    text = "登录 | 提交表单 | 显示首页\r\n\r\n支付 | 待补充 | 显示订单\r\n"
    for encoding in ("utf-8", "gb18030", "utf-16"):
        path.write_bytes(text.encode(encoding))
        said = hub.run("check", path, "--user", member.name).stdout
        assert "a.cases:3: " in said and "“支付”" in said, encoding


def test_the_gate_reads_with_its_users_extensions_and_wants_them(hub, having, tmp_path):
    member, path = having("gated", kind="format"), tmp_path / "a.cases"
    path.write_text("Gate it | Send the form | It opens\n")

    def gate():
        wanted = ("--task", "case-review.verify", "--expect", "verdict=PASS", "--json")
        return json.loads(hub.run("gate", path, "--user", member.name, *wanted).stdout)

    reviewed(member, path)
    assert gate()["reason"] == gate_on_cases(member, path) == "passed"
    hub.install(extension(tmp_path, "stricter"))
    hub.people.assign(hub.operator, member.name, ["stricter"])
    assert (gate()["reason"], "stricter" in gate()["message"]) == ("extension_missing", True)
    assert gate_on_cases(member, path) == "extension_missing"
    reviewed(member, path)
    assert gate()["reason"] == gate_on_cases(member, path) == "passed"


def reviewed(member, path):
    receipt = drafting(member.agent(), path.read_text(), path.name).complete(draft())
    second = verifying(member.agent("verifying", "model-b"), receipt)
    second.complete(second.verification())


def gate_on_cases(member, path):
    return json.loads(member.hub.run("gate", path, "--user", member.name, "--json").stdout)[
        "reason"
    ]


def test_the_gate_on_cases_applies_an_extensions_rules_now(having, tmp_path):
    member = having("pauses", (LOOP, "    for case in [*cases_of(items)][1:]:"))
    path, rows = tmp_path / "a.csv", ["Boot,Sleep 5,It is up", "Stop,Halt it,It is down"]
    path.write_text("\n".join(["Title,Steps,Expected", *rows]))
    reviewed(member, path)
    assert gate_on_cases(member, path) == "passed"
    path.write_text("\n".join(["Title,Steps,Expected", *rows[::-1]]))
    assert gate_on_cases(member, path) == "unreviewed_faults"


def test_the_gate_on_cases_passes_nothing_that_an_extension_failed_on(having, tmp_path):
    member, path = having("divides", (LOOP, f"    1 / 0\n{LOOP}")), tmp_path / "a.csv"
    path.write_text(CASES)
    reviewed(member, path)
    assert gate_on_cases(member, path) == "extension_missing"


def test_review_reads_an_extensions_format_and_starts_no_round_twice(hub, having, tmp_path):
    member, path = having("piped", kind="format"), tmp_path / "a.cases"
    path.write_text("Review it | Send the form | It opens\n")
    agent = f"command:{sys.executable} {scripted_reviewer.__file__} {tmp_path / 'agents.log'}"
    agents = ("--drafter", agent, "--verifier", agent, "--output", tmp_path / "report.md")
    rounds = [
        json.loads(hub.run("review", path, *agents, "--user", member.name, "--json").stdout)
        for _ in range(2)
    ]
    assert rounds[0]["verification"] == rounds[1]["verification"] is not None
    assert gate_on_cases(member, path) == "passed"


def test_its_findings_stay_open_while_it_fails(hub, having, tmp_path):
    fails = f"{LOOP}\n        assert case.title != 'Break it'"
    member, path = having("touchy", (LOOP, fails)), tmp_path / "a.csv"
    as_member = ("--user", member.name)

    def checked(*more):
        path.write_text("\n".join(["Title,Steps,Expected", "Boot,Sleep 5,It is up", *more]))
        run = json.loads(hub.run("check", path, *as_member, "--json").stdout)["run"]
        (found,) = hub.command("finding", "list", run, *as_member)["findings"]
        return run, (found["key"], found["status"], "not_rechecked" in found)

    _, (key, *_) = checked()
    run, state = checked("Break it,Hit it,It is down")
    assert state == (key, "open", True)
    assert "failed in this round" in hub.run("finding", "dismiss", key, "--reason", "x").stderr
    assert "Not rechecked" in hub.run("run", "report", run).stdout
    junit, sarif = (hub.run("run", "report", run, "--format", f).stdout for f in ("junit", "sarif"))
    assert JUnitXml.fromstring(junit.encode()).errors == 1
    assert not json.loads(sarif)["runs"][0]["invocations"][0]["executionSuccessful"]
    assert checked()[1] == (key, "open", False)


def test_faults_are_planted_in_the_cases_of_its_format(hub, having, tmp_path):
    member, folder = having("sown", kind="format"), tmp_path / "cases"
    folder.mkdir()
    titles = [f"Open door {n}" for n in range(20)]
    (folder / "a.cases").write_text("".join(f"{t} | Press {t} | It is open\n" for t in titles))
    (folder / "b.csv").write_text(CASES)
    for target in (folder, folder / "a.cases"):
        made = hub.command("eval", "plant", target, "--seed", "1", "--user", member.name)
        assert all(title in Path(made["copy"]).read_text() for title in titles)


def test_every_implementation_in_one_pack_counts(having):
    second = """@hookimpl(specname="hub_apply_rules")
def another_rule(items, run=None):
    return [case.fault(FIXED_WAIT) for case in cases_of(items) if run.task == "check"]

@hookimpl
def hub_manifest"""
    run = checking(having("twice", ("@hookimpl\ndef hub_manifest", second)))
    assert faults(run).count("twice.fixed_wait") == 3


UNSOUND = {
    "sound": ("rules", (), None),
    "blind": ("rules", [("sleep ", "nap ")], "finds nothing in its bad example"),
    "fussy": ("rules", [("sleep \\d", ".")], "finds something in its good example"),
    "lost": ("rules", [('["case-review"]', '["nothing"]')], "No workflow pack nothing"),
    "crashes": ("rules", [first("1 / 0")], "ZeroDivisionError"),
    "reads": ("format", WITH_READER, None),
    "unshown": ("format", [("files=files", "")], "text/x-unshown has no example"),
    "unread": ("format", WITH_READER[:1], "hub_read_items has no example"),
}


@pytest.mark.parametrize("name", UNSOUND)
def test_pack_check_plays_an_extensions_examples(hub, tmp_path, name):
    kind, edits, wanted = UNSOUND[name]
    hub.install(extension(tmp_path, name, *edits, kind=kind))
    found = [each.message.en for each in check_pack(hub.admin, hub.packs.named(name)).problems]
    assert [wanted in each for each in found] == [True] * bool(wanted), found


def test_a_rule_with_another_packs_code_is_not_installed(hub, tmp_path):
    with pytest.raises(HubError, match=r"case-review\.fixed_wait"):
        hub.install(extension(tmp_path, "thief", ("thief.fixed", "case-review.fixed")))


def test_a_second_check_task_leaves_the_default_alone(hub, tmp_path):
    no_model = ('name="review",', 'name="review", needs_model=False,')
    hub.install(pack_wheel(tmp_path, "aaa", "1.0", no_model, in_manifest('check_task="review"')))
    assert hub.file_checks.check_task(hub.operator) == "case-review.check"


def test_a_pack_from_the_template_of_1_0_0_still_works(hub, member_of, tmp_path):
    path = "d9813bf:hub-plugins/src/circle_hub_plugins/template/files/workflow/pack.py.tmpl"
    shown = subprocess.run(["git", "show", path], cwd=ROOT, capture_output=True, text=True)
    if shown.returncode:
        pytest.skip("git's history is absent")
    files = {"old.py": Template(shown.stdout).substitute(name="old")}
    requires = ["circle-hub-plugins>=1,<2"]
    hub.install(wheel(tmp_path, "circle-hub-pack-old", "1.0", files, requires, "old = old"))
    agent = member_of(hub, packs=["old"]).agent()
    assert finish(agent, review(agent, "old"))["outcome"] == {"comments": 0}


def test_its_format_and_its_reader_serve_the_files_of_a_folder(hub, having):
    files = {"a.csv": CASES, "b/b.cases": "Log in | Send it | It opens\n", "c.txt": "Go => Gone\n"}
    packed = pack_files([(k, v.encode()) for k, v in files.items()], hub.settings.limit)
    run = checking(having("foldered", *WITH_READER, kind="format"), packed.data, packed.name)
    assert [(item["file"], item["title"]) for item in run.items] == [
        ("a.csv", "Boot"),
        ("a.csv", "Stop"),
        ("c.txt", "Go"),
        ("b/b.cases", "Log in"),
    ]
    said = run.agent.call("resolve_reference", run=run.run, **run.at(3))
    assert said["errors"] == []


def test_a_finding_in_its_format_is_no_longer_checked_once_it_is_removed(hub, having, tmp_path):
    member, folder = having("gone", kind="format"), tmp_path / "cases"
    folder_of(folder, {"a.cases": "Pay | Press Pay | TBD\n", "b.md": written(1)})

    def found():
        (each,) = checked_at(hub, hub.local_caller(member.name), folder)["findings"]
        return each["status"], "unchecked" in each

    assert found() == ("open", False)
    hub.command("pack", "remove", "gone")
    assert found() == ("fixed", True)
