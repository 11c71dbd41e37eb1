from contextlib import closing

import pytest
from hub_programs import ROOT
from hub_wheels import in_manifest, on_import, outcome, pack_wheel

from circle_hub.conformance import check_pack
from circle_hub.hub import Hub
from circle_hub.settings import Settings


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with closing(Hub(Settings(data=tmp_path_factory.mktemp("conformance")))) as opened:
        yield opened


def faults(hub, name):
    return [each.message.en for each in check_pack(hub, hub.packs.named(name)).problems]


def test_every_pack_of_this_repository_conforms(hub):
    names = [pack.name for pack in hub.packs.active() if not pack.files.folder]
    assert len(names) == len(
        [*ROOT.glob("packs-*/pyproject.toml"), *ROOT.glob("packs-*/*/pyproject.toml")]
    )
    assert {name: faults(hub, name) for name in names} == {name: [] for name in names}


FACT = 'hub.Fact(code="x.odd", state="satisfied", message=hub.Text.plain("x"))'
CHANGE = 'hub.CriterionChange(version="3", direction="looser", what=title)'
FAULTY = {
    "sound": ((), None),
    "unlabelled": ([('zh="指出文档中含糊的行。"', 'zh="In English too"')], "lacks its label"),
    "no-bad": ([(', example("It runs.", "QUOTE_MISMATCH")', "")], "no example that must fail"),
    "no-good": ([('example("It is fast.", None), ', "")], "no example that must pass"),
    "cannot-fail": ([("location: Location", "location: dict")], "must fail with QUOTE_MISMATCH"),
    "other-reason": ([('"QUOTE_MISMATCH"', '"not_read"')], "must fail with not_read"),
    "always-fails": (
        [('example("It is fast.", None)', 'example("Slow.", None)')],
        "must pass, but gave",
    ),
    "unsteady": ([on_import("import random"), outcome('{"n": random.random()}')], "two results"),
    "odd-code": (
        [("hub.Checked(outcome=", f"hub.Checked(facts=[{FACT}], outcome=")],
        "x.odd is not declared",
    ),
    "odd-example": ([("example=EXAMPLE", "example={}")], "does not fit its result schema"),
    "odd-judge": ([('judges("comments")', 'judges("remarks")')], "remarks"),
    "early": (
        [in_manifest(f"criterion_changes=[{CHANGE}]")],
        "version 3",
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_each_fault_of_a_pack_is_named(hub, tmp_path, name):
    edits, expected = FAULTY[name]
    hub.pack_admin.install(hub.local_caller(), str(pack_wheel(tmp_path, name, "1.0", *edits)))
    found = faults(hub, name)
    assert [expected in each for each in found] == ([True] if expected else []), found
