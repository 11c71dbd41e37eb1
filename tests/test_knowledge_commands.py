"""`circle-hub knowledge`, as an admin uses it."""

import json

import pytest
from typer.testing import CliRunner

from circle_hub.cli import application
from circle_hub_pack_famx import samples

OLD, NEW = "Rel_FAMX_10_6_0_9", "Rel_FAMY_10_6_0_10"
BEFORE = samples.invent(seed=4, count=90)
AFTER = samples.evolve(BEFORE, seed=5, share=0.1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("knowledge")


@pytest.fixture(scope="module")
def run(folder):
    def invoke(*arguments, exit_code=0, as_json=True):
        start = ["--data", folder / "data", "--lang", "en", "knowledge"]
        words = [str(each) for each in (*start, *arguments, "--product", "famy")]
        result = CliRunner().invoke(application(words), words + ["--json"] * as_json)
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout) if as_json else result.output

    (folder / "design" / "deep").mkdir(parents=True)
    (folder / "design" / "deep" / "a.md").write_text("# 设计\n\n灰度发布的流程。\n", "gb18030")
    (folder / "design" / "logo.png").write_bytes(b"\x89PNG")
    (folder / "cli_cn.md").write_bytes(samples.manual(BEFORE, 40_000))
    (folder / "old.xml").write_bytes(samples.command_tree(BEFORE, stray_every=50))
    (folder / "new.xml").write_bytes(samples.command_tree(AFTER))
    invoke("import", "--build", NEW, folder / "new.xml")
    files = (folder / name for name in ("old.xml", "cli_cn.md", "design"))
    said = invoke("import", "--build", OLD, *files, as_json=False)
    assert said.count("repaired") == 2 and "Skipped logo.png" in said
    return invoke


def test_builds_are_listed_oldest_first_and_the_newest_is_current(run):
    builds = [each for each in run("list")["builds"] if each["alias_of"] is None]
    assert [(each["build"], each["commands"], each["current"]) for each in builds] == [
        (OLD, 90, False),
        (NEW, 90, True),
    ]
    assert OLD in run("list", as_json=False)


def test_lines_are_resolved_from_a_file_as_windows_saves_it(run, folder):
    (folder / "lines").write_bytes("slb timeout 5\r\n\r\nslb timeout <秒>\r\n".encode("utf-16"))
    results = run("resolve", "--build", "10.6", "--file", folder / "lines")["results"]
    assert [(each["status"], each["command"]) for each in results] == [
        ("valid", "slb timeout"),
        ("unknown", "slb timeout"),
    ]


def test_an_invalid_line_exits_with_1_and_shows_the_signature(run):
    said = run("resolve", "--build", OLD, "slb timeout 0", exit_code=1, as_json=False)
    assert "out of range" in said and "slb timeout <seconds:1..3600>" in said


def test_the_diff_has_just_what_the_generator_changed(run):
    before, after = ({each.name: each for each in build} for build in (BEFORE, AFTER))
    found = run("diff", OLD, NEW)
    assert set(found["added"]) == after.keys() - before.keys()
    assert set(found["removed"]) == before.keys() - after.keys()
    changed = {each["command"] for each in found["changed"] if "signature" in each["changes"][0]}
    assert changed == {name for name in before.keys() & after if before[name] != after[name]}
    assert "3 added, 3 removed" in run("diff", OLD, NEW, as_json=False)


def test_search_finds_a_commands_own_section_first_and_only_the_builds_documents(run):
    first = run("search", "--build", OLD, "slb timeout")["nodes"][0]
    assert first["title"] == "slb timeout" and "1-3600" in first["text"]
    assert "灰度发布" in run("search", "--build", OLD, "灰度", as_json=False)
    assert run("search", "--build", NEW, "灰度")["nodes"] == []


def test_a_truncated_catalog_is_refused_and_a_missing_file_named(run, folder):
    (folder / "cut.xml").write_bytes(samples.command_tree(BEFORE)[:9000])
    before = run("list")
    for name, code in (("cut.xml", "CATALOG_REFUSED"), ("absent.xml", "INVALID_ARGUMENT")):
        (error,) = run("import", "--build", NEW, folder / name, exit_code=2)["errors"]
        assert error["code"] == code and name in error["message"]
    assert run("list") == before


def test_an_alias_a_line_and_a_table_can_be_set(run):
    assert run("alias", "stable", OLD)["alias_of"] == OLD
    assert run("current", OLD)["current"] and run("current", NEW)["current"]
    assert run("configure", "--set", "type.PORT=U16") == {"settings": {"type.PORT": "U16"}}
