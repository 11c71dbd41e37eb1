from contextlib import closing
from dataclasses import replace

import pytest
from hub_programs import ROOT
from hub_reviews import MANUAL, plain_map
from hub_wheels import extension, in_manifest, on_import, outcome, pack_wheel

from circle_hub.conformance import check_pack, check_source
from circle_hub.hub import Hub
from circle_hub.packs import faults_of_manifest
from circle_hub.settings import Settings
from circle_hub_contracts import BuildFile, HubError, Language, Needs, RunContext, Source, Text
from circle_hub_plugins.host import Worker
from circle_hub_plugins.worker import HOOKS


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with closing(Hub(Settings(data=tmp_path_factory.mktemp("conformance")))) as opened:
        yield opened


def faults(hub, name):
    return [each.message.en for each in check_pack(hub, hub.packs.named(name)).problems]


@pytest.fixture
def called(monkeypatch):
    """The hooks that workers are asked for during the test."""
    subjects, exchange = set(), Worker.exchange

    def recording(worker, request, *rest, **more):
        subjects.add(request.subject)
        return exchange(worker, request, *rest, **more)

    monkeypatch.setattr(Worker, "exchange", recording)
    return subjects


def call_the_hooks_that_no_example_reaches(hub, pack):
    def parsed(name, text):
        return hub.documents.parse(hub.store.objects.put(text.encode()), name).open().document

    valkey = pack("valkey")
    assert valkey.call("hub_name_build", name="8.1.2").line == "8.1"
    assert valkey.call("hub_file_under", name="get.md", data=b"").producer == "manual"
    assert valkey.call("hub_identify", outputs=("valkey_version:8.1.2",)).build == "8.1.2"
    manual = BuildFile(name="manual.md", document=parsed("manual.md", MANUAL))
    assert valkey.call("hub_produce", files=(manual,)).entries
    assert pack("famx").call("hub_plan_sync", resources={}, settings={}, listings={}).gaps
    cases = parsed("cases.km", plain_map(40, 10))
    assert pack("case-review").call("hub_plant", document=cases, seed=1, parameters={}).faults
    source = Source(ref="src:" + "0" * 16, document_id="agile:1", name="a.km")
    assert isinstance(pack("case-location").call("hub_suggest_builds", source=source), Needs)
    run = RunContext(task="check", target=source)
    assert len(pack("case-review").call("hub_read_items", run=run, document=cases)) == 40
    diff = b"--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n"
    read = pack("change-review").call("hub_parse", data=diff, media_type="text/x-diff")
    assert "+new" in read.prose.text


def test_every_pack_of_this_repository_conforms_and_every_hook_is_called(
    hub, pack, called, tmp_path
):
    names = [pack.name for pack in hub.packs.active() if not pack.files.folder]
    assert len(names) == len(
        [*ROOT.glob("packs-*/pyproject.toml"), *ROOT.glob("packs-*/*/pyproject.toml")]
    )
    assert {name: faults(hub, name) for name in names} == {name: [] for name in names}
    hub.pack_admin.install(hub.local_caller(), str(extension(tmp_path, "waits")))
    assert faults(hub, "waits") == []
    call_the_hooks_that_no_example_reaches(hub, pack)
    assert set(HOOKS) - called == set()


FACT = 'hub.Fact(code="x.odd", state="satisfied", message=hub.Text.plain("x"))'
CHANGE = 'hub.CriterionChange(version="3", direction="looser", what=title)'
FAULTY = {
    "sound": ((), None),
    "english": ([('zh="指出文档中含糊的行。"', 'zh="In English too"')], None),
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
}
MISDECLARED = {
    "unlabelled": ([("title=title", 'title=hub.Text.plain("")')], "is empty"),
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


def refusals(hub, path):
    """What `pack check` says of a wheel, which `pack install` must say too."""
    checked = check_source(hub, str(path)).problems
    try:
        hub.pack_admin.install(hub.local_caller(), str(path))
    except HubError as error:
        assert tuple(error.problems) == tuple(checked)
    else:
        assert not checked
    return " ".join(each.message.en for each in checked)


@pytest.mark.parametrize("name", MISDECLARED)
def test_check_and_install_refuse_a_wrong_manifest_alike(hub, tmp_path, name):
    edits, expected = MISDECLARED[name]
    assert expected in refusals(hub, pack_wheel(tmp_path, name, "1.0", *edits))


def test_check_and_install_agree_on_versions_and_on_one_language(hub, tmp_path):
    english = ('zh="指出文档中含糊的行。"', 'zh=""')
    assert not refusals(hub, pack_wheel(tmp_path, "agreed", "1.0", english))
    assert Text(zh="", en="Only this").to(Language.ZH) == "Only this"
    assert "other bytes" in refusals(hub, pack_wheel(tmp_path, "agreed", "1.0"))
    looser = pack_wheel(tmp_path, "agreed", "2.0", ('"blocking"', '"advisory"'))
    assert "criterion_changes" in refusals(hub, looser)


def test_the_hubs_own_packs_have_both_languages(hub):
    own = hub.packs.named("case-review")
    english = own.manifest.model_copy(update={"title": Text.plain("In English")})
    (found,) = faults_of_manifest(replace(own, manifest=english))
    assert "lacks its label" in found.message.en
