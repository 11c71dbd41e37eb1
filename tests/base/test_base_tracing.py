"""Location, the matrix and quality, against what the simulated systems were made of."""

import io
import random
import sqlite3

import openpyxl
import pytest
from hub_knowledge import add_files
from hub_reviews import case, mind_map
from hub_systems import platform_with_a_map, write_files
from hub_test_base import ON_BOTH, data_of, map_of_lines

from circle_hub.tools import Channel
from circle_hub_demo.simulators.serving import Response
from circle_hub_pack_case_location import Whereabouts, whereabouts
from circle_hub_pack_famx import samples


@pytest.fixture
def platform(base):
    with platform_with_a_map() as simulator:
        base.connect(simulator)
        yield simulator


def test_every_document_of_a_large_tree_matches_its_path(base, platform):
    def bare(node):
        return node["label"][4:].strip()

    expected = {
        f"mindmap:{document['id']}": Whereabouts(name, bare(line), bare(train), module["label"])
        for root, name in ((22, "FAMX"), (23, "FAMY"))
        for project in platform.trees[root]
        for line in project["children"]
        for train in line["children"]
        for module in train["children"]
        for document in module["children"]
    }
    assert len(expected) > 3_000
    assert {e.id: whereabouts(e.text) for e in base.fetch("agile:documents").listed} == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("P / x / new / 1: 1.2-R2-2026/3 / M /", ("P", None, "1.2-R2-2026/3", "M")),
        ("P / x / 1：1.2 / later / M /", ("P", "1.2", None, "M")),
        ("P / x / 1：1.2 / M /", ("P", "1.2", None, None)),
        ("", (None,) * 4),
    ],
)
def test_what_breaks_the_convention_is_unknown(path, expected):
    assert whereabouts(path) == Whereabouts(*expected)


@pytest.mark.parametrize("target", ["agile:mindmap:4711", "agile:mindmap:4711:c1"])
def test_a_document_or_a_case_is_located(base, platform, target):
    tree = {"tree.xml": samples.command_tree(samples.invent(1, 30))}
    for build in ("Rel_FAMX_10_5_0_9", "Rel_FAMX_10_6_0_1"):
        add_files(base.knowledge, "famx", build, tree)
    base.knowledge.alias(
        "famx", "Rel_FAMY_10_5_0_3", "Rel_FAMX_10_5_0_9", base.caller.provenance(None)
    )
    run = base.run("case-location.locate", target=target)
    assert run.revision.outcome == {
        "product": "famx",
        "line": "10.5",
        "train": "10.5-R2-2026/03",
        "module": "SLB",
    }
    assert data_of(run, "case-location.build") == [
        {"build": "Rel_FAMY_10_5_0_3", "alias_of": "Rel_FAMX_10_5_0_9"},
        {"build": "Rel_FAMX_10_5_0_9", "alias_of": None},
    ]
    (ticket,) = data_of(run, "case-location.ticket")
    assert (ticket["id"], ticket["status"]) == ("plm:bug:900123", "resolved")


def test_a_review_with_no_build_is_told_the_candidates(base, platform):
    """Through the location pack's `hub_suggest_builds`."""
    assert "Rel_" not in base.review()["next"] and not platform.requests("get_root_node")
    tree = {"tree.xml": samples.command_tree(samples.invent(1, 30))}
    for build in ("Rel_FAMX_10_5_0_9", "Rel_FAMX_10_6_0_1"):
        add_files(base.knowledge, "famx", build, tree)
    stamp = base.caller.provenance(None)
    base.knowledge.alias("famx", "Rel_FAMY_10_5_0_3", "Rel_FAMX_10_5_0_9", stamp)
    base.people.add_user(base.caller, "reviewer", False)
    base.people.assign(base.caller, "reviewer", ["case-review"])
    asked = {"task": "case-review.draft", "target": "agile:mindmap:4711", "session": "s"}
    told = base.hub.tools.call("start_run", asked, Channel(base.hub.local_caller("reviewer"))).body[
        "next"
    ]
    assert ": Rel_FAMX_10_5_0_9, Rel_FAMY_10_5_0_3 (= Rel_FAMX_10_5_0_9)." in told
    assert "Rel_" not in base.review(build="Rel_FAMX_10_6_0_1")["next"]

    platform.overrides["/agile/get_root_node/"] = lambda _: Response(b"<html>")
    started = base.review()
    assert (started["errors"], "Rel_" in started["next"]) == ([], False)


def statuses(base, ids):
    links = data_of(base.run("traceability.matrix", "famx", ids=ids), "traceability.link")
    return {each["id"]: each["status"] for each in links}


def test_many_statuses_take_few_requests(base, platform):
    for number in range(1, 451):
        platform.add_ticket("bug" if number % 9 else "story", number, "A ticket", "")
    expected = {
        f"plm:{kind}:{number}": ticket["status"]
        for kind, tickets in platform.tickets.items()
        for number, ticket in tickets.items()
    }
    assert statuses(base, [*range(1, 461), 900123, "no number"]) == expected
    assert [len(platform.requests(f"{kind}/detail")) for kind in ("bug", "story")] == [3, 1]


def test_a_system_that_refuses_lists_is_asked_for_each_id(base, platform):
    refusal = Response.json({"code": 1004, "msg": "不存在", "data": None})
    platform.overrides["/plmquery/bug/detail/"] = lambda r: refusal if b"," in r.body else None
    assert statuses(base, [900123, 7]) == {"plm:bug:900123": "resolved"}


def test_a_defect_that_cannot_be_read_is_not_taken_for_the_story_of_its_number(base, platform):
    platform.add_ticket("story", 900123, "Another ticket", "")
    platform.overrides["/plmquery/bug/detail/"] = lambda _: Response(b"<html>")
    assert statuses(base, [900123]) == {"900123": None}


@ON_BOTH
def test_the_matrix_equals_an_sql_join(base, platform, tmp_path):
    chance, db = random.Random(3), sqlite3.connect(":memory:")
    db.executescript("create table ticket(id, kind, status); create table doc(name, title, cases)")
    for number in range(800_001, 800_025):
        kind, status = chance.choice(("bug", "bug", "story")), chance.choice(("closed", "active"))
        platform.add_ticket(kind, number, "A ticket", "<p>- status: wrong</p>")
        platform.tickets[kind][number]["status"] = status
        db.execute("insert into ticket values (?, ?, ?)", (number, kind, status))
    for name in (f"{n:02}.km" for n in range(20)):
        first, second = chance.sample(range(800_001, 800_031), 2)
        title = chance.choice((f"bug to case {first} 回归", f"{first}-新功能 {second}", "基本功能"))
        cases = {f"{name} {n}": ["x"] for n in range(chance.randint(1, 5))}
        write_files(tmp_path, {name: map_of_lines(cases, title)})
        db.execute("insert into doc values (?, ?, ?)", (name, title, len(cases)))
    base.index("famx", write_files(tmp_path, {"cut.km": "{"}))
    run = base.run("traceability.matrix", "famx", ids=[*range(800_001, 800_025)])

    def rows(code, *fields):
        found = data_of(run, f"traceability.{code}")
        return {tuple(each[field] for field in fields) for each in found}

    key, on = "'plm:' || kind || ':' || id", "on instr(title, id)"
    joined = f"select {key}, status, total(cases) from ticket left join doc {on} group by id"
    untested = f"select {key} from ticket left join doc {on} where name is null and kind = 'bug'"
    unlinked = f"select name from doc left join ticket {on} where id is null"
    assert rows("link", "id", "status", "cases") == {*db.execute(joined)}
    assert (
        rows("closed_without_cases", "id")
        == {*db.execute(f"{untested} and status = 'closed'")}
        != set()
    )
    assert rows("unlinked", "document") == {*db.execute(unlinked)} != set()
    assert rows("unreadable", "document") == {("cut.km",)}
    db.close()


def test_without_the_system_a_status_is_unknown_and_nothing_is_called_unlinked(base, tmp_path):
    base.index("famx", write_files(tmp_path, {"a.km": map_of_lines({"a": ["x"]}, "bug 900123")}))
    outcome = base.run("traceability.matrix", "famx").revision.outcome
    assert (outcome["tickets"], outcome["status_unknown"], outcome["unlinked"]) == (1, 1, 0)


def test_quality_is_counted_by_version_and_module_from_the_shell(base, platform, tmp_path):
    cases = (
        case(1, "Add one", "1. 正常。"),
        case(2, "Delete one", "Works as expected"),
        case(3, "A bad port", "正常返回错误码 5", resource=["Negative"]),
        case(4) | {"children": []},
    )
    write_files(tmp_path, {"10.6/SSL/a.km": mind_map(*cases), "cut.km": "{"})
    index = ("knowledge", "index", "--product", "famx")
    shown = base.shell(*index, tmp_path, "agile:mindmap:4711", "agile:mindmap:1")
    assert (shown.exit_code, shown.stdout.count("unreadable")) == (1, 2)
    start = ("run", "start", "traceability.quality", "--product", "famx")
    run = base.shell_json(*start)
    fields = ("version", "module", "cases", "no_expected", "vague", "negative_share")
    modules = [each["data"] for each in run["facts"] if each["code"] == "traceability.module"]
    assert [[each[field] for field in fields] for each in modules] == [
        ["10.5", "SLB", 2, 0, 0, 0],
        ["10.6", "SSL", 4, 1, 2, 0.25],
    ]
    assert modules[1]["categories"] == {"add": 1, "delete": 1, "Functional": 3, "Negative": 1}
    assert "Delete one" in base.shell(*start).stdout
    book = openpyxl.load_workbook(
        io.BytesIO(base.history.report_file(base.caller, run["run"], "xlsx").data)
    )
    assert [row[1] for row in book["Vague results"].values] == ["Case", "Add one", "Delete one"]


def test_a_task_without_a_model_can_be_scheduled_and_no_other(base):
    job = base.shell_json(
        "run", "start", "traceability.matrix", "--product", "famx", "--schedule", "1d"
    )
    base.schedule.set_job(base.caller, job["name"], "off")
    before = base.history.list_runs(base.caller, task="traceability.matrix")
    base.jobs[job["action"]].perform(base.caller, job["arguments"])
    assert len(base.history.list_runs(base.caller, task="traceability.matrix")) == len(before) + 1
    assert base.shell("run", "start", "case-review.draft", "--schedule", "1d").exit_code == 2
