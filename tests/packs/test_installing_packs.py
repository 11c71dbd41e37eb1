import shutil
import zipfile
from contextlib import closing

import pytest
import sqlalchemy
from hub_reviews import codes, counts, drafting
from hub_wheels import finish, in_manifest, on_import, outcome, pack_wheel, review, wheel

from circle_hub.hub import Hub
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_contracts import HubError

pytestmark = pytest.mark.either_database

ADVISORY = ('tier="blocking"', 'tier="advisory"')
DECLARED = in_manifest(
    'criterion_changes=[hub.CriterionChange(version="2.0", direction="looser", what=title)]'
)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """With no server: installing is the same on both databases but for one pointer."""
    settings = Settings(
        data=tmp_path_factory.mktemp("install"), lang="en", limit={"pack_seconds": 4}
    )
    with closing(Hub(settings)) as opened:
        yield opened


def install(hub, source, *find_links, owner=None):
    return hub.pack_admin.install(hub.local_caller(), str(source), find_links, owner)


def listed(hub):
    return hub.pack_admin.list_packs(hub.local_caller())


def corrupt(folder):
    path = pack_wheel(folder, "bad")
    path.write_bytes(path.read_bytes()[:300])
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda at: pack_wheel(at, "bad", "1.0", on_import("import no_such_module")),
            "no_such_module",
        ),
        (lambda at: pack_wheel(at, "bad", "1.0", on_import("while True: pass")), "time"),
        (
            lambda at: pack_wheel(at, "bad", requires=["circle-hub-plugins>=9"]),
            "circle-hub-plugins>=9",
        ),
        (lambda at: pack_wheel(at, "bad", "1.0", in_manifest("api=9")), "9"),
        (lambda at: pack_wheel(at, "case-review", distribution="squatter"), "squatter"),
        (lambda at: pack_wheel(at, "bad", requires=["pydantic<2"]), "pydantic<2"),
        (lambda at: pack_wheel(at, "bad", requires=["circle-hub"]), "circle-hub itself"),
        (
            lambda at: pack_wheel(at, "bad", requires=["circle-hub-pack-absent"]),
            "never taken from an index",
        ),
        (lambda at: wheel(at, "plain", "1.0", {"plain.py": ""}), "0 entry points"),
        (corrupt, "unpacked"),
        (lambda _: "circle-hub-plugins", "never taken from an index"),
    ],
    ids=[
        "import",
        "hang",
        "sdk",
        "api",
        "name",
        "pin",
        "core",
        "sibling",
        "no pack",
        "corrupt",
        "ours",
    ],
)
def test_a_failed_install_changes_nothing_and_its_cause_is_listed(hub, tmp_path, make, cause):
    before = listed(hub)
    with pytest.raises(HubError, match="PACK_REFUSED") as raised:
        install(hub, make(tmp_path))
    assert cause in str(raised.value) and "Traceback" not in str(raised.value)
    assert cause in hub.pack_admin.refused_installs(hub.local_caller())[0]["problem"]
    assert listed(hub) == before
    assert not [
        path
        for path in hub.settings.data.glob("packs/*")
        if "bad" in path.name or "staging" in path.name
    ]


def test_one_version_has_one_content_even_after_its_removal(hub, tmp_path):
    first = pack_wheel(tmp_path / "a", "once")
    assert install(hub, first) == install(hub, first)
    hub.pack_admin.remove(hub.local_caller(), "once")
    with pytest.raises(HubError, match="other bytes"):
        install(hub, pack_wheel(tmp_path / "b", "once", "1.0", outcome("{}")))
    assert install(hub, first)["active"]


def test_other_criteria_must_be_declared(hub, tmp_path):
    install(hub, pack_wheel(tmp_path, "judge"))
    install(hub, pack_wheel(tmp_path, "judge", "1.1", ("Comment on each line", "Other words")))
    for edit in (ADVISORY, in_manifest('tables={"vague": ["fast"]}')):
        with pytest.raises(HubError, match="criterion_changes"):
            install(hub, pack_wheel(tmp_path, "judge", "2.0", edit))
    assert install(hub, pack_wheel(tmp_path, "judge", "2.0", ADVISORY, DECLARED))["active"]
    assert hub.pack_admin.activate(hub.local_caller(), "judge", "1.0")["active"]


def test_an_installed_version_can_always_be_activated_again(hub, tmp_path):
    later = pack_wheel(tmp_path, "back", "1.0.0")
    install(hub, later)
    install(hub, pack_wheel(tmp_path, "back", "0.9.0", ADVISORY))
    assert hub.pack_admin.activate(hub.local_caller(), "back", "1.0.0")["active"]
    hub.pack_admin.activate(hub.local_caller(), "back", "0.9.0")
    assert install(hub, later)["active"]
    hub.pack_admin.activate(hub.local_caller(), "back", "0.9.0")
    assert install(hub, pack_wheel(tmp_path, "back", "1.0.1"))["active"]


def test_a_pack_gets_the_installed_pack_that_it_needs(hub, tmp_path):
    install(hub, pack_wheel(tmp_path, "lender"))
    borrows = on_import("import circle_hub_pack_lender")
    needy = pack_wheel(tmp_path, "borrower", "1.0", borrows, requires=["circle-hub-pack-lender"])
    assert install(hub, needy)["active"]


def test_beside_the_hub_an_undeclared_change_is_listed_as_broken(tmp_path, monkeypatch):
    def status(version, *edits):
        site = tmp_path / f"site-{version}-{len(edits)}"
        zipfile.ZipFile(pack_wheel(tmp_path, "beside", version, *edits)).extractall(site)
        with monkeypatch.context() as patch, closing(Hub(Settings(data=tmp_path / "data"))) as hub:
            patch.syspath_prepend(site)
            return next(each["status"] for each in listed(hub) if each["name"] == "beside")

    assert [status("1.0"), status("2.0", ADVISORY), status("2.0", ADVISORY, DECLARED)] == [
        "ok",
        "broken",
        "ok",
    ]


def test_a_successor_is_told_at_once_when_the_pack_beside_the_hub_has_changed(
    tmp_path, monkeypatch
):
    def call(tool, **arguments):
        return hub.tools.call(tool, arguments | {"session": "s"}, Channel(hub.local_caller())).body

    zipfile.ZipFile(pack_wheel(tmp_path, "moved")).extractall(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    with closing(Hub(Settings(data=tmp_path / "data", lang="en"))) as hub:
        target = call("upload_file", name="a.txt", text="It is fast.")["ref"]
        first = call("start_run", task="moved.review", target=target)
        second = call("start_run", task="moved.review", predecessor=first["run"])
        assert "You continue a run" in second["next"]
        with (tmp_path / "site" / "circle_hub_pack_moved.py").open("a") as source:
            source.write("# A later release.\n")
        third = call("start_run", task="moved.review", predecessor=second["run"])
        assert "its pack moved has changed" in third["next"]
        ending = {"run": third["run"], "result": {"comments": []}, "model": "m"}
        assert codes(call("submit_result", **ending)) == ["PACK_FAILED"]
        assert call("submit_result", **ending, mode="cancel")["state"] == "cancelled"


def test_a_pack_has_its_own_dependencies_and_the_hub_keeps_its(workshop, member_of, tmp_path):
    wheel(tmp_path, "sqlalchemy", "0.1", {"sqlalchemy.py": "__version__ = '0.1'"})
    pack_wheel(tmp_path, "base")
    said = outcome('{"uses": sqlalchemy.__version__, "with": circle_hub_pack_base.__name__}')
    needs = ["sqlalchemy==0.1", "circle-hub-pack-base", "pydantic>=2"]
    pack_wheel(
        tmp_path,
        "pinning",
        "1.0",
        on_import("import sqlalchemy, circle_hub_pack_base"),
        said,
        requires=needs,
    )
    workshop.install("circle-hub-pack-pinning", tmp_path)
    shutil.rmtree(next(workshop.data.glob("packs/*pinning*")))  # As on another machine.
    workshop.install(pack_wheel(tmp_path, "base"))
    agent = member_of(workshop, packs=["pinning"]).agent()
    assert finish(agent, review(agent, "pinning"))["outcome"] == {
        "uses": "0.1",
        "with": "circle_hub_pack_base",
    }
    assert sqlalchemy.__version__ != "0.1"


def test_a_personal_pack_is_never_built(hub, tmp_path):
    with pytest.raises(HubError, match="must be the wheel"):
        install(hub, tmp_path, owner="operator")


def test_a_teams_convention_becomes_the_default(workshop, member_of):
    def configure(**changes):
        return workshop.pack_admin.configure(workshop.operator, "case-review", changes)

    for wrong in ({"case_rul": "tags"}, {"case_rule": "colour"}):
        with pytest.raises(HubError, match="INVALID_ARGUMENT"):
            configure(**wrong)
    agent = member_of(workshop).agent()
    workshop.command("pack", "configure", "case-review", "--set", "case_rule=leaves")
    rules = [
        drafting(agent, parameters=given).started["projection"]["rule"]
        for given in ({}, {"case_rule": "tags"})
    ]
    assert configure(case_rule=None)["settings"] == {}
    assert [*rules, drafting(agent).started["projection"]["rule"]] == ["leaves", "tags", "team"]


def test_an_open_value_is_unknown_until_it_is_ruled(workshop, member_of, tmp_path):
    shape = 'task="review", requirement="comments", value="vague"'
    shipped = f'rulings=[hub.Ruling({shape}, by="x", at="2026-01-01", why=title)]'
    edits = ('tier="blocking"', 'tier="blocking", ruled_field="text"'), in_manifest(shipped)
    workshop.install(pack_wheel(tmp_path, "open", "1.0", *edits))
    agent = member_of(workshop, packs=["open"]).agent()
    started = review(agent, "open", "It is fast.\nIt is odd.\n")
    comments = [
        {"location": {"ref": started["target"], "quote": quote}, "text": value}
        for quote, value in (("is fast", "vague"), ("is odd", "novel"))
    ]
    receipt = agent.submit(started["run"], {"comments": comments})
    assert (receipt["state"], receipt["rounds_left"], codes(receipt)) == ("open", 3, [])
    assert (counts(receipt, "comments")["unknown"], counts(receipt, "comments")["reasons"]) == (
        1,
        ["shape_not_ruled"],
    )
    assert agent.submit(started["run"], {"comments": comments})["replayed"]

    workshop.command("ruling", "add", "open.review", "comments", "novel", "--reason", "Agreed.")
    assert agent.submit(started["run"], {"comments": comments})["state"] == "completed"
    assert agent.submit(started["run"], {"comments": comments})["replayed"]
    ledger = workshop.rulings.listed(workshop.operator, "open.review")
    assert [(each["value"], each["by"]) for each in ledger] == [
        ("vague", "x"),
        ("novel", "operator"),
    ]
