from pathlib import Path

import httpx2
import pytest
from hub_mishaps import full_disk, is_on_schedule, suffer
from hub_reviews import plain_map
from hub_team import Team, machines

from circle_hub_demo.scratch import ScratchHub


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


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_command_prints_no_traceback_when_its_log_cannot_be_written(tmp_path):
    hub = ScratchHub(tmp_path / "data", {"CIRCLE_HUB_LANG": "en"})
    hub.command("resource", "add", "gone", "--pack", "folder", "--set", f"path={tmp_path}/gone")
    log = hub.data / "logs" / "hub.log"
    assert hub.run("resource", "test", "gone").returncode == 1
    assert "could not be read" in log.read_text()
    log.unlink()
    log.symlink_to("/dev/full")
    tried = hub.run("resource", "test", "gone")
    assert (tried.returncode, "Traceback" in tried.stderr) == (1, False)
