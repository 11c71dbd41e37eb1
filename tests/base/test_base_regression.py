"""Expected answers come from the raw catalogs, and from what the cases were made of."""

import json
import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import valkey_oracle
from hub_knowledge import add_files
from hub_programs import from_conda_forge
from hub_systems import write_files
from hub_test_base import ON_BOTH, data_of, map_of_lines

from circle_hub_contracts import HubError, Limits
from circle_hub_demo.simulators import BuildSite, Listing, SiteBuild
from circle_hub_pack_famx import samples
from circle_hub_pack_regression.hooks import hub_index
from circle_hub_plugins.parsers import hub_parse, media_type_of

OLD, NEW = "Rel_FAMX_10_6_0_1", "Rel_FAMX_10_6_0_2"
SMALL = samples.invent(seed=1, count=30)
NARROWED = replace(samples.TIMEOUT, overloads=((samples.Arg("seconds", "U16", "1-60"),),))
SMALL_TREES = {
    OLD: samples.command_tree(SMALL),
    NEW: samples.command_tree([NARROWED if each == samples.TIMEOUT else each for each in SMALL]),
}


def raw_commands(element, path=()):
    found = {}
    for child in element:
        named = (*path, child.get("name")) if child.get("name") else path
        if child.tag == "item":
            found[" ".join(named)] = [[arg.attrib for arg in each] for each in child]
        else:
            found |= raw_commands(child, named)
    return found


def differing(old, new):
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def by_title(run, code, field="commands"):
    return {each["title"]: each[field] for each in data_of(run, code)}


def with_builds(base, trees=SMALL_TREES):
    for build, tree in trees.items():
        add_files(base.knowledge, "famx", build, {"tree.xml": tree})


def test_scope_and_sweep_between_two_generated_builds(base, tmp_path):
    before = samples.invent(seed=5, count=600)
    after = samples.evolve(before, seed=6, share=0.3)
    trees = {OLD: samples.command_tree(before), NEW: samples.command_tree(after)}
    old, new = (raw_commands(ElementTree.fromstring(tree)) for tree in trees.values())
    changed, chance = differing(old, new), random.Random(1)
    lines = [
        (sample.name, overload, line)
        for sample in {each.name: each for each in (*after, *before)}.values()
        for overload, line in enumerate(sample.examples())
    ]
    cases = {f"case {n}": chance.sample(lines, 2) for n in range(400)}
    spellings = ("{}", "Run `{}` twice", "FAMX(config)# {}")
    steps = {t: [chance.choice(spellings).format(u[2]) for u in used] for t, used in cases.items()}
    write_files(tmp_path, {"a.km": map_of_lines(steps | {"prose": ["重启设备"]}), "cut.km": "{"})
    rows = base.index("FAMY", tmp_path)  # Before any build is known.
    assert [(r["status"], r["entries"]) for r in rows] == [("added", 401), ("unreadable", 0)]
    with_builds(base, trees)

    scope = base.run("regression.scope", "famx", NEW, from_build=OLD)
    touched = {t: sorted({u[0] for u in used} & changed) for t, used in cases.items()}
    assert by_title(scope, "regression.in_scope") == {t: c for t, c in touched.items() if c}
    uncovered = {each["command"] for each in data_of(scope, "regression.uncovered")}
    assert uncovered == changed - {u[0] for used in cases.values() for u in used} != set()
    assert (scope.revision.outcome["cases"], scope.revision.outcome["unplaced"]) == (401, 1)
    (unreadable,) = (each for each in scope.facts if each.code == "regression.unreadable")
    assert (unreadable.data["document"], unreadable.message.en) == ("cut.km", rows[1]["cause"])

    def breaks(name, overload, _):
        return name in old and old[name][overload] not in new.get(name, [])

    stale = {t: sorted({u[0] for u in used if breaks(*u)}) for t, used in cases.items()}
    swept = by_title(base.run("regression.sweep", "famx"), "regression.stale")
    assert swept == {title: commands for title, commands in stale.items() if commands}
    assert 50 < len(swept) < scope.revision.outcome["in_scope"]


def test_an_entry_has_each_line_that_may_be_a_command():
    text = map_of_lines({"A title": ["1. slb timeout 5", "Run `a b` and `c`"]})
    layer = hub_index(hub_parse(text.encode(), media_type_of("a.km"), "a.km", Limits()), {})
    assert layer.lines == ["A title\nslb timeout 5\n配置生效\n`a b\n`c"]


def raw_docs(docs):
    def shape(argument):
        parts = [shape(each) for each in argument.get("arguments", ())]
        # Only a value's name is part of the syntax; that of a group or a keyword shows nowhere.
        name = None if parts or argument["type"] == "pure-token" else argument["display_text"]
        return [name, *(argument.get(key) for key in ("type", "token", "flags")), *parts]

    found = {}
    for name, doc in docs.items():
        texts = [doc.get(key) for key in ("summary", "since", "complexity")]
        found[name.upper().replace("|", " ")] = [*texts, *map(shape, doc.get("arguments", ()))]
        found |= raw_docs(doc.get("subcommands", {}))
    return found


def test_scope_and_sweep_between_real_redis_7_2_and_real_valkey(base, tmp_path, monkeypatch):
    with valkey_oracle.Server() as newer:
        monkeypatch.setattr(
            valkey_oracle, "from_conda_forge", lambda name, at: from_conda_forge(f"{name}=7.2", at)
        )
        with valkey_oracle.Server("redis") as older:
            lines = ["SET a b IFEQ c", "SET a b", "GET a", "HTTL a FIELDS 1 a", "LPUSH a b"]
            verdicts = {line: (newer.judge(line), older.judge(line)) for line in lines}
    for server in (older, newer):
        add_files(base.knowledge, "valkey", server.version, {"docs.json": server.docs_json})
    old, new = raw_docs(older.docs), raw_docs(newer.docs)
    cases = {name: [f"`{name.lower()} ...`"] for name in old | new} | {"prose": ["Set a value"]}
    base.index("valkey", write_files(tmp_path, {"a.km": map_of_lines(cases)}))
    scope = base.run("regression.scope", "valkey", newer.version, from_build=older.version)
    assert by_title(scope, "regression.in_scope") == {n: [n] for n in differing(old, new)}
    assert scope.revision.outcome["unplaced"] == 1

    base.index("valkey", write_files(tmp_path, {"a.km": map_of_lines({x: [x] for x in lines})}))
    sweep = base.run("regression.sweep", "valkey", older.version, from_build=newer.version)
    causes = by_title(sweep, "regression.stale", "cause")
    broken = {line for line, (was, now) in verdicts.items() if was == "accepted" != now}
    assert {line for line in causes if causes[line] != "signature_changed"} == broken
    assert causes == {
        "SET a b IFEQ c": "line_invalid",
        "SET a b": "signature_changed",
        "HTTL a FIELDS 1 a": "command_gone",
    }


@ON_BOTH
def test_indexing_again_replaces_and_a_file_is_for_those_who_may_read_it(base, tmp_path):
    with pytest.raises(HubError, match="no builds to compare"):
        base.run("regression.scope", "famx")
    with_builds(base)
    base.people.add_user(base.caller, "lead", False)
    base.people.assign(base.caller, "lead", ["regression"])
    lead = base.hub.local_caller("lead")

    def scope(caller=None):
        return [
            *by_title(base.run("regression.scope", "famx", caller=caller), "regression.in_scope")
        ]

    for title in ("first", "second"):
        write_files(tmp_path, {"a.km": map_of_lines({title: ["slb timeout 5"]})})
        (row,) = base.index("famx", tmp_path / "a.km")
    assert (row["status"], scope(), scope(lead)) == ("replaced", ["second"], [])
    base.index("famx", tmp_path, caller=lead)
    assert scope() == scope(lead) == ["second"]
    base.indexing.remove(base.caller, "famx", base.indexing.wanted(base.caller, [str(tmp_path)]))
    assert scope(lead) == ["second"]
    base.indexing.remove(lead, "famx", base.indexing.wanted(lead, [str(tmp_path)]))
    assert scope() == []
    with pytest.raises(HubError, match="case_rul"):
        base.index("famx", tmp_path, case_rul="depth")
    with pytest.raises(HubError, match="BUILD_UNKNOWN"):
        base.run("regression.scope", "famx", from_build="Rel_FAMX_1_0_0_1")


def test_a_sync_that_brings_a_new_build_is_followed_by_the_sweep(base, tmp_path):
    base.index("famx", write_files(tmp_path, {"a.km": map_of_lines({"t": ["slb timeout 300"]})}))
    with_builds(base, {OLD: SMALL_TREES[OLD]})
    listing = Listing("rel_famx_10_6.html", [SiteBuild(NEW, True)])
    with BuildSite([listing], SMALL_TREES.get) as site:
        base.add("build-site", url=site.url)
        (run,) = base.syncing.sync(base.caller, "famx")["runs"]
        assert "runs" not in base.syncing.sync(base.caller, "famx")
    _, stale = base.call("get_nodes", run=run, view="facts")["nodes"]
    (evidence,) = stale["data"]["evidence"]
    assert (evidence["cause"], evidence["old"]["usages"], evidence["new"]["usages"]) == (
        "line_invalid",
        ["slb timeout <seconds:1..3600>"],
        ["slb timeout <seconds:1..60>"],
    )
    assert "1..3600" in json.dumps(base.call("resolve_reference", ref=evidence["old"]["ref"]))


def test_template_gaps_are_also_listed_for_each_command(base, tmp_path):
    with_builds(base)
    cases = {"Add one": ["slb timeout 5"], "Delete one": ["重启设备"]}
    write_files(tmp_path, {"a.km": map_of_lines(cases)})
    run = base.run("case-review.check", "famx", target=str(tmp_path / "a.km"))
    (whole,), (one,) = (data_of(run, f"case-review.{c}") for c in ("coverage", "command_coverage"))
    assert ([*whole["present"]], one["command"], [*one["present"]]) == (
        ["add", "delete"],
        "slb timeout",
        ["add"],
    )
