"""Two processes with a data directory each, on one PostgreSQL and one bucket."""

import shutil
import time
from contextlib import closing

import httpx2
import pytest
from hub_console import Client
from hub_mishaps import stopped, suffer
from hub_reviews import drafting, plain_map
from hub_team import Team, machines
from hub_wheels import finish, pack_wheel, review

from circle_hub import proof
from circle_hub.hub import Hub
from circle_hub.records import Kind, pointers, timestamp
from circle_hub_contracts import HubError


@pytest.fixture(scope="module")
def pair(postgres, minio, tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    with machines(folder, 2, postgres.new_database(), **minio.new_place()) as hubs:
        yield hubs


def elsewhere(hub, data, **changes):
    return Hub(hub.admin.settings.model_copy(update={"data": data, **changes}))


def test_an_upload_url_and_a_cursor_work_on_the_other_process(pair, member_of):
    first, second = pair
    member = member_of(first)
    here, there = member.agent(), member.agent(url=second.url)
    url = here.call("upload_file", name="a.km")["upload_url"]
    with httpx2.Client(trust_env=False) as http:
        ref = http.put(url.replace(first.url, second.url), content=plain_map(2)).json()["ref"]
        assert http.put(url, content=plain_map(2)).status_code == 404
    assert here.nodes(ref=ref)
    run = drafting(here, plain_map(300), read=False).run
    page = here.call("get_nodes", run=run)
    rest = there.nodes(run=run, cursor=page["next_cursor"])
    assert rest and len(page["nodes"] + rest) == 300
    assert [list(hub.data.glob("objects/*")) for hub in pair] == [[], []]


def test_a_sign_in_and_its_forms_work_on_the_other_process(pair, member_of):
    first, second = pair
    with Client(first, member_of(first, admin=True).token) as client:
        url = f"{second.url}/admin/people/add"
        assert client.post(url, data={"csrf": "0", "name": "new"}).status_code == 403
        assert client.post(url, data={"csrf": client.csrf, "name": "new"}).status_code == 303
    assert "new" in [user["name"] for user in first.people.list_users(first.operator)]


def test_a_pack_that_came_while_the_store_was_down_works_afterwards(
    pair, minio, member_of, tmp_path
):
    first, second = pair
    first.install(pack_wheel(tmp_path, "travels"))
    with stopped(minio):
        assert second.packs.named("travels") is None
        assert httpx2.get(f"{second.url}/healthz", trust_env=False).status_code == 503
    agent = member_of(first, packs=["travels"]).agent(url=second.url)
    assert finish(agent, review(agent, "travels"))["state"] == "completed"
    deadline = time.monotonic() + 20
    while second.packs.named("travels") is None:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_job_runs_on_one_machine_and_is_listed_on_both(pair):
    first, second = pair
    first.schedule.set_job(first.operator, "once", "now", "backup")
    deadline = time.monotonic() + 60
    while not second.backups.list_backups(second.operator):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    time.sleep(2.5)  # By when the other process has looked, too.
    assert len(first.backups.list_backups(first.operator)) == 1
    assert len([file for hub in pair for file in hub.data.glob("backups/*.zip")]) == 1


def test_each_machine_reads_the_others_secrets_and_prunes_its_own_logs(pair, member_of):
    first, second = pair
    sealed = first.connectors.vault.seal("not a real secret", "here")
    assert second.connectors.vault.unseal(sealed, "here") == "not a real secret"
    today = timestamp(second.store.clock())[:10]
    (second.data / "logs" / f"calls-{today}.jsonl").unlink(missing_ok=True)
    (old := second.data / "logs" / "calls-2001-01-01.jsonl").touch()
    member_of(second).agent().call("list_task_packs")
    assert not old.exists()


def test_a_machine_with_other_keys_or_other_objects_is_refused(pair, minio, postgres, tmp_path):
    first, _ = pair
    proof.seal(first.store)
    with pytest.raises(HubError, match="not those of this Hub's other processes"):
        elsewhere(first, tmp_path / "third")
    shutil.copytree(first.data / "keys", tmp_path / "third" / "keys", dirs_exist_ok=True)
    for wrong in (None, minio.new_place()["objects_url"]):
        with pytest.raises(HubError, match="not where this process looks"):
            elsewhere(first, tmp_path / "third", objects_url=wrong)
    for wrong in (None, postgres.new_database()):
        with pytest.raises(HubError, match="the Hub of another database"):
            elsewhere(first, tmp_path / "third", database_url=wrong)
    with closing(elsewhere(first, tmp_path / "third")) as third:
        assert third.integrity.verify_records(first.operator)["ok"]


def test_doctor_says_when_another_machine_has_another_pack(pair):
    hub = pair[0]

    def sharing():
        checks = hub.doctor.examine(hub.operator)["checks"]
        return next(each["problems"] for each in checks if each["check"] == "sharing")

    assert sharing() == []
    with hub.store.write() as connection:
        seen = pointers.get(connection, "pack-seen/case-review")
        pointers.put(connection, "pack-seen/case-review", seen | {"digest": "0" * 64})
    assert "differs from that on another machine" in sharing()[0]["message"]
    with hub.store.write() as connection:
        pointers.put(connection, "pack-seen/case-review", seen)


def test_reviews_outlast_a_restart_of_postgresql_and_a_killed_process(pair, postgres):
    first, second = pair
    team = Team(pair, 4)
    with team.reviewing(2):
        suffer(team, stopped(postgres), 8)
        team.wait_for(lambda: team.answered > 40)
        first.process.kill()
    assert (len(team.receipts), team.faults()) == (16, [])
    assert "cut off" in team.setbacks
    assert any(each.startswith("The database failed") for each in team.setbacks)
    assert second.store.find(Kind.ACTION, "seal")
