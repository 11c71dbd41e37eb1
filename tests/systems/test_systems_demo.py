from importlib import import_module

import pytest

from circle_hub_contracts import Language
from circle_hub_demo import ScratchHub


@pytest.mark.slow
def test_the_demo_uploads_its_samples_where_the_system_packs_are_absent(tmp_path, monkeypatch):
    def installed(name):
        return name if name.endswith(("case_review", "famx")) else None

    monkeypatch.setattr(import_module("circle_hub_demo.connected"), "find_spec", installed)
    play, said = import_module("circle_hub_demo.play").play, []
    with ScratchHub(tmp_path / "data") as hub:
        summary = play(hub, tmp_path, Language.EN, lambda key, **_: said.append(key))
    assert summary["outcome"] == {"verdict": "PARTIAL", "level": "P6"}
    assert {"skipped", "imported"} <= set(said) and "synced" not in said
