"""Cron means what crontab(5) says, and the jobs of 1.0.0 keep their times."""

import base64
import json
import pickle
import random
import tarfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hub_forking import ForkedHub

from circle_hub.admin import next_time

MONDAY, SUNDAY = 0, 6


@pytest.fixture
def hub(tmp_path):
    return ForkedHub(tmp_path / "data", {"CIRCLE_HUB_LANG": "en"})


def first_day(matches, after):
    """By trying each day's 03:00."""
    day = after.replace(hour=3, minute=0, second=0, microsecond=0)
    while day <= after or not matches(day):
        day += timedelta(days=1)
    return day


MEANINGS = {
    "0 3 1 * mon": lambda day: day.day == 1 or day.weekday() == MONDAY,
    "0 3 * * sun-thu": lambda day: day.weekday() not in (4, 5),
    "0 3 1 * +mon": lambda day: day.day == 1 and day.weekday() == MONDAY,
    "0 3 * * sat-sun": lambda day: day.weekday() >= 5,
    "0 3 * * sun-sun": lambda day: day.weekday() == SUNDAY,
    "0 3 * * 0": lambda day: day.weekday() == SUNDAY,
    "0 3 * * 7": lambda day: day.weekday() == SUNDAY,
    "0 3 last * *": lambda day: (day + timedelta(days=1)).day == 1,
    "0 3 29 feb *": lambda day: (day.month, day.day) == (2, 29),
    "0 3 31 2 mon": lambda day: day.month == 2 and day.weekday() == MONDAY,
}


@pytest.mark.parametrize("line", MEANINGS)
def test_a_line_is_next_due_on_the_first_day_that_it_means(line):
    chance = random.Random(line)
    for _ in range(30):
        now = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=chance.uniform(0, 1500))
        assert next_time(line, now) == first_day(MEANINGS[line], now)


def test_an_interval_keeps_its_rhythm_over_a_pause():
    due = datetime(2026, 1, 1, 3, tzinfo=UTC)
    assert next_time("1d", due + timedelta(days=2, hours=5), due) == due + timedelta(days=3)


def test_schedule_set_follows_crontab_and_refuses_what_never_runs(hub):
    for line in ("0 3 1 * mon", "0 3 * * sun-thu"):
        before = datetime.now(UTC)
        due = datetime.fromisoformat(hub.command("schedule", "set", "backup", line)["next"])
        assert due in (first_day(MEANINGS[line], now) for now in (before, datetime.now(UTC)))
    for line in ("0 0 31 2 *", "0 0 30 2 +mon"):
        done = hub.run("schedule", "set", "backup", line)
        assert done.returncode == 2 and "would never run" in done.stderr


def test_a_backups_pickled_jobs_keep_their_meaning_and_run_no_code(new_database, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    def row(name, state):
        pickled = base64.b64encode(pickle.dumps(state, 5)).decode()
        return json.dumps({"id": name, "next_run_time": None, "job_state": pickled}) + "\n"

    def job(when, **arguments):
        held = {"action": "seal", "arguments": arguments, "when": when}
        return {"trigger": Touches(), "kwargs": held}

    bomb = ["text"]
    for _ in range(60):
        bomb = [bomb, bomb]
    arguments = {"target": "用例.km", "parameters": {"n": [1, 2.5, None, True]}}
    added = [
        row("both", job("0 3 1 * mon", **arguments)),
        row("stepped", job("0 3 * jan-dec/2 sat-sun")),
        row("code", Touches()),
        row("bomb", job("1d", bomb=bomb)),
    ]
    with tarfile.open(Path(__file__).parents[1] / "releases" / "1.0.0.tar.xz") as release:
        release.extract("backup.zip", tmp_path, filter="tar")
    with (
        zipfile.ZipFile(tmp_path / "backup.zip") as old,
        zipfile.ZipFile(tmp_path / "edited.zip", "w") as edited,
    ):
        for name in old.namelist():
            more = "".join(added).encode() if name == "tables/jobs.jsonl" else b""
            edited.writestr(name, old.read(name) + more)

    hub = ForkedHub(tmp_path / "data", {"CIRCLE_HUB_DATABASE_URL": new_database() or ""})
    hub.command("restore", tmp_path / "edited.zip")
    jobs = {each["name"]: each for each in hub.command("schedule", "list")["jobs"]}
    assert (jobs["backup"]["when"], jobs["backup"]["next"]) == (
        "0 3 * * *",
        "2026-12-26T03:00:00.000000Z",
    )
    assert (jobs["both"]["when"], jobs["both"]["arguments"]) == ("0 3 1 * +mon", arguments)
    assert jobs["stepped"]["when"] == "0 3 * jan-dec sat-sun"
    assert not jobs.keys() & {"code", "bomb"} and not (tmp_path / "ran").exists()
