"""A backup that was edited is refused with a message, and the sound one restores afterwards."""

import zipfile

import pytest
from fuzz_mutations import zipped
from hub_systems import Admin

from circle_hub import proof
from circle_hub.hub import restore_hub
from circle_hub.runs import RunRequest
from circle_hub_contracts import HubError


def test_rows_that_do_not_fit_are_refused(hub_settings, tmp_path):
    with Admin(tmp_path / "first") as admin:
        admin.computed_runs.plan(
            admin.caller, RunRequest(task="traceability.matrix"), "a job", "1d"
        )
        admin.backups.back_up(admin.caller, sound := tmp_path / "sound.zip")
    with zipfile.ZipFile(sound) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    pointers, users = "tables/pointers.jsonl", "tables/users.jsonl"
    for edit in (
        {pointers: '{"name": "a"}'},
        {pointers: '{"name": null, "value": "1"}'},
        {pointers: '{"name": "a", "value": []}'},
        {pointers: "[]"},
        {users: members[users] * 2},
        {"backup.json": "[]"},
    ):
        (edited := tmp_path / "edited.zip").write_bytes(zipped(members | edit))
        with pytest.raises(HubError, match=r"edited\.zip"):
            proof.restore(hub_settings, edited)
    assert restore_hub(hub_settings, sound)["ok"]
