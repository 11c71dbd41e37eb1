"""A build is answered from its own files, as the active version of its pack reads them."""

import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import pytest
from hub_forking import ForkedHub
from hub_knowledge import add_files
from hub_programs import ROOT
from hub_reviews import begin, cite, codes, drafting
from hub_wheels import wheel

from circle_hub.knowledge.placements import StoredPlacements
from circle_hub.records import Kind
from circle_hub.tools import Channel
from circle_hub_pack_famx import samples

pytestmark = pytest.mark.either_database

PACK = """
from circle_hub_contracts import *
from circle_hub_plugins import hookimpl

@hookimpl
def hub_manifest():
    text = Text.plain("{name}")
    product = Product(names=("{name}",), builds=text, files=text)
    return Manifest(name="{name}", kind="product", title=text, product=product)

@hookimpl
def hub_name_build(name):
    return BuildName(key=name, line="all", order=[int(name)]) if name.isdigit() else None

@hookimpl
def hub_file_under(name):
    return Filing(producer="catalog")

@hookimpl
def hub_produce(files):
    value = Value(name="n", type="integer", lowest={lowest}, highest=int(files[0].data))
    command = Command(path=["rate"], signatures=[Signature(parts=[value])])
    return Produced(entries=[Entry.defining(command)], syntax=LineSyntax())
"""


def product_wheel(folder, name, version, lowest):
    source = PACK.format(name=name, lowest=lowest)
    return wheel(folder, f"pack-{name}", version, {f"{name}.py": source}, (), f"{name} = {name}")


def test_catalogs_follow_an_upgrade_and_a_rollback(workshop, member_of, tmp_path):
    agent, build = member_of(workshop).agent(), {"product": "meter", "build": "1"}

    def status(**where):
        answer = agent.call("resolve_reference", command="rate 0", **where)
        return codes(answer) or answer["command"]["status"]

    def activate(version):
        workshop.pack_admin.activate(workshop.operator, "meter", version)

    workshop.install(product_wheel(tmp_path, "meter", "1.0", 1))
    try:
        add_files(workshop.knowledge, "meter", "1", {"limit": "9"})
        add_files(workshop.knowledge, "meter", "2", {"limit": "8"})
        workshop.knowledge.alias("meter", "stable", "1", workshop.operator.provenance(None))
        earlier = drafting(agent, sources=[], **build)

        workshop.install(product_wheel(tmp_path, "meter", "1.1", 0))
        assert status(product="meter", build="stable") == status(**build) == "valid"
        assert status(run=earlier.run) == "invalid"
        assert drafting(agent, product="meter", build="all").started["locked"]["build"] == "2"

        activate("1.0")
        assert drafting(agent, **build).started["locked"] == earlier.started["locked"]

        # This version can't read "9". The old catalog must not answer in its place.
        workshop.install(product_wheel(tmp_path, "meter", "1.2", "0 // (files[0].data != b'9')"))
        assert status(**build) == ["CATALOG_REFUSED"]
        add_files(workshop.knowledge, "meter", "1", {"limit": "10"})
        assert status(**build) == "valid"
    finally:
        activate("1.0")


def test_catalogs_follow_a_pack_that_is_changed_beside_the_hub(tmp_path):
    hub, build = ForkedHub(tmp_path / "data", {}), ("--product", "gauge", "--build", "1")

    def beside(version, lowest):
        with zipfile.ZipFile(product_wheel(tmp_path, "gauge", version, lowest)) as archive:
            archive.extractall(tmp_path / version)
        hub.environment["PYTHONPATH"] = str(tmp_path / version)

    beside("1.0", 1)
    (tmp_path / "limit").write_text("9")
    assert hub.run("knowledge", "import", *build, str(tmp_path / "limit")).returncode == 0
    beside("1.1", 0)
    assert hub.run("knowledge", "resolve", *build, "rate 0").returncode == 0


def test_a_build_that_the_first_release_stored_is_produced_again(tmp_path):
    """That release noted no producer. Here its newer build has the older one's catalog."""
    with tarfile.open(ROOT / "tests/releases/1.0.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="tar")
    old, new = (f"knowledge/build/famx/rel_famx_10_6_0_{number}" for number in (178, 179))
    with closing(sqlite3.connect(tmp_path / "data/hub.sqlite3")) as database, database:
        values = dict(database.execute("SELECT name, value FROM pointers"))
        wrong, right = (json.loads(values[name])["tree"]["root"] for name in (old, new))
        stale = values[new].replace(right, wrong)
        database.execute("UPDATE pointers SET value = ? WHERE name = ?", (stale, new))
    asked = ("knowledge", "resolve", "--build", "Rel_FAMX_10_6_0_179", "slb timeout 600", "--json")
    (answer,) = json.loads(ForkedHub(tmp_path / "data", {}).run(*asked).stdout)["results"]
    assert answer["reason"] == "out_of_range"


def test_the_same_numbers_under_the_other_name_are_another_build(drafter, famx):
    other = famx | {"build": famx["build"].replace("FAMX", "FAMY")}
    answer = drafter.call("resolve_reference", command="slb timeout 0", **other)
    assert codes(answer) == ["BUILD_UNKNOWN"]
    assert f"{famx['build']} has the same numbers" in answer["errors"][0]["message"]


def test_redis_and_valkey_with_the_same_numbers_are_two_builds(served, drafter):
    def asked(build):
        answer = drafter.call("resolve_reference", product="valkey", build=build, command="ONLY")
        return codes(answer) or answer["command"].get("command")

    def add(build, command):
        docs = json.dumps({command: {"summary": "Does it.", "group": "string", "since": "1.0.0"}})
        add_files(served.knowledge, "valkey", build, {"docs.json": docs})

    add("0.0.2", "only")
    assert asked("redis-0.0.2") == ["BUILD_UNKNOWN"]
    add("Redis 0.0.2", "other")
    assert (asked("0.0.2"), asked("redis-0.0.2")) == ("ONLY", None)


def test_the_same_bytes_do_not_show_where_another_user_keeps_them(served, member_of, tmp_path):
    owner, other = (member_of(served, packs=["traceability"]) for _ in range(2))
    (folder := tmp_path / "takeover").mkdir()
    (folder / "plans.csv").write_text(table := "Title,Steps,Expected\nOpen it,Press start,OK\n")
    served.run("knowledge", "index", "--product", "famx", tmp_path, "--user", owner.name)
    (agent := other.agent()).upload("mine.csv", table)

    def told(asking):
        run = asking.call("start_run", task="traceability.quality", product="famx")["run"]
        return str(asking.nodes(run=run, view="facts"))

    assert "takeover/plans.csv" in told(owner.agent())
    facts = told(agent)
    assert "mine.csv" in facts and "takeover" not in facts and "plans" not in facts


def test_a_section_is_filed_once_after_a_failure_and_by_a_repeated_run(
    served, member, drafter, monkeypatch
):
    build = {"product": "famx", "build": "Rel_FAMX_9_2_0_1"}
    manual = "## slb timeout\n\nSets it once.\n\n## Expiry\n\nQuiet links are closed.\n"
    files = {"tree.xml": samples.command_tree([samples.TIMEOUT]), "cli_cn.md": manual}
    add_files(served.knowledge, *build.values(), files)
    first = begin(drafter, "knowledge.place", **build)
    root = first.started["locked"]["root"]

    def placement(title, quote):
        evidence = cite(f"{root}#entry=cli_cn.md", quote)
        return {"entry": f"cli_cn.md/{title}", "command": "slb timeout", "evidence": evidence}

    def filed():
        return [node["title"] for node in drafter.nodes(ref=f"{root}#entry=slb%20timeout")]

    def records():
        found = served.store.find(Kind.CLAIM, "knowledge/placements/famx")
        return sum(record.body["key"] == "Expiry" for record in found)

    expiry = placement("Expiry", "Quiet links")
    result = {"placements": [expiry, expiry, placement("slb timeout", "Sets it once.")]}
    add = StoredPlacements.add

    def add_and_die(*arguments):
        add(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(StoredPlacements, "add", add_and_die)
        channel = Channel(served.admin.local_caller(member.name))
        served.admin.tools.call(
            "submit_result", {"run": first.run, "result": result, "model": "m"}, channel
        )
    assert (filed(), records()) == (["slb timeout"], 0)
    for run in (first, begin(drafter, "knowledge.place", **build)):
        assert run.complete(result)["outcome"] == {"placed": 2}
        assert (filed(), records()) == (["slb timeout", "Expiry"], 1)
