import random
import time
from collections import Counter

from hub_mishaps import full_disk, is_on_schedule, stopped, suffer
from hub_team import Team, machines


def conclude(team, started):
    assert team.faults() == []
    print(
        f"{len(team.receipts) // 2} reviews, {team.answered} calls,",
        f"{time.monotonic() - started:.0f} s; repeated:",
        dict(Counter(each[:60] for each in team.setbacks)),
    )


def test_postgresql_restarts_under_load(postgres, tmp_path):
    with machines(tmp_path, 1, postgres.new_database()) as (hub,):
        hub.schedule.set_job(hub.operator, "seal", "1s")
        team, started, chance = Team([hub], 10), time.monotonic(), random.Random(0)
        with team.reviewing(10):
            for _ in range(10):
                suffer(team, stopped(postgres, chance.uniform(0, 2.5)), 60)
        assert (len(team.receipts), "cut off" in team.setbacks) == (200, False)
        assert is_on_schedule(hub)
        conclude(team, started)


def test_the_object_store_is_killed_under_load(postgres, minio, tmp_path):
    with machines(tmp_path, 1, postgres.new_database(), **minio.new_place()) as (hub,):
        team, started = Team([hub], 10), time.monotonic()
        with team.reviewing(5):
            for _ in range(5):
                suffer(team, stopped(minio), 60)
        assert (len(team.receipts), "cut off" in team.setbacks) == (100, False)
        conclude(team, started)


def test_the_disk_is_full_again_and_again(new_database, tmp_path):
    with machines(tmp_path, 1, new_database()) as (hub,):
        hub.schedule.set_job(hub.operator, "seal", "1s")
        team, started = Team([hub], 10), time.monotonic()
        with team.reviewing(10):
            for size in (0, 1, 100, 500, 2000) * 2:
                suffer(team, full_disk(hub, size), 50)
        assert (len(team.receipts), "cut off" in team.setbacks) == (200, False)
        assert is_on_schedule(hub)
        assert hub.log()  # Each line is whole.
        conclude(team, started)


def test_50_agents_on_two_processes_of_which_one_is_killed(postgres, minio, tmp_path):
    with machines(tmp_path, 2, postgres.new_database(), **minio.new_place()) as hubs:
        first, second = hubs
        second.schedule.set_job(second.operator, "seal", "2s")
        team, started = Team(hubs, 50, cases=200), time.monotonic()
        with team.reviewing(3):
            team.wait_for(lambda: len(team.receipts) >= 20)
            assert second.integrity.verify_records(second.operator)["errors"] == []
            team.wait_for(lambda: len(team.receipts) >= 120)
            assert team.setbacks == []
            first.process.kill()
        assert (len(team.receipts), set(team.setbacks)) == (300, {"cut off"})
        assert min(len(hub.log()) for hub in hubs) > 300
        conclude(team, started)
