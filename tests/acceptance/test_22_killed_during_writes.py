from hub_crashing import kill_during_writes, lost
from hub_serving import Served


def test_every_acknowledged_call_is_there_and_verify_passes(new_database, tmp_path):
    hub = Served(tmp_path / "data", new_database(), rate=0)
    token = hub.command("token", "create", "operator")["token"]
    acknowledged = kill_during_writes(hub, token, times=2)
    assert sum(tool == "submit_result" for tool, _, _ in acknowledged) >= 2
    with hub:
        assert lost(hub, token, acknowledged) == []
        assert len(lost(hub, token, [("get_nodes", {"run": "run_never"}, {"total": 1})])) == 1
