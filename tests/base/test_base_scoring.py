import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hub_knowledge import add_files
from hub_reviews import case, cite, draft, finding, mind_map, module
from hub_systems import write_files

from circle_hub.history import proportion
from circle_hub_contracts import Limits
from circle_hub_pack_case_review import CaseParameters, read_cases
from circle_hub_pack_case_review.hooks import hub_plant
from circle_hub_pack_famx import samples
from circle_hub_plugins.parsers import hub_parse, media_type_of

NEGATIVE = [case(n, resource=["Negative"]) for n in (98, 99)]
MAP = mind_map(module(1, *map(case, range(10)), *NEGATIVE), module(2, *map(case, range(10, 20))))


def parsed(text):
    return hub_parse(text.encode(), media_type_of("a.km"), "a.km", Limits())


@pytest.mark.parametrize("seed", range(10))
def test_the_key_names_exactly_what_differs_in_the_copy(seed):
    planted = hub_plant(parsed(MAP), seed, {})
    assert planted == hub_plant(parsed(MAP), seed, {})
    copy = parsed(planted.text)
    before, after = (read_cases(each, CaseParameters()).cases for each in (parsed(MAP), copy))
    was, counts = {each.title: each for each in before}, Counter(each.title for each in after)
    reworded = Counter(each.title for each in after if "displayed" in "".join(each.results))
    seen = {}
    for now in after:
        old = was[now.title.removeprefix("Refused: ")]
        differences = {
            "duplicate": counts[now.title] > 1 and not reworded[now.title],
            "near_duplicate": reworded[now.title],
            "title_contradicts_result": now.title != old.title,
            "placeholder": now.results
            in (["TBD"], ["TODO: ask dev"], ["???"], ["To be confirmed"]),
            "vague_expected": any(w in "".join(now.results) for w in ("ork", "No issues")),
            "emptied_expected": not now.has_result,
            "contradicted_expected": now.expected == [old.expected[0].replace(" is ", " is not ")],
            "missing_command": now.steps != old.steps,
            "wrong_module": now.branch.path != old.branch.path,
        }
        for kind in filter(differences.get, differences):
            seen[kind] = (*seen.get(kind, ()), (now.first, now.last))
    assert was.keys() - {title.removeprefix("Refused: ") for title in counts} == {
        "Set option 98",
        "Set option 99",
    }
    seen["removed_negative_group"] = ((copy.outline.texts.index("Module 1"),) * 2,)
    assert {fault.kind: fault.spans for fault in planted.faults} == seen
    assert len(seen) == 10
    assert planted.skipped == ("same_body", "dangling_reference")  # These cases have no steps.


def test_intervals_are_those_that_newcombe_published():
    """Statistics in Medicine 17 (1998), table II, the score method."""
    shares = (proportion(*counts) for counts in ((81, 263), (0, 20), (1, 29)))
    assert [(s.low, s.high) for s in shares] == [(0.2553, 0.3662), (0, 0.1611), (0.0061, 0.1718)]


def test_every_run_counts_in_the_score(base, tmp_path):
    write_files(tmp_path, {"a.km": MAP, "taken.km": "mine"})
    plant = ("eval", "plant", tmp_path / "a.km", "--seed", 1)
    assert base.shell(*plant, "--output", tmp_path / "taken.km").exit_code == 2
    made = base.shell_json(*plant)
    text, key = (
        (tmp_path / "a-1.km").read_text(),
        json.loads((tmp_path / "a-1.key.json").read_text()),
    )
    target = base.call("upload_file", name="a.km", text=text)["ref"]
    good, idle = (base.review(target)["run"] for _ in range(2))
    base.call("get_nodes", run=good, view="items")
    moved = next(each["about"] for each in key["faults"] if each["kind"] == "wrong_module")
    item = next(
        i
        for i in base.run("case-review.check", target=target).items.each()
        if i.fields["title"] == moved
    )
    places = (cite(f"{target}#{item.selector}", moved), cite(target, "Module 2"))
    result = draft(*(finding(place, name=f"F{n}") for n, place in enumerate(places)))
    assert base.call("submit_result", run=good, model="m", result=result)["accepted"]

    scored = base.shell_json("eval", "score", good, idle, "--key", made["key"])
    assert {k: (e["count"], e["of"]) for k, e in scored["kinds"].items() if e["count"]} == {
        "wrong_module": (1, 2)
    }
    assert (scored["recall"]["of"], scored["other_findings"]["count"]) == (20, 1)
    nodes = text.count('"text"')
    assert scored["kinds"]["wrong_module"]["random"] == pytest.approx(
        (1 - (1 - 2 / nodes) ** 2) / 2, abs=1e-4
    )

    by_code = base.run("case-review.check", target=target).id
    shown = base.shell("eval", "score", by_code, "--key", made["key"]).stdout
    assert {line.split()[0] for line in shown.splitlines() if "1/1" in line} == {
        "duplicate",
        "emptied_expected",
        "near_duplicate",
        "title_contradicts_result",
        "placeholder",
        "vague_expected",
    }
    other = base.run("case-review.check", target=str(tmp_path / "a.km")).id
    assert base.shell("eval", "score", other, "--key", made["key"]).exit_code == 2
    assert base.shell("eval", "score", good, "--key", made["copy"]).exit_code == 2


def test_a_planted_command_is_one_that_the_build_lacks(base, tmp_path):
    (line,) = filter(None, (each.absent_command for each in hub_plant(parsed(MAP), 1, {}).faults))
    commands = samples.invent(1, 30)
    having = replace(samples.TIMEOUT, path=tuple(line.split()), overloads=((),))
    for number, files in enumerate(
        (
            {"t.xml": samples.command_tree([*commands, having])},
            {"cli_cn.md": "# No catalog"},
            {"t.xml": samples.command_tree(commands)},
        )
    ):
        add_files(base.knowledge, "famx", f"Rel_FAMX_10_{number}_0_1", files)
    file = write_files(tmp_path, {"a.km": MAP}) / "a.km"
    plant = ("eval", "plant", file, "--seed", 1, "--product", "famx", "--build")
    refused = base.shell(*plant, "10.0")
    assert (refused.exit_code, line in refused.output) == (2, True)
    assert not (tmp_path / "a-1.km").exists()
    undecided = base.shell_json(*plant, "10.1", "--output", tmp_path / "b.km")
    assert "missing_command" in undecided["skipped"]
    assert line not in Path(undecided["key"]).read_text()
    made = base.shell_json(*plant, "10.2")
    assert json.loads(Path(made["key"]).read_text())["build"] == "Rel_FAMX_10_2_0_1"
    by_code = base.run("case-review.check", "famx", "10.2", made["copy"], scan_commands=True).id
    scored = base.shell_json("eval", "score", by_code, "--key", made["key"])
    assert scored["kinds"]["missing_command"]["count"] == 1
