from hub_crashing import kill_during_writes, lost
from hub_serving import Served

KILLS = 200


def test_nothing_acknowledged_is_lost_to_200_kills(new_database, tmp_path):
    hub = Served(tmp_path / "data", new_database(), rate=0)
    token = hub.command("token", "create", "operator")["token"]
    acknowledged = kill_during_writes(hub, token, KILLS)
    assert len(acknowledged) >= 9 * KILLS
    with hub:
        assert lost(hub, token, acknowledged) == []
        records = hub.command("verify")["records"]
    print(f"{KILLS} kills, {len(acknowledged)} acknowledged writes, {records} records, none lost")
