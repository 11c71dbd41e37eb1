import json
import plistlib
import shlex
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hub_forking import ForkedHub

from circle_hub.cli import main
from circle_hub.hub import Hub
from circle_hub.settings import Settings


@pytest.fixture
def hub(tmp_path):
    settings = Settings(data=tmp_path / "data", lang="en", backups_kept=2, log_days=3)
    with closing(Hub(settings, lambda: datetime.now(UTC).replace(2030, 1, 10))) as opened:
        yield opened


def troubles(hub):
    checks = hub.doctor.examine(hub.local_caller())["checks"]
    return {each["check"]: each["problems"][0]["fix"] for each in checks if each["status"] != "ok"}


def test_doctor_gives_a_fix_for_each_trouble_and_only_the_last_backups_are_kept(hub):
    assert list(troubles(hub)) == ["backup"]
    for _ in range(3):
        hub.jobs["backup"].perform(hub.local_caller(), {})
    assert (troubles(hub), len(list(hub.settings.data.glob("backups/*")))) == ({}, 2)
    key = hub.settings.data / "keys" / "signing.key"
    key.chmod(0o644)
    assert troubles(hub) == {"keys": f"chmod 600 {key}"}
    done = ForkedHub(hub.settings.data, {"CIRCLE_HUB_SANDBOX": "off"}).run("doctor")
    assert (done.returncode, "CIRCLE_HUB_SANDBOX=off" in done.stdout) == (1, True)


def test_old_log_files_go(hub):
    for day in ("06", "07", "10"):
        (hub.settings.data / "logs" / f"calls-2030-01-{day}.jsonl").touch()
    hub.jobs["prune-logs"].perform(hub.local_caller(), {})
    assert sorted(path.stem[-2:] for path in hub.settings.data.glob("logs/calls-*")) == ["07", "10"]


def test_a_unit_file_keeps_an_odd_path_as_one_word(tmp_path):
    shell = ForkedHub(tmp_path / 'a "b" 100%')
    job = plistlib.loads(shell.run("service", "launchd").stdout.encode())
    assert job["ProgramArguments"][-3:] == ["--data", str(shell.data), "serve"]
    (line,) = [
        each for each in shell.run("service", "systemd").stdout.splitlines() if "ExecStart" in each
    ]
    assert shlex.split(line.partition("=")[2].replace("%%", "%")) == job["ProgramArguments"]


def test_a_file_that_is_no_backup_restores_nothing(tmp_path):
    (tmp_path / "x.zip").write_text("no zip")
    done = ForkedHub(tmp_path / "data").run("restore", tmp_path / "x.zip")
    assert (done.returncode, done.stderr.partition(":")[0]) == (2, "PARSE_FAILED")


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_long_work_shows_a_bar_only_on_a_terminal(hub, capsys, monkeypatch, on_a_terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: on_a_terminal)
    monkeypatch.setenv("TERM", "xterm")
    words = ["--data", str(hub.settings.data), "--lang", "en", "verify", "--json"]
    monkeypatch.setattr("sys.argv", ["circle-hub", *words])
    with pytest.raises(SystemExit):
        main()
    printed = capsys.readouterr()
    assert json.loads(printed.out)["ok"] and ("Working" in printed.err) == on_a_terminal
