"""A folder is one target, for `check`, for agents and for the gate."""

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

import pytest
from hub_checks import checked_at
from hub_folders import folder_of, written
from hub_programs import SHARED_DATA
from hub_reviews import MANUAL, begin, cite, codes, draft, finding, plain_map
from hub_rounds import FolderTeam, raised, row, workbook
from junitparser import JUnitXml

from circle_hub.documents import Documents
from circle_hub.packs import Packs
from circle_hub.records import Objects
from circle_hub.wording import MESSAGES
from circle_hub_contracts import Limits
from circle_hub_plugins.local import pack_folder

TABLE = 'ID,Title,Steps,Expected\n1,Pay,"1. Open\n2. Pay",Paid\n2,Refund,Click Refund,\n'
MIXED = {
    "README.md": "# Our cases\n\nRun them before a release.\n",
    "logo.png": b"\x89PNG\0",
    "tool.py": "# Steps:\n# Expected: nothing\n",
    "package.json": '{"name": "cases"}',
    "cart/one.md": written(1),
    "cart/deep/two.md": written(2, expected=""),
    "pay & ship/table.csv": TABLE,
    "pay & ship/book.xlsx": workbook([row(7)]),
    "map.km": plain_map(1).replace("option 1", "option 9"),
}
EMPTY, UNREADABLE = "case-review.empty_expected", "case-review.unreadable_file"
needs_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="needs the shared data")


def check(tester, path, **flags):
    caller = tester.hub.local_caller(tester.name)
    return checked_at(tester.hub, caller, path, **flags)


def faults(body, *wanted):
    files = {item["id"]: item["file"] for item in body["items"]}
    return [
        (fact["code"], files.get(fact["item"]) or fact["data"]["file"])
        for fact in body["facts"]
        if fact["state"] == "violated" and fact["code"] in wanted
    ]


def report(tester, run, kind, path=None):
    return tester.hub.history.report_file(tester.hub.operator, run, kind, path).data


def test_a_folder_of_many_kinds_of_file_is_one_run(tester, tmp_path):
    done = tester.hub.run("check", folder_of(tmp_path, MIXED), "--json", "--user", tester.name)
    body = json.loads(done.stdout)
    assert done.returncode == 1
    assert [(item["file"], item["path"], item["title"]) for item in body["items"]] == [
        ("map.km", ["Session timeouts", "Module 1"], "Set option 9"),
        ("cart/one.md", ["cart"], "Set option 1"),
        ("cart/deep/two.md", ["cart", "deep"], "Set option 2"),
        ("pay & ship/book.xlsx", ["pay & ship", "Timeouts"], "Set option 7"),
        ("pay & ship/table.csv", ["pay & ship"], "Pay"),
        ("pay & ship/table.csv", ["pay & ship"], "Refund"),
    ]
    assert body["projection"]["skipped"] == ["README.md", "logo.png", "package.json", "tool.py"]
    assert faults(body, EMPTY) == [(EMPTY, "cart/deep/two.md"), (EMPTY, "pay & ship/table.csv")]


def test_a_zip_reads_as_its_folder_does(tester, tmp_path):
    with ZipFile(tmp_path / "cases.zip", "w") as archive:
        for name, content in reversed(MIXED.items()):
            archive.writestr(name, content)
        archive.writestr("__MACOSX/cart/._one.md", b"\0\5")
    folder, zipped = (
        [item | {"id": 0, "ref": item["ref"].partition("#")[2]} for item in body["items"]]
        for path in (folder_of(tmp_path / "cases", MIXED), tmp_path / "cases.zip")
        for body in [check(tester, path)]
    )
    assert folder == zipped


def test_every_report_names_the_files_and_sarif_their_lines(tester, tmp_path):
    run = check(tester, folder_of(tmp_path, MIXED | {"cart/cut.xlsx": b"PK\3\4cut"}))["run"]

    def places(path):
        results = json.loads(report(tester, run, "sarif", path))["runs"][0]["results"]
        found = (r for r in results if r["ruleId"] in (EMPTY, UNREADABLE))
        at = (each["locations"][0]["physicalLocation"] for each in found)
        return {(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in at}

    wanted = {("cart/deep/two.md", 1), ("pay%20%26%20ship/table.csv", 4), ("cart/cut.xlsx", 1)}
    assert places(None) == wanted
    assert places("qa/cases") == {(f"qa/cases/{uri}", line) for uri, line in wanted}
    (suite,) = JUnitXml.fromstring(report(tester, run, "junit"))
    failed = {each.name: each.classname for each in suite if not each.is_passed}
    assert failed["Refund"].endswith("pay & ship / table.csv")
    assert {"Set option 2", "cut.xlsx"} <= failed.keys()
    for kind in ("md", "html"):
        assert b"two.md" in report(tester, run, kind)
    sheets = ZipFile(BytesIO(report(tester, run, "xlsx")))
    assert any(b"two.md" in sheets.read(name) for name in sheets.namelist())


def test_an_unreadable_file_is_its_own_fault(tester, tmp_path):
    broken = {
        "a.xlsx": b"no workbook",
        "b.feature": "Feature: A\n  Scenario: B\n    Given c\n  what\n  Feature: D\n",
        "c.md": "---\ntitle: a: b\n---\n## Steps\n1. Go\n",
        "d.km": '{"root": {"data": {"text": "No marks"}, "children": []}}',
    }
    body = check(tester, folder_of(tmp_path, broken | {"e.md": written(1), "f.md": ""}))
    assert [item["file"] for item in body["items"]] == ["e.md"]
    assert faults(body, UNREADABLE) == [(UNREADABLE, name) for name in broken]
    (tmp_path / "e.md").unlink()
    errors = check(tester, tmp_path)["errors"]
    assert {each["code"] for each in errors} == {"PROJECTION_FAILED"}
    assert [each["message"].partition(":")[0] for each in errors[:4]] == [*broken]


def test_a_workbook_with_no_bytes_is_damaged_but_a_link_to_one_is_skipped(tester, tmp_path):
    files = {"a.md": written(1), "lost.XLSX": b"", "lost.xmind": b"", "new.csv": b""}
    (folder_of(tmp_path, files) / "link.xlsx").symlink_to("lost.XLSX")
    body = check(tester, tmp_path)
    assert faults(body, UNREADABLE) == [(UNREADABLE, "lost.XLSX"), (UNREADABLE, "lost.xmind")]
    assert body["projection"]["skipped"] == ["link.xlsx", "new.csv"]


def test_duplicates_are_found_across_files_but_row_numbers_are_none(tester, tmp_path):
    files = {
        "a/1.md": written(1),
        "a/copy.md": written(1).replace("TC-1", "TC-5"),
        "b/copy.md": written(1),
        "c/on-purpose.md": written(1).replace("TC-1", "TC-6"),
        "t/one.csv": TABLE,
        "t/two.csv": TABLE.replace("Pay", "Ship").replace("Refund", "Return"),
    }
    same, same_id = "case-review.duplicate_case", "case-review.duplicate_autoid"
    assert faults(check(tester, folder_of(tmp_path, files)), same, same_id) == [
        (same, "a/copy.md"),
        (same, "b/copy.md"),
        (same_id, "b/copy.md"),
    ]


def test_a_setting_is_for_the_files_that_it_fits(tester, tmp_path):
    odd = "Title,Alpha,Omega\nPay by card,Press the Pay button,The order number is shown\n"
    outline = "# Shop\n\n- Cart\n  - Add an item\n    - Press Add\n      - It is in the cart\n"
    files = {"odd.csv": odd, "plain.csv": TABLE, "one.md": written(1), "outline.md": outline}
    folder = folder_of(tmp_path, files | {"README.md": outline})
    (fact,) = (f for f in check(tester, folder)["facts"] if f["code"] == UNREADABLE)
    columns = json.loads(re.search(r"columns=(\{.*\})", fact["message"])[1])
    body = check(tester, folder, parameters={"columns": columns, "case_rule": "depth"})
    titles = [item["title"] for item in body["items"]]
    assert titles == ["Pay by card", "Set option 1", "Add an item", "Pay", "Refund"]
    assert body["items"][0]["steps"][0]["expected"] == ["The order number is shown"]


def test_a_check_continues_the_last_and_a_key_survives_a_renamed_file(tester, tmp_path):
    folder = folder_of(tmp_path, {f"a/{n}.md": written(n, expected="") for n in (1, 2)})
    first = {f["case"]["autoid"]: f["key"] for f in check(tester, folder)["findings"]}
    (folder / "b").mkdir()
    (folder / "a/1.md").rename(folder / "b/renamed.md")
    folder_of(folder, {"a/2.md": written(2), "a/0.md": written(3, expected="")})
    found = {f["case"]["autoid"]: f for f in check(tester, folder)["findings"]}
    assert {name: f["change"] for name, f in found.items()} == {
        "TC-1": "unchanged",
        "TC-2": "fixed",
        "TC-3": "new",
    }
    assert {name: found[name]["key"] for name in first} == first
    assert "entry=b/renamed.md" in found["TC-1"]["ref"]


def test_only_the_batch_of_a_changed_file_is_read_again(tester, tmp_path, monkeypatch):
    folder = folder_of(tmp_path, {f"m{n % 7}/{n}.md": written(n) for n in range(1_000, 1_700)})
    read, own = [], Packs.read_members
    monkeypatch.setattr(Packs, "read_members", lambda *a: read.extend(a[3]) or own(*a))
    assert len(check(tester, folder)["items"]) == len(read) == 700
    read.clear()
    body = check(tester, folder_of(folder, {"m0/0.md": written(0, expected="")}))
    assert "m0/0.md" in read
    assert len(read) < 300
    assert faults(body, EMPTY) == [(EMPTY, "m0/0.md")]
    last = body["items"][-1]
    said = tester.agent().call("resolve_reference", ref=last["ref"], run=body["run"])
    assert last["title"] in json.dumps(said)


def test_a_damaged_batch_in_the_cache_is_read_again(tester, tmp_path, monkeypatch):
    folder = folder_of(tmp_path, {f"{n}.md": written(n, "Damaged") for n in range(2_000, 2_005)})
    objects, cached, own = tester.hub.store.objects, [], Objects.put_cached
    monkeypatch.setattr(Objects, "put_cached", lambda *a: cached.append(own(*a)) or cached[-1])
    before = check(tester, folder)
    objects.place.write(f"{cached[0]}.zst", b"")
    assert objects.find(cached[0]) is None
    assert check(tester, folder)["items"] == before["items"]
    assert objects.find(cached[0])


def test_a_full_disk_while_the_pack_works_leaves_no_reply_for_the_next_check(
    tester, tmp_path, monkeypatch
):
    def full(*_):
        raise MESSAGES.error("disk_failed", cause="No space left on device")

    first = folder_of(tmp_path / "first", {"a.md": written(3_001)})
    second = folder_of(tmp_path / "second", {"b.md": written(3_002)})
    with monkeypatch.context() as patch:
        patch.setattr(Documents, "keep", full)
        assert "No space left" in check(tester, first)["errors"][0]["message"]
    assert [item["autoid"] for item in check(tester, second)["items"]] == ["TC-3002"]


def test_blocks_follow_folders_and_quotations_find_their_case(tester, tmp_path):
    files = {f"{name}/{n}.md": written(n) for name in ("cart", "pay") for n in range(3)}
    files["pay/table.csv"] = TABLE
    agent = tester.agent()
    target = agent.upload(*pack_folder(folder_of(tmp_path, files), Limits()))
    given = {"target": target, "parameters": {"block_size": 18}}
    whole = begin(agent, "case-review.draft", **given)
    assert [(b["title"], b["item_count"]) for b in whole.started["blocks"]] == [
        ("cart", 3),
        ("pay", 5),
    ]
    review = begin(agent, "case-review.draft", block="b2", **given)
    assert codes(review.submit(draft(finding(whole.at(0))), mode="check")) != []
    vague = finding(cite(target, "Set option 1"))
    assert codes(review.submit(draft(vague), mode="check")) == ["REFERENCE_AMBIGUOUS"]
    wrong = finding(cite(review.items[0]["ref"], "Enter the value 1"))
    assert codes(review.submit(draft(wrong), mode="check")) == ["QUOTE_MISMATCH"]
    in_text = finding(cite(review.items[1]["ref"], "Enter the value 1"))
    review.complete(draft(in_text, finding(cite(target, "Click Refund"), name="F2")))
    found = [f for f in review.view("findings") if f["by"] == "model"]
    assert [(f["case"]["title"], f["ref"].partition("#")[2]) for f in found] == [
        ("Set option 1", "entry=pay/1.md&lines=9-9"),
        ("Refund", "entry=pay/table.csv&row=1.3"),
    ]


def test_a_models_finding_follows_a_renamed_file_and_the_gate_the_folder(tester, tmp_path):
    team, files = FolderTeam(tester, tmp_path), {f"a/{n}.md": written(n) for n in (1, 2)}
    review = team.drafting(files)
    team.verify(review.complete(draft(raised(review, "F1", "Set option 2", "No limit is tried."))))
    (before,) = team.gate()["blocking"]

    review = team.drafting({"a/0 renamed.md": files["a/2.md"], "a/1.md": files["a/1.md"]})
    assert review.served == []
    team.verify(review.complete(draft()))
    (after,) = team.gate()["blocking"]
    assert (after["key"], after["change"]) == (before["key"], "unchanged")
    assert after["ref"].endswith("entry=a/0%20renamed.md&lines=2-2")

    assert team.run("finding", "dismiss", after["key"], "--reason", "Known.").returncode == 0
    folder_of(team.path, {"README.md": "# Notes\n"})
    assert team.gate()["passed"]
    folder_of(team.path, {"a/new.xlsx": "damaged"})
    assert team.gate()["reason"] == "unreadable_files"


def test_circle_hub_toml_gives_what_no_flag_does(tester, tmp_path):
    outline = "# Shop\n\n- Cart\n  - Add an item\n    - Press Add\n      - It is in the cart\n"
    settings = 'sources = ["docs"]\n\n[parameters]\ncase_rule = "depth"\ncase_depth = 2\n'
    files = {"circle-hub.toml": settings, "qa/shop.md": outline, "docs/manual.md": MANUAL}
    target = folder_of(tmp_path, files) / "qa/shop.md"
    body = check(tester, target)
    assert [item["title"] for item in body["items"]] == ["Add an item"]
    sources = tester.agent().nodes(run=body["run"], view="sources")
    assert ("docs.zip", "expected") in [(each["title"], each["role"]) for each in sources]
    assert check(tester, target, parameters={"case_depth": 1})["items"][0]["title"] == "Cart"
    said = tester.hub.run("check", target, "--user", tester.name).stdout
    assert "circle-hub.toml" in said
    assert "1. Press Add → It is in the cart" in said
    for wrong in ("case_dept = 2", 'case_depth = "two"'):
        folder_of(tmp_path, {"circle-hub.toml": settings.replace("case_depth = 2", wrong)})
        (error,) = check(tester, target)["errors"]
        assert "circle-hub.toml:5: " in error["message"]


def test_a_folder_with_cases_in_it_grounds_no_claim(tester, tmp_path):
    folder_of(tmp_path, {"a.csv": TABLE, "docs/manual.md": MANUAL, "docs/old.csv": TABLE})
    run = check(tester, tmp_path / "a.csv", sources=[tmp_path / "docs"])["run"]
    sources = tester.agent().nodes(run=run, view="sources")
    assert ("docs.zip", "hint") in [(each["title"], each["role"]) for each in sources]


def test_upload_file_takes_the_path_of_a_folder(tester, tmp_path):
    path = str(folder_of(tmp_path / "cases", MIXED))
    for named in ({}, {"name": "ours"}):
        arguments = json.dumps({"path": path, **named})
        done = tester.hub.run("call", "upload_file", arguments, "--user", tester.name)
        answer = json.loads(done.stdout)
        assert answer["media_type"] == "application/zip"
    assert len(begin(tester.agent(), "case-review.check", target=answer["ref"]).items) == 6


@needs_data
def test_the_public_folders_are_read_whole(tester):
    small = check(tester, SHARED_DATA / "folder")
    assert (len(small["items"]), len(small["projection"]["skipped"])) == (21, 2)
    large = check(tester, SHARED_DATA / "folder-large.zip")
    assert (len(large["items"]), len(faults(large, EMPTY))) == (1_809, 213)
    archive = ZipFile(SHARED_DATA / "folder-large.zip")
    for item in large["items"]:
        text, steps = archive.read(item["file"]).decode(), item.get("steps", [])
        assert ("**Precondition**" in text) <= ("precondition" in item), item["file"]
        if "**Expected**" in text:
            assert any(step.get("expected") for step in steps), item["file"]
        for step in steps:
            assert not re.search(r"^\*\*(Expected|Step \d+|Precondition)\*\*", step["text"], re.M)


def test_output_that_nobody_reads_changes_no_exit_code_but_a_full_disk_does(site, tmp_path):
    folder_of(tmp_path, {"a.md": written(1)})
    command = [sys.executable, "-m", "circle_hub", "check", tmp_path / "a.md", "--fresh"]
    gone, pipe = os.pipe()
    os.close(gone)
    with open(pipe, "wb") as unread, open("/dev/full", "wb") as full:  # noqa: PTH123
        left, failed = (
            subprocess.run(command, stdout=each, stderr=subprocess.PIPE, env=site.environment)
            for each in (unread, full)
        )
    assert (left.returncode, left.stderr) == (0, b"")
    assert failed.returncode == 2 and failed.stderr.startswith(b"INVALID_ARGUMENT: stdout")


def test_a_terminal_shows_a_bar_while_many_files_are_read(site, tmp_path):
    folder = folder_of(tmp_path, {f"{n}.md": written(n) for n in range(5_000, 5_400)})
    ours, terminal = pty.openpty()
    words = [sys.executable, "-m", "circle_hub", "--data", site.data, "check", folder]
    quiet, shown = subprocess.DEVNULL, b""
    with subprocess.Popen(words, stdout=quiet, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):  # Linux ends a terminal with an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"400/400" in shown
