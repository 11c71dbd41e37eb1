"""Reviewed cases against a real Valkey server, through a real Hub on each database."""

import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial

import openpyxl
import pytest
from hub_knowledge import add_files
from hub_lab import (
    PACKS,
    Plan,
    Valkey,
    add_bed,
    authorize,
    bed_state,
    compiled,
    compiling,
    ended,
    execute,
    free_port,
    map_of,
    steps_of,
    until,
)
from hub_reviews import begin, cite, codes, counts, draft, drafting, finding, partitions
from hub_serving import Served
from junitparser import Failure, JUnitXml, Skipped

from circle_hub.hub import Hub
from circle_hub.proof import verify
from circle_hub.records import Kind, system_clock
from circle_hub.tools import Channel
from circle_hub.wording import MESSAGES
from circle_hub_contracts import Limits

pytestmark = pytest.mark.either_database

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)

KEEPS = Plan("A value is kept", ["SET k hello", ("GET k", "equals", "hello")], cleanup=["DEL k"])
BLOCKS = Plan(
    "Waits for a push",
    ["SET before 1", ("BLPOP gate 20", "contains", "go"), "SET after 1"],
    cleanup=["DEL before after"],
)


@pytest.fixture(scope="module")
def server():
    with Valkey() as started:
        yield started


@pytest.fixture(scope="module")
def build(server):
    return {"product": "valkey", "build": server.version}


@pytest.fixture(scope="module")
def hub(new_database, tmp_path_factory, server, build):
    with Served(tmp_path_factory.mktemp("lab") / "data", new_database()) as started:
        dumps = {"docs.json": ("COMMAND", "DOCS"), "arity.json": ("COMMAND",)}
        files = {name: server.ask("--json", *words) for name, words in dumps.items()}
        add_files(started.knowledge, *build.values(), files)
        yield started


@pytest.fixture
def new_bed(hub, server, build):
    return partial(add_bed, hub, "tcp", build, "read,write", port=server.port)


@pytest.fixture
def bed(new_bed, server):
    name = new_bed(server.password)
    server.ask("FLUSHALL")
    server.forget()
    return name


@pytest.fixture
def tester(hub, member_of, bed):
    member = member_of(hub, packs=PACKS)
    authorize(member, bed, "read,write")
    return member


def is_waiting(server):
    return "blocked_clients:1" in server.ask("INFO", "clients")


def sent(server):
    return [" ".join(each) for each in server.arrived() if each[0] != "INFO"]


def test_right_cases_pass_and_planted_wrong_expectations_fail(hub, tester, build, bed, server):
    right = [
        KEEPS,
        Plan("A list", [("LRANGE l 0 -1", "equals", "a\n中 文")], ['RPUSH l a "中 文"'], ["DEL l"]),
        Plan("Not a number", [("INCR s", "error", "not an integer")], ["SET s x"], ["DEL s"]),
        # The review finds its expected result written twice, which is no failure here.
        Plan("Too few", [("GET", "error", ""), ("SET", "error", "")]),
        Plan("Expires", ["SET e 1 EX 100", ("TTL e", "matches", r"^(9\d|100)$")], [], ["DEL e"]),
        Plan("Gone", ["SET gone 1", "DEL gone", ("KEYS *", "absent", "gone")]),
    ]
    wrong = [
        Plan("=Wrong value", ["SET k hello", ("GET k", "equals", "bye"), "SET z 1"], [], ["DEL k"]),
        Plan("No error", [("PING", "error", "")]),
        Plan("An error", [("INCR s", "contains", "integer")], ["SET s x"], ["DEL s"]),
        Plan("Still there", ["SET kept 1", ("KEYS *", "absent", "kept")], [], ["DEL kept"]),
    ]
    by_hand = Plan("Pull the plug", [], manual="It needs a person.")
    agent, workbook = compiled(tester, build, bed, *right, *wrong, by_hand)
    assert server.arrived() == []

    started = execute(agent, workbook)
    run, receipt = started["run"], started["receipt"]
    assert (started["state"], started["errors"]) == ("completed", [])
    assert receipt["outcome"] == {
        "result": "failed",
        "passed": 6,
        "failed": 4,
        "unknown": 0,
        "manual": 1,
    }
    row = counts(receipt, "execution")
    assert (row["satisfied"], row["violated"], row["dynamic"]) == (6, 4, "violated")
    assert {each["attributed_to"] for each in receipt["violations"]} == {"subject"}
    states = [each["requirements"]["execution"] for each in agent.nodes(run=run, view="states")]
    assert states == ["satisfied"] * 6 + ["violated"] * 4 + ["unknown"]
    # Each case ran three times, nothing was sent after a failed step, and every cleanup ran.
    assert sent(server).count("SET k hello") == sent(server).count("DEL k") == 6
    assert "SET z 1" not in sent(server)
    assert (server.ask("DBSIZE"), bed_state(hub, bed)["status"]) == ("0", "free")

    failed = next(each for each in steps_of(agent, run) if each["state"] == "violated")
    assert 'equals "bye"' in failed["message"] and 'got "hello"' in failed["message"]
    place = failed["data"]["attempts"][2]["ref"]
    for quote, status in (("GET k hello", "resolved"), ("GET k bye", "unresolved")):
        assert agent.call("resolve_reference", ref=place, quote=quote)["status"] == status
    assert "transcript" in {each["group"] for each in started["sources"]}

    report = partial(hub.history.report_file, hub.admin.local_caller(tester.name))
    (suite,) = JUnitXml.fromstring(report(run, "junit").data)
    kinds = [[type(result) for result in each.result] for each in suite]
    assert kinds == [[]] * 6 + [[Failure]] * 4 + [[Skipped]]
    assert "It needs a person." in list(suite)[-1].result[0].message
    sheet = openpyxl.load_workbook(io.BytesIO(report(run, "xlsx").data))["Execution"]
    title, *cells = next(row for row in sheet.iter_rows() if row[2].value == "failed")
    assert (title.data_type, title.value[:6]) == ("s", "=Wrong")
    assert [each.value for each in cells[:4]] == [
        "GET k",
        "failed",
        "failed, failed, failed",
        "hello",
    ]
    steps = openpyxl.load_workbook(io.BytesIO(report(started["predecessor"], "xlsx").data))
    assert [row[2] for row in steps["Workbook"].values][1:4] == ["SET k hello", "GET k", "DEL k"]
    assert verify(hub.store).problems == ()


@on_sqlite
def test_an_unreachable_or_wrong_device_gives_unknown(hub, tester, build, bed, new_bed, server):
    agent, workbook = compiled(tester, build, bed, KEEPS)
    others = {
        "bed_unreachable": new_bed(server.password, pin=False, identity="x", port=free_port()),
        "wrong_device": new_bed(server.password, pin=False, identity="another-server"),
        "login_refused": new_bed("not-the-password", pin=False, identity="x"),
    }
    for reason, other in others.items():
        authorize(tester, other, "read,write")
        receipt = execute(agent, workbook, bed=other)["receipt"]
        row = counts(receipt, "execution")
        assert (row["unknown"], row["reasons"], row["dynamic"]) == (1, [reason], "unknown")
        assert (receipt["outcome"]["result"], receipt["violations"]) == ("unknown", [])
        assert receipt["partitions"] == partitions(undetermined=1)
        assert "127.0.0.1" not in json.dumps(receipt["cross_item"])
    assert sent(server) == []
    assert "another-server" in bed_state(hub, others["wrong_device"])["problem"]
    # A failed login is not tried again.
    assert codes(execute(agent, workbook, bed=others["login_refused"])) == ["BED_BLOCKED"]
    assert server.ask("--json", "ACL", "LOG").count('"count":1,') == 1


@on_sqlite
def test_a_device_with_another_build_is_sent_no_step(hub, tester, build, bed, server):
    add_files(hub.knowledge, "valkey", "7.0.1", {"d.json": server.ask("--json", "COMMAND", "DOCS")})
    agent, workbook = compiled(tester, build, bed, KEEPS)
    hub.bed_admin.change_bed(hub.operator, bed, build="7.0.1")
    server.forget()
    refused = execute(agent, workbook)
    assert (codes(refused), refused["errors"][0]["at"]) == (["INVALID_ARGUMENT"], "/build")

    moved = agent.call("start_run", task="automation.execute", target=workbook, build="7.0.1")
    assert ended(agent, moved["run"]) == "completed"
    assert {each["reason"] for each in steps_of(agent, moved["run"])} == {"wrong_device"}
    assert server.arrived() == [["INFO", "server"]]


def test_of_twenty_runs_that_ask_at_once_exactly_one_holds_the_bed(
    hub, tester, member_of, build, bed, server
):
    agent, workbook = compiled(tester, build, bed, BLOCKS)
    other = member_of(hub, packs=PACKS)
    authorize(other, bed, "read,write")
    askers = [(agent, workbook), compiled(other, build, bed, BLOCKS)]
    together = threading.Barrier(20)

    def ask(number):
        together.wait()
        return execute(*askers[number % 2], wait=0, times=1)

    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(ask, range(20)))
    ((at, held),) = [(at, each) for at, each in enumerate(answers) if not each["errors"]]
    refusals = [each["errors"][0] for each in answers if each["errors"]]
    assert [each["code"] for each in refusals] == ["LEASE_HELD"] * 19
    assert all(f"until {system_clock():%Y-}" in each["message"] for each in refusals)

    holder = askers[at % 2][0]
    until(lambda: is_waiting(server))
    page = holder.call("get_nodes", run=held["run"], view="progress")
    assert page["progress"] == {"state": "open", "done": 0, "total": 1}
    assert [(n["command"], n["state"]) for n in page["nodes"][1:]] == [
        ("SET before 1", "satisfied"),
        ("BLPOP gate 20", "unknown"),
    ]
    assert holder.nodes(run=held["run"], view="states")[0]["requirements"] == {
        "execution": "unknown"
    }
    assert bed_state(hub, bed)["lease"]["run"] == held["run"]
    server.ask("RPUSH", "gate", "go")
    assert ended(holder, held["run"]) == "completed"
    assert sent(server).count("SET before 1") == 1
    assert bed_state(hub, bed)["status"] == "free"


@on_sqlite
def test_a_lease_belongs_to_its_lineage_until_it_expires(hub, tester, member_of, build, bed):
    other = member_of(hub, packs=PACKS)
    authorize(other, bed, "read,write")
    theirs = compiled(other, build, bed, KEEPS)
    agent, workbook = compiled(tester, build, bed, KEEPS)
    first = execute(agent, workbook, hold=600, times=1)
    assert codes(execute(*theirs)) == ["LEASE_HELD"]

    # A compilation that is handed off goes on in the same lineage, which still has the bed.
    verified = hub.history.show_run(hub.operator, first["predecessor"])["handed_over"]
    again = begin(agent, "automation.compile", target=verified, parameters={"bed": bed})
    assert again.submit({}, mode="handoff")["state"] == "handed_off"
    successor = begin(tester.agent("successor"), "automation.compile", predecessor=again.run)
    result = successor.complete({"cases": [KEEPS.entry(again.items[0])]})["result"]
    assert execute(successor.agent, result, hold=600, times=1)["state"] == "completed"

    with closing(Hub(hub.admin.settings, lambda: system_clock() + timedelta(seconds=601))) as later:
        listed = later.bed_list.list_beds(hub.operator)
    assert next(each["status"] for each in listed if each["name"] == bed) == "free"
    assert bed_state(hub, bed)["status"] == "held"


@on_sqlite
def test_nothing_outside_the_allowed_classes_reaches_the_server(hub, tester, build, bed, server):
    smuggled = [
        "FLUSHALL",
        "flushall",
        "SET k v\r\nFLUSHALL",
        'SET k "v\nFLUSHALL"',
        "SET k v\u2028FLUSHALL",
        '"FLUSH\\x41LL"',
        "x> FLUSHALL",
        'MEMORY "PURG\\x45"',
        "CONFIG RESETSTAT",
        "EVAL \"return redis.call('flushall')\" 0",
        "MULTI",
    ]
    plans = [Plan("Smuggles", [(line, "error", "")]) for line in ("PING",) * len(smuggled)]
    run, workbook = compiling(tester, build, bed, plans)
    for entry, line in zip(workbook["cases"], smuggled, strict=True):
        entry["steps"][0]["command"] = line
    receipt = run.submit(workbook)
    assert receipt["partitions"] == partitions(repair=len(smuggled))
    assert counts(receipt, "allowed")["violated"] == len(smuggled)
    assert codes(execute(run.agent, receipt["result"])) == ["RESULT_NOT_READY"]

    # Inside an argument, a separator and an escaped line break stay text.
    value = "a; FLUSHALL\r\nFLUSHALL"
    steps = ['SET k "a; FLUSHALL\\r\\nFLUSHALL"', ("STRLEN k", "equals", str(len(value)))]
    agent, harmless = compiled(tester, build, bed, Plan("Text", steps, cleanup=["DEL k"]))
    assert execute(agent, harmless, times=1)["receipt"]["outcome"]["result"] == "passed"
    assert server.arrived() == [
        ["INFO", "server"],
        ["SET", "k", value],
        ["STRLEN", "k"],
        ["DEL", "k"],
    ]

    # What was allowed when it was compiled is checked again when it is executed.
    server.forget()
    authorize(tester, bed, "read")
    assert codes(execute(agent, harmless)) == ["AUTHORIZATION_REQUIRED"]
    hub.bed_admin.change_bed(hub.operator, bed, classes=["read"])
    assert set(codes(execute(agent, harmless))) == {"COMMAND_NOT_ALLOWED"}
    assert server.arrived() == []


@on_sqlite
def test_executing_needs_a_standing_authorization(hub, member_of, build, bed, server):
    admin = member_of(hub, admin=True)
    agent, workbook = compiled(admin, build, bed, KEEPS)
    refused = execute(agent, workbook)
    assert codes(refused) == ["AUTHORIZATION_REQUIRED"]
    assert f"authorize {admin.name} --bed {bed} --allow read,write" in refused["errors"][0]["fix"]

    authorize(admin, bed, "read,write", "1h")
    (task,) = agent.call("list_task_packs", task="automation.execute")["tasks"]
    assert next(b["authorized"] for b in task["beds"] if b["bed"] == bed) == ["read", "write"]
    with closing(Hub(hub.admin.settings, lambda: system_clock() + timedelta(hours=1))) as later:
        listed = later.bed_list.list_beds(hub.operator)
    assert next(each["authorizations"] for each in listed if each["name"] == bed) == []
    hub.bed_admin.change_bed(hub.operator, bed, settings={"port": str(free_port())})
    assert codes(execute(agent, workbook)) == ["AUTHORIZATION_REQUIRED"]
    assert server.arrived() == []


@on_sqlite
def test_a_revocation_holds_from_the_next_line_on(hub, tester, build, bed, server):
    agent, workbook = compiled(tester, build, bed, BLOCKS)
    run = execute(agent, workbook, wait=0)["run"]
    until(lambda: is_waiting(server))
    tester.hub.bed_admin.revoke(tester.hub.operator, tester.name, bed)
    server.ask("RPUSH", "gate", "go")
    ended(agent, run)
    assert not {"SET after 1", "DEL before after"} & set(sent(server))
    assert bed_state(hub, bed)["status"] == "blocked"


@on_sqlite
def test_a_bed_that_is_moved_during_an_execution_is_sent_no_more(hub, tester, build, bed, server):
    agent, workbook = compiled(tester, build, bed, BLOCKS)
    run = execute(agent, workbook, wait=0)["run"]
    until(lambda: is_waiting(server))
    with Valkey() as other:
        hub.bed_admin.change_bed(hub.operator, bed, settings={"port": str(other.port)})
        hub.secret_admin.set_secrets(hub.operator, {bed: other.password}, [bed])
        assert hub.bed_admin.try_bed(hub.operator, bed, pin=True)["problem"] is None
        authorize(tester, bed, "read,write")
        other.forget()
        server.ask("RPUSH", "gate", "go")
        ended(agent, run)
        assert other.arrived() == []
    assert "SET after 1" not in sent(server)
    assert bed_state(hub, bed)["status"] == "blocked"


def executed_here(hub, member, workbook, **parameters):
    """In the test's own process, where a fault can be planted."""
    given = {"task": "automation.execute", "target": workbook}
    channel = Channel(hub.local_caller(member.name))
    return hub.tools.call(
        "start_run", given | {"parameters": {"wait": 50, **parameters}}, channel
    ).body


@on_sqlite
@pytest.mark.parametrize(
    ("lasts", "arrived", "status"),
    [(False, ["SET k hello", "DEL k"], "free"), (True, ["SET k hello"], "blocked")],
)
@pytest.mark.parametrize("failing", ["append", "find"])
def test_an_outage_of_the_storage_sends_no_unrecorded_line_and_is_no_refusal(
    hub, tester, build, bed, server, monkeypatch, failing, lasts, arrived, status
):
    store, failures = hub.store, []
    working = getattr(store, failing)

    def unreliable(*arguments, **named):
        is_due = (Kind.ACTION if failing == "append" else Kind.AUTHORIZATION) in arguments
        if is_due and server.ask("EXISTS", "k") == "1" and (lasts or not failures):
            failures.append(MESSAGES.error("database_failed", cause="planted"))
            raise failures[-1]
        return working(*arguments, **named)

    _, workbook = compiled(tester, build, bed, KEEPS)
    monkeypatch.setattr(store, failing, unreliable)
    executed_here(hub.admin, tester, workbook)
    monkeypatch.undo()
    (listed,) = hub.history.list_runs(hub.operator, limit=1)
    receipt = hub.history.show_run(hub.operator, listed["run"])["receipt"]
    assert [line for line in sent(server) if not line.startswith("EXISTS")] == arrived
    assert counts(receipt, "execution")["reasons"] == ["interrupted"]
    assert receipt["cross_item"][-1]["value"]["bed_blocked"] is lasts
    assert bed_state(hub, bed)["status"] == status


@on_sqlite
def test_an_execution_ends_although_its_pack_cannot_sum_it_up(hub, tester, build, bed, monkeypatch):
    call = hub.packs.call

    def crashing(pack, hook, *more):
        if hook == "hub_check":
            raise MESSAGES.error("pack_failed", pack=pack.name, hook=hook, cause="planted")
        return call(pack, hook, *more)

    agent, workbook = compiled(tester, build, bed, KEEPS)
    monkeypatch.setattr(hub.packs, "call", crashing)
    shown = executed_here(hub.admin, tester, workbook, times=1)
    assert (shown["state"], shown["receipt"]["first_cause"]["code"]) == ("failed", "PACK_FAILED")
    assert counts(shown["receipt"], "execution")["unknown"] == 1
    assert "transcript" in {each["group"] for each in shown["sources"]}
    assert agent.nodes(run=shown["run"], view="progress")[-1]["command"] == "DEL k"
    assert bed_state(hub, bed)["status"] == "free"


@on_sqlite
def test_long_replies_leave_a_transcript_within_the_limits(hub, tester, build, bed, server):
    server.ask("RPUSH", "long", *map(str, range(900)))
    plan = Plan("A long list", [("LRANGE long 0 -1", "contains", "899")])
    agent, workbook = compiled(tester, build, bed, plan)
    small = hub.admin.settings.model_copy(update={"limit": Limits(nodes=2_000)})
    with closing(Hub(small)) as admin:
        shown = executed_here(admin, tester, workbook)
    assert shown["receipt"]["outcome"]["result"] == "passed"
    assert agent.nodes(run=shown["run"], view="progress")[-1]["text"].endswith("899")


@on_sqlite
def test_whole_numbers_may_be_written_with_a_point(hub, tester, build, bed, server):
    started = execute(*compiled(tester, build, bed, KEEPS), times=2.0, hold=600.0)
    assert started["receipt"]["outcome"]["result"] == "passed"
    assert (sent(server).count("GET k"), bed_state(hub, bed)["status"]) == (2, "held")


@on_sqlite
def test_a_cancelled_execution_cleans_up_and_sends_no_more(hub, tester, build, bed, server):
    agent, workbook = compiled(tester, build, bed, BLOCKS, KEEPS)
    run = execute(agent, workbook, wait=0)["run"]
    until(lambda: is_waiting(server))
    assert codes(agent.submit(run, {})) == ["INVALID_ARGUMENT"]
    continued = agent.call("start_run", task="automation.execute", predecessor=run)
    assert codes(continued) == ["INVALID_ARGUMENT"]
    with ThreadPoolExecutor(1) as pool:
        cancelled = pool.submit(agent.submit, run, {}, mode="cancel")
        until(lambda: "cancel@1" in {r.schema for r in hub.store.find(Kind.ACTION, run)})
        server.ask("RPUSH", "gate", "go")
    assert (cancelled.result()["state"], cancelled.result()["outcome"]) == ("cancelled", None)
    assert sent(server)[-1] == "DEL before after" and "SET after 1" not in sent(server)
    assert bed_state(hub, bed)["status"] == "free"


@on_sqlite
def test_a_step_that_passes_only_sometimes_is_unstable(tester, build, bed):
    counting = Plan("Counts", [("INCR never-cleaned", "equals", "2")])
    agent, workbook = compiled(tester, build, bed, counting)
    started = execute(agent, workbook, agree=2)
    (step,) = steps_of(agent, started["run"])
    assert (step["state"], step["reason"]) == ("unknown", "unstable")
    attempts = [(each["reply"], each["state"]) for each in step["data"]["attempts"]]
    assert attempts == [("1", "violated"), ("2", "satisfied"), ("3", "violated")]
    assert counts(started["receipt"], "execution")["reasons"] == ["unstable"]
    assert "footprint" not in {each["group"] for each in started["sources"]}


@on_sqlite
def test_a_failed_cleanup_blocks_the_bed_until_an_admin_frees_it(hub, tester, build, bed, server):
    tolerant = {"command": "RENAME absent x", "tolerates": "no such key"}
    plans = (
        Plan("Setup fails", [("PING", "equals", "PONG")], ["RENAME absent x"], [tolerant]),
        Plan("Leaves", [("SET k 1", "equals", "OK")], cleanup=["RENAME absent x", "DEL k"]),
        KEEPS,
    )
    agent, workbook = compiled(tester, build, bed, *plans)
    started = execute(agent, workbook, times=1)
    reasons = [(s["data"]["command"], s.get("reason")) for s in steps_of(agent, started["run"])]
    assert reasons == [
        ("RENAME absent x", "setup_failed"),
        ("PING", "setup_failed"),
        ("SET k 1", None),
        ("RENAME absent x", "cleanup_failed"),
        ("SET k hello", "cleanup_failed"),
        ("GET k", "cleanup_failed"),
    ]
    assert sent(server)[-1] == "DEL k"
    refused = execute(agent, workbook)
    assert (
        codes(refused) == ["BED_BLOCKED"] and "RENAME absent x" in refused["errors"][0]["message"]
    )
    assert hub.command("bed", "free", bed)["status"] == "free"
    assert execute(agent, workbook, times=1)["errors"] == []


@on_sqlite
def test_a_step_with_no_reply_is_unknown_and_is_not_repeated(hub, tester, build, bed, server):
    hub.bed_admin.change_bed(hub.operator, bed, settings={"timeout": "2"})
    agent, workbook = compiled(tester, build, bed, BLOCKS, KEEPS)
    started = execute(agent, workbook)
    reasons = [each.get("reason") for each in steps_of(agent, started["run"])]
    assert reasons == ["not_sent", "no_reply", "not_sent", None, None]
    assert started["receipt"]["outcome"]["passed"] == 1
    assert sent(server).count("SET before 1") == sent(server).count("DEL before after") == 1


def test_killed_between_intent_and_reply_the_step_is_unknown_and_not_sent_again(
    hub, tester, build, bed, server
):
    agent, workbook = compiled(tester, build, bed, KEEPS, BLOCKS)
    server.ask("CONFIG", "RESETSTAT")
    arguments = {"task": "automation.execute", "target": workbook, "client_key": "once"}
    run = agent.call("start_run", parameters={"wait": 0}, **arguments)["run"]
    until(lambda: is_waiting(server))
    hub.process.kill()
    hub.stop()
    hub.start(int(hub.url.rpartition(":")[2]))
    server.forget()

    last = agent.nodes(run=run, view="progress")[-1]
    assert (last["command"], last["state"], last["reason"]) == (
        "BLPOP gate 20",
        "unknown",
        "no_reply",
    )
    assert agent.call("start_run", parameters={"wait": 0}, **arguments)["run"] == run
    # Once the lease has run out, any process concludes the run from its records.
    with closing(Hub(hub.admin.settings, lambda: system_clock() + timedelta(seconds=40))) as later:
        later.conclusions.conclude_abandoned(later.local_caller())
    assert [(s["data"]["command"], s["state"], s.get("reason")) for s in steps_of(agent, run)] == [
        ("SET k hello", "satisfied", None),
        ("GET k", "satisfied", None),
        ("SET before 1", "unknown", "interrupted"),
        ("BLPOP gate 20", "unknown", "no_reply"),
        ("SET after 1", "unknown", "not_sent"),
    ]
    assert codes(execute(agent, workbook)) == ["BED_BLOCKED"]
    assert server.arrived() == [] and not is_waiting(server)
    assert verify(hub.store).problems == ()


def test_a_later_review_has_the_footprint_as_a_source(hub, tester, member_of, build, bed, server):
    def review(member, *plans, **more):
        run = drafting(member.agent(), map_of(plans), sources=[], **build, **more)
        sources = [each for each in run.started["sources"] if each["group"] == "footprint"]
        is_gap = "footprint" in {each["group"] for each in run.started["evidence_gaps"]}
        assert is_gap == (not sources)
        return run, sources

    before, none = review(tester, KEEPS)
    before.complete(draft())
    wrong = Plan("Wrong", [("LLEN l", "equals", "7")])
    agent, workbook = compiled(tester, build, bed, KEEPS, wrong)
    executed = execute(agent, workbook)["run"]

    run, (footprint,) = review(tester, Plan("Another", [("GET other", "equals", "1")]))
    assert (none, footprint["role"]) == ([], "expected")
    run.complete(draft(finding(run.at(0), cite(footprint["ref"], "GET k hello"))))
    assert agent.call("resolve_reference", ref=footprint["ref"], quote="LLEN l")["matches"] == []
    assert review(tester, wrong)[1] == []
    assert review(tester, KEEPS, predecessor=before.run)[0].started["reused"] == 1

    colleague = member_of(hub, packs=PACKS)
    assert review(colleague, KEEPS)[1] == []
    hub.grants.share(hub.admin.local_caller(tester.name), executed, colleague.name)
    assert review(colleague, KEEPS)[1] == [footprint]

    add_files(hub.knowledge, "valkey", "7.0.2", {"d.json": server.ask("--json", "COMMAND", "DOCS")})
    other = drafting(agent, map_of([KEEPS]), sources=[], product="valkey", build="7.0.2").started
    assert [each["role"] for each in other["sources"] if each["group"] == "footprint"] == ["hint"]
    assert "footprint" in {each["group"] for each in other["evidence_gaps"]}


@on_sqlite
def test_the_password_is_in_no_record_log_or_bundle(hub, tester, build, bed, server, tmp_path):
    server.ask("SET", "leak", f"it is {server.password}")
    agent, workbook = compiled(
        tester, build, bed, Plan("Reads it", [("GET leak", "absent", "lab-")])
    )
    run = execute(agent, workbook, times=1)["run"]
    (step,) = steps_of(agent, run)
    assert step["data"]["attempts"][0]["reply"] == "it is " + "*" * len(server.password)
    assert (step["state"], step["reason"]) == ("unknown", "not_judged")

    hub.command("run", "export", run, "--output", tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "run.zip") as bundle:
        exported = b"".join(map(bundle.read, bundle.namelist()))
    assert b'"schema":"intent@1"' in exported and b"step> GET leak" in exported
    kept = b"".join(path.read_bytes() for path in hub.data.rglob("*") if path.is_file())
    assert server.password.encode() not in exported + kept


@on_sqlite
def test_the_classes_agree_with_the_servers_own_flags(hub, build, bed, server):
    lab = hub.lab
    guard = lab.station(lab.bed(bed), hub.knowledge.lock(*build.values())).guard
    rows = json.loads(server.ask("--json", "COMMAND"))
    commands = [each for row in rows for each in row[9] or [row]]
    assert len(commands) > 350
    for name, _, flags, _, _, _, categories, *_ in commands:
        found = guard.class_of(name.replace("|", " ")).id
        if "admin" in flags or "@scripting" in categories:
            assert found == "admin", name
        elif "@dangerous" in categories:
            assert found == "admin" or name in ("info", "keys", "sort", "sort_ro"), name
        elif "write" in flags:
            assert found == "write", name
        elif "readonly" in flags:
            assert found == "read" or name in ("lolwut", "clusterscan"), name
