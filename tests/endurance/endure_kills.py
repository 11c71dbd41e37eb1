from contextlib import closing

from hub_crashing import kill_during_writes, lost
from hub_serving import Served

from circle_hub.service import custody, people

KILLS = 200


def test_nothing_acknowledged_is_lost_to_200_kills(new_database, tmp_path):
    hub = Served(tmp_path / "data", new_database(), rate=0)
    with closing(hub.admin):
        token = people.create_token(hub.engine, hub.operator, "operator")["token"]
        acknowledged = kill_during_writes(hub, token, KILLS)
        assert len(acknowledged) >= 9 * KILLS
        assert lost(hub.admin, acknowledged) == []
        records = custody.verify_records(hub.engine, hub.operator)["records"]
    print(f"{KILLS} kills, {len(acknowledged)} acknowledged writes, {records} records, none lost")
