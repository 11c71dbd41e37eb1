import time
from contextlib import ExitStack

import pytest
from hub_serving import Served
from hub_systems import Admin
from sqlalchemy import update

from circle_hub.admin import Job
from circle_hub.records import tables
from circle_hub_contracts import HubError
from circle_hub_demo.simulators import BuildSite, Listing, SiteBuild
from circle_hub_pack_famx import samples


def until(found):
    deadline = time.monotonic() + 60
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def test_three_hubs_run_each_job_once(tmp_path, new_database):
    url, done = new_database(), []
    actions = {"note": Job(lambda _caller, given: done.append(given["n"]))}
    with ExitStack() as stack:
        hubs = [stack.enter_context(Admin(tmp_path / "data", url)) for _ in range(3)]
        for number in range(20):
            hubs[0].schedule.set_job(hubs[0].caller, f"job{number}", "now", "note", {"n": number})
        assert done == []
        with ExitStack() as running:
            for hub in hubs:
                running.enter_context(hub.schedule.running(actions))
            hubs[0].schedule.set_job(hubs[0].caller, "late", "now", "note", {"n": 20})
            until(
                lambda: (
                    len(set(done)) == 21
                    and not hubs[0].schedule.list_jobs(
                        hubs[0].caller,
                    )
                )
            )
    assert sorted(done) == list(range(21))


def test_a_job_that_fails_says_why_and_runs_again(admin):
    tries = []

    def fail(_caller, _arguments):
        tries.append(1)
        admin.connectors.resources.named("absent")

    with admin.schedule.running({"failing": Job(fail, "1s")}):
        until(lambda: len(tries) > 1)
    job = admin.schedule.set_job(admin.caller, "failing", "off")
    assert "absent" in job["problem"] and job["last"] and job["next"] is None


def test_times_are_cron_or_intervals_and_an_admins_choice_outlives_a_restart(admin):
    admin.schedule.add_defaults(admin.jobs)
    assert (
        "T03:30:00"
        in admin.schedule.set_job(admin.caller, "knowledge.sync", "30 3 * * SUN")["next"]
    )
    for wrong in ("30 3 * * 8", "* * * * * *", "daily", "0s", "61 * * * *", "now", ""):
        with pytest.raises(HubError, match="not understood"):
            admin.schedule.set_job(admin.caller, "knowledge.sync", wrong)
    admin.schedule.add_defaults(admin.jobs)
    whens = {job["name"]: job["when"] for job in admin.schedule.list_jobs(admin.caller)}
    assert whens["knowledge.sync"] == "30 3 * * sun"


def test_serve_syncs_when_asked_and_on_its_schedule(tmp_path):
    listing = Listing("rel_famx_10_6.html", [SiteBuild("Rel_FAMX_10_6_0_1")])
    tree = samples.command_tree(samples.invent(1, 5))
    with BuildSite([listing], lambda _: tree) as site, Served(tmp_path / "data") as hub:
        admin = Admin(hub=hub.admin)
        admin.add("builds", "build-site", url=site.url)
        admin.syncing.start_sync(admin.caller, "FAMY")
        assert (
            until(lambda: admin.syncing.last_sync(admin.caller, "famx"))["counts"]["produced"] == 1
        )
        listing.builds.append(SiteBuild("Rel_FAMX_10_6_0_2"))
        hub.command("schedule", "set", "knowledge.sync", "1s")
        until(lambda: hub.knowledge.lock("famx", "10.6").build.endswith("_2"))


def test_a_job_whose_row_was_edited_stops_no_other(admin):
    done = []
    for name, when in (("edited", "1d"), ("sound", "now")):
        admin.schedule.set_job(admin.caller, name, when, "note", {"name": name})
    with admin.store.write() as connection:
        row = update(tables.jobs).where(tables.jobs.c.name == "edited")
        connection.execute(row.values(timing="often", next_at="2001-01-01T00:00:00.000000Z"))
    actions = {"note": Job(lambda _caller, given: done.append(given["name"]))}
    with admin.schedule.running(actions):
        until(lambda: done)
    job = next(each for each in admin.schedule.list_jobs(admin.caller) if each["name"] == "edited")
    admin.schedule.set_job(admin.caller, "edited", "off")
    assert (done, job["next"]) == (["sound"], None) and "not understood" in job["problem"]
