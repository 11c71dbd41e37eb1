import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hub_forking import ForkedHub
from hub_programs import SHARED_DATA
from hub_reviews import case, draft, mind_map, module, plain_map


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    return ForkedHub(tmp_path_factory.mktemp("shell") / "data", {"CIRCLE_HUB_LANG": "en"})


def test_check_exits_by_what_it_finds(hub, tmp_path):
    files = {
        "clean.km": plain_map(),
        "faulty.km": mind_map(module(1, case(1), case(1, id="x"))),
        "broken.km": "{",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    done = [hub.run("check", tmp_path / name, "--json") for name in (*files, "absent.km")]
    assert [each.returncode for each in done] == [0, 1, 2, 2]
    read = ["run", "projection", "items", "facts", "findings", "errors"]
    unread = ["projection", "items", "facts", "errors"]
    assert [[*json.loads(each.stdout)] for each in done] == [read, read, unread, unread]
    shown = hub.run("check", *(tmp_path / name for name in files), "--set", "case_rule=tags")
    assert "4 items, by the rule tags" in shown.stdout
    assert "case-review.duplicate_case" in shown.stdout
    assert "PARSE_FAILED" in shown.stderr and "Traceback" not in shown.stderr


@pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="the real files are absent")
def test_every_real_file_gives_its_listed_cases(hub):
    titles = json.loads((SHARED_DATA / "titles.json").read_text())
    refused = ["maps/kityminder-unmarked.km", "tables/zentao-header-only.csv"]
    done = hub.run("check", *(SHARED_DATA / name for name in (*titles, *refused)), "--json")
    found = json.loads(done.stdout)["files"]
    assert [[item["title"] for item in each["items"]] for each in found[:-2]] == list(
        titles.values()
    )
    assert [each["errors"][0]["code"] for each in found[-2:]] == ["PROJECTION_FAILED"] * 2


def test_a_member_reviews_from_the_shell_and_sees_only_their_runs(hub, tmp_path):
    hub.command("user", "add", "tester")
    hub.command("user", "assign", "tester", "case-review")
    (tmp_path / "a.km").write_text(plain_map())

    def call(tool, **arguments):
        return hub.command(
            "call", tool, "-", "--user", "tester", "--session", "s", stdin=json.dumps(arguments)
        )

    run = call(
        "start_run",
        task="case-review.draft",
        target=call("upload_file", path=str(tmp_path / "a.km"))["ref"],
    )["run"]
    call("get_nodes", run=run)
    receipt = call("submit_result", run=run, result=draft(), model="m")
    assert [each["run"] for each in hub.command("run", "list", "--user", "tester")["runs"]] == [run]
    assert hub.command("run", "show", run)["receipt"] == receipt
    assert "level=P4" in hub.run("run", "show", run).stdout
    assert hub.run("--lang", "zh", "run", "report", run, "--format", "md").stdout.startswith("# ")


def test_a_token_is_shown_once_and_can_be_revoked(hub):
    created = hub.command("token", "create", "operator")
    hub.command("token", "revoke", created["id"])
    listed = hub.command("token", "list")["tokens"]
    assert [(each["id"], each["revoked"]) for each in listed] == [(created["id"], True)]
    stored = b"".join(path.read_bytes() for path in hub.data.rglob("*") if path.is_file())
    assert created["token"].encode() not in stored


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["call", "get_nodes", '{"run": "x"}'], 1),
        (["call", "get_nodes", "{run"], 2),
        (["user", "add", "two words"], 2),
        (["user", "assign", "operator", "no-such"], 2),
        (["--lang", "fr", "user", "list"], 2),
        (["run", "show", "run_x"], 1),
    ],
)
def test_a_mistake_gets_a_fix_and_no_traceback(hub, arguments, status):
    done = hub.run(*arguments, "--json")
    assert (done.returncode, done.stderr) == (status, "")
    assert json.loads(done.stdout)["errors"][0]["fix"]


def test_connect_prints_what_each_client_reads(hub):
    url = "http://127.0.0.1:8731/mcp"
    assert (
        json.loads(hub.run("connect", "claude-code").stdout)["mcpServers"]["circle-hub"]["url"]
        == url
    )
    assert (
        tomllib.loads(hub.run("connect", "codex").stdout)["mcp_servers"]["circle-hub"]["url"] == url
    )


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "circle_hub", "--help"]
    imported = {
        line.rpartition("|")[2].strip()
        for line in subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"mcp", "sqlalchemy", "pydantic", "rich"}


def test_the_demo_ends_in_a_verified_review_and_its_report(hub):
    done = hub.run("demo", "--json")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    for step in (
        "scripts, not models",
        "review agile:mindmap:4711",
        "QUOTE_MISMATCH",
        "COMMAND_CLAIM_REFUTED",
        "NOT_PERMITTED",
        "Drafter: command:",
    ):
        assert step in done.stderr
    assert summary["outcome"] == {"verdict": "PARTIAL", "level": "P6"}
    assert "scripted-verifier" in Path(summary["report"]).read_text()
