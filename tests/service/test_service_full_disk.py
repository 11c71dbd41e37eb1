import httpx2
from hub_mishaps import full_disk, is_on_schedule, suffer
from hub_reviews import plain_map
from hub_team import Team, machines


def test_a_full_disk_is_a_clear_error_that_loses_nothing(tmp_path, member_of):
    with machines(tmp_path, 1, None) as (hub,), httpx2.Client(trust_env=False) as http:
        team = Team([hub], 2)
        with team.reviewing():
            suffer(team, full_disk(hub, 100), 6)
        assert "cut off" not in team.setbacks

        url = member_of(hub).agent().call("upload_file", name="a.km")["upload_url"]
        with full_disk(hub, 100):
            refused = http.put(url, content=plain_map())
        assert refused.status_code == 503
        assert "disk" in refused.json()["errors"][0]["fix"]
        assert http.put(url, content=plain_map()).status_code == 200
        assert (len(team.receipts), team.faults(), is_on_schedule(hub)) == (4, [], True)
