from circle_hub_contracts import Identity
from circle_hub_pack_famx import hub_identify


def test_an_appliance_is_known_by_its_serial_number_first():
    shown = (
        "Software: Rel_FAMY_10_6_2_17 (build on 2026-01-12)\n Host name : lab\nSerial Number:SN-1"
    )
    assert hub_identify((shown,)) == Identity(build="Rel_FAMY_10_6_2_17", names=("SN-1", "lab"))
    assert hub_identify(("% Unknown command",)) == Identity()
