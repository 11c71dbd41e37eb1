"""Finding packs: a broken one is listed with its cause, and stops nothing else."""

import shutil
import subprocess
import sys
from contextlib import closing
from importlib.util import cache_from_source
from pathlib import Path

import pytest
from packs_on_path import write_pack

from circle_hub.packs import Packs
from circle_hub.settings import Settings
from circle_hub_contracts import Checked, HubError, Limits

CAUSES = {
    "fails": "No module named 'not_installed_anywhere'",
    "hangs": "ran out of time",
    "prints": "printed",
    "newer": "version 99 of the pack API",
    "future": "circle-hub-plugins>=99",
    "pinned": "pydantic<1",
    "misspelt": "hub_chekc",
    "good": "a-rival takes the name good, which circle-hub-pack-good has",
    "circle-hub-pack-damaged": "metadata is damaged",
}


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inventory")
    write_pack(folder, "good")
    write_pack(folder, "good", distribution="a-rival")
    write_pack(folder, "fails", "import not_installed_anywhere")
    write_pack(folder, "hangs", "import time; time.sleep(600)")
    write_pack(folder, "prints", "print('hello')")
    write_pack(folder, "newer", manifest="api=99")
    write_pack(folder, "future", "1 / 0", requires=["circle-hub-plugins>=99"])
    write_pack(folder, "pinned", requires=["pydantic<1"])
    write_pack(folder, "misspelt", "@hookimpl\ndef hub_chekc(): pass")
    write_pack(folder, "damaged")
    (next(folder.glob("*damaged*-info")) / "entry_points.txt").write_text("[circle_hub.packs]\n???")
    settings = Settings(data=folder / "data", limit=Limits(pack_seconds=4))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        packs = Packs(settings)
        packs.active()
        packs.close()
        yield settings, packs


@pytest.mark.parametrize("name", CAUSES)
def test_a_broken_pack_is_listed_with_its_cause(surveyed, name):
    (broken,) = [each for each in surveyed[1].broken() if each.name == name]
    assert CAUSES[name] in broken.problem.en and broken.version == "1.2.3"


def test_the_sound_pack_is_active_and_none_was_imported_here(surveyed):
    assert [each.name for each in surveyed[1].active() if each.name in CAUSES] == ["good"]
    assert not {"circle_hub_pack_good", "a_rival"} & sys.modules.keys()


def test_a_second_start_needs_no_worker(surveyed, monkeypatch):
    settings, first = surveyed
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a worker was started"))
    second = Packs(settings)
    assert (second.active(), second.broken()) == (first.active(), first.broken())


def test_a_run_is_told_to_start_again_when_its_packs_files_change_or_go(
    surveyed, tmp_path, monkeypatch
):
    body = "@hookimpl\ndef hub_check(): return Checked(outcome={{'edition': {}}})"
    source = write_pack(tmp_path, "edited", body.format(1))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path[1:]])
    packs = Packs(Settings(data=surveyed[0].data))
    first = packs.named("edited")
    source.touch()
    assert packs.call(packs.pinned("edited", first.digest), "hub_check", Checked, {}).outcome == {
        "edition": 1
    }

    write_pack(tmp_path, "edited", body.format(22))
    with pytest.raises(HubError, match="PACK_FAILED") as failed:
        packs.pinned("edited", first.digest)
    assert "Start again" in failed.value.problems[0].fix.en
    second = packs.named("edited")
    assert packs.call(second, "hub_check", Checked, {}).outcome == {"edition": 22}

    source.unlink()
    shutil.rmtree(next(tmp_path.glob("*edited*-info")))
    with pytest.raises(HubError, match="PACK_FAILED"):
        packs.pinned("edited", second.digest)
    packs.close()


def test_a_new_pack_gets_bytecode_and_none_of_it_is_run_for_that(tmp_path, monkeypatch):
    source = write_pack(tmp_path, "compiled", f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.syspath_prepend(tmp_path)
    with closing(Packs(Settings(data=tmp_path / "data"))) as packs:
        assert "compiled" in [each.name for each in packs.broken()]
    is_checked_by_hash = Path(cache_from_source(source)).read_bytes()[4] == 0b11
    assert is_checked_by_hash and not (tmp_path / "ran").exists()
