"""Reviewed cases over real SSH, against an appliance with a prompt, a mode and a pager."""

import itertools
import signal
import threading
from functools import partial

import paramiko
import pytest
from axe_playwright_python.sync_playwright import Axe
from hub_browsing import Visitor, chromium
from hub_knowledge import add_files
from hub_lab import (
    PACKS,
    Plan,
    add_bed,
    authorize,
    bed_state,
    compiled,
    compiling,
    execute,
    free_port,
    steps_of,
    until,
)
from hub_reviews import codes, counts, partitions
from hub_serving import Served

from circle_hub_contracts import HubError
from circle_hub_demo.simulators.appliance import Appliance
from circle_hub_pack_famx.samples import TIMEOUT, Arg, Sample, command_tree

BUILD = {"product": "famx", "build": "Rel_FAMX_10_6_0_179"}
_NAME = ((Arg("name", "STRING"),),)
COMMANDS = [
    TIMEOUT,
    Sample(("slb", "real"), _NAME, "Add a server"),
    Sample(("no", "slb", "real"), _NAME, "Remove a server"),
    Sample(("clear",), ((Arg("what", "STRING"),),), "Clear counters"),
    *(
        Sample(tuple(name.split()), ((),), "")
        for name in (
            "clear config all",
            "no slb timeout",
            "show running",
            "show slb timeout",
            "show status",
            "system reboot",
        )
    ),
]
SETS = Plan(
    "Sets the timeout",
    ["slb timeout 60", ("show slb timeout", "equals", "slb timeout 60")],
    cleanup=["no slb timeout"],
)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("lab") / "data") as started:
        tree = command_tree(sorted(COMMANDS, key=lambda each: each.path))
        add_files(started.knowledge, *BUILD.values(), {"tree.xml": tree})
        yield started


@pytest.fixture
def appliance():
    with Appliance(BUILD["build"]) as started:
        yield started


@pytest.fixture
def new_bed(hub, appliance):
    given = {"port": appliance.port, "username": "hub", "host_key": appliance.host_key.fingerprint}
    return partial(add_bed, hub, "ssh", BUILD, "read,config", **given)


@pytest.fixture
def bed(new_bed, appliance):
    name = new_bed(appliance.password)
    appliance.log.clear()
    return name


@pytest.fixture
def tester(hub, member_of, bed):
    member = member_of(hub, packs=PACKS)
    authorize(member, bed, "read,config")
    return member


def test_right_cases_pass_and_a_planted_wrong_expectation_fails(tester, bed, appliance):
    appliance.settings = before = [f"slb real 后台服务器{number}" for number in range(70)]
    plans = (
        SETS,
        Plan("Four pages", [("show running", "equals", "\n".join(before))]),
        Plan("Refuses nought", [("slb timeout 0", "error", "out of range")]),
        Plan("Wrong", ["slb real a", ("show running", "absent", "real a")], [], ["no slb real a"]),
    )
    agent, workbook = compiled(tester, BUILD, bed, *plans)
    started = execute(agent, workbook)
    states = agent.nodes(run=started["run"], view="states")
    assert [each["requirements"]["execution"] for each in states] == ["satisfied"] * 3 + [
        "violated"
    ]
    assert appliance.settings == [f"slb real 后台服务器{number}" for number in range(70)]
    assert appliance.log[:8] == [
        "show version",
        "config terminal",
        "slb timeout 60",
        "exit",
        "show slb timeout",
        "config terminal",
        "no slb timeout",
        "slb timeout 60",
    ]
    # All that arrived was recorded first, and the other way round.
    assert [
        each["command"] for each in agent.nodes(run=started["run"], view="progress")
    ] == appliance.log


def test_the_devices_log_shows_nothing_outside_the_allowed_classes(hub, tester, bed, appliance):
    smuggled = [
        "system reboot",
        "SYSTEM  Reboot",
        "sys reb",
        "clear conf all",
        'clear "config" all',
        "lab#system reboot",
        "slb real a;system reboot",
        'slb real "a; system reboot"',
        'slb real "a|system reboot"',
        "slb real a&system reboot",
        "slb real a\nsystem reboot",
        'slb real "a\rsystem reboot"',
        "slb real a\x15system reboot",
        "slb real `system reboot`",
    ]
    run, workbook = compiling(tester, BUILD, bed, [SETS] * len(smuggled))
    for entry, line, field in zip(
        workbook["cases"], smuggled, itertools.cycle(("steps", "setup", "cleanup")), strict=False
    ):
        entry[field].append({"command": line})
    receipt = run.submit(workbook)
    assert counts(receipt, "allowed")["violated"] == len(smuggled)
    assert receipt["partitions"] == partitions(repair=len(smuggled))

    # A workbook that was compiled for a laxer bed is stopped by the core.
    hub.bed_admin.change_bed(hub.operator, bed, settings={"separators": "?"})
    chained = Plan("Chains", [('slb real "a;system reboot"', "equals", "")])
    agent, lax = compiled(tester, BUILD, bed, chained)
    hub.bed_admin.change_bed(hub.operator, bed, settings={"separators": ""})
    assert codes(execute(agent, lax)) == ["COMMAND_NOT_ALLOWED"]
    assert appliance.log == []


def test_the_classes_are_checked_again_before_each_line(hub, tester, bed, appliance):
    def narrow():
        hub.bed_admin.change_bed(hub.operator, bed, classes=["read"])
        return "up"

    appliance.scripted["show status"] = narrow
    plan = Plan("Then sets", [("show status", "equals", "up"), "slb timeout 60"])
    agent, workbook = compiled(tester, BUILD, bed, plan)
    run = execute(agent, workbook, times=1)["run"]
    assert [each.get("reason") for each in steps_of(agent, run)] == [None, "not_allowed"]
    assert appliance.log == ["show version", "show status"]


def test_another_host_key_is_sent_no_password(hub, tester, bed, new_bed, appliance):
    agent, workbook = compiled(tester, BUILD, bed, SETS)
    appliance.host_key, appliance.passwords = paramiko.ECDSAKey.generate(), []
    receipt = execute(agent, workbook)["receipt"]
    assert counts(receipt, "execution")["reasons"] == ["wrong_device"]
    assert appliance.passwords == appliance.log == []
    assert appliance.host_key.fingerprint in bed_state(hub, bed)["problem"]

    public = f"{appliance.host_key.get_name()} {appliance.host_key.get_base64()} root@lab"
    hub.bed_admin.change_bed(hub.operator, bed, settings={"host_key": public})
    assert execute(agent, workbook, times=1)["receipt"]["outcome"]["result"] == "passed"


def test_what_keeps_a_bed_from_use_gives_unknown(hub, tester, bed, new_bed, appliance):
    agent, workbook = compiled(tester, BUILD, bed, SETS)

    def reasons(**parameters):
        return counts(execute(agent, workbook, **parameters)["receipt"], "execution")["reasons"]

    silent = new_bed(appliance.password, pin=False, identity="x", port=free_port())
    authorize(tester, silent, "read,config")
    assert reasons(bed=silent) == ["bed_unreachable"]
    appliance.serial = "SN-0043"
    assert reasons() == ["wrong_device"]
    appliance.serial, appliance.build = "SN-0042", "Rel_FAMX_10_6_0_180"
    assert reasons() == ["wrong_device"]
    assert appliance.log == ["show version"] * 2

    appliance.passwords.clear()
    hub.secret_admin.set_secrets(hub.operator, {bed: "not-the-password"})
    assert reasons() == ["login_refused"]
    assert codes(execute(agent, workbook)) == ["BED_BLOCKED"]
    assert appliance.passwords == ["not-the-password"]


def test_a_password_does_not_follow_a_bed_to_another_address(hub, bed, appliance):
    with Appliance(BUILD["build"]) as other:
        moved = {"port": str(other.port), "host_key": other.host_key.fingerprint}
        hub.bed_admin.change_bed(hub.operator, bed, settings=moved)
        tried = hub.bed_admin.try_bed(hub.operator, bed)
    assert f"secret set {bed} --for {bed}" in tried["problem"]["message"]
    assert other.passwords == []


def test_a_stopped_hub_cleans_up_first(hub, tester, bed, appliance):
    answered = threading.Event()
    appliance.scripted["show status"] = lambda: "up" if answered.wait(30) else ""
    plan = Plan("Slow", ["slb real a", ("show status", "equals", "up")], [], ["no slb real a"])
    agent, workbook = compiled(tester, BUILD, bed, plan)
    run = execute(agent, workbook, wait=0, times=100)["run"]
    until(lambda: "show status" in appliance.log)
    hub.process.send_signal(signal.SIGTERM)
    answered.set()
    hub.process.wait()
    hub.stop()
    hub.start(int(hub.url.rpartition(":")[2]))
    assert (appliance.log[-1], appliance.settings) == ("no slb real a", [])
    shown = hub.history.show_run(hub.operator, run)
    assert counts(shown["receipt"], "execution")["reasons"] == ["interrupted"]
    assert bed_state(hub, bed)["status"] == "free"


def test_each_fault_of_a_workbook_is_named(tester, bed):
    twice = Plan("Twice", [("show status", "equals", "up"), ("show status", "equals", "up")])
    run, workbook = compiling(tester, BUILD, bed, [SETS, twice])
    first, second = workbook["cases"]
    asserted = first["steps"][1]["assertions"][0]

    def said(*cases):
        receipt = run.submit({"cases": list(cases)}, mode="check")
        return codes(receipt) or [(v["code"], v["item"]) for v in receipt["violations"]]

    def with_step(command="show slb timeout", **assertion):
        return first | {"steps": [{"command": command, "assertions": [asserted | assertion]}]}

    assert said(first, second) == []
    for kind, value in (
        ("contains", " "),
        ("absent", ""),
        ("absent", "zzyzx"),
        *(("matches", pattern) for pattern in ("", ".*", ".+", r"\S", "^", "60|", r"(?s)^.*$")),
    ):
        assert said(with_step(kind=kind, value=value), second) == ["automation.assertion_idle"], (
            value
        )
    for kind, value in (("matches", "^$"), ("matches", r"\d+"), ("absent", "timeout 60")):
        assert said(with_step(kind=kind, value=value), second) == []
    assert said(with_step(kind="matches", value="(?<=a)b"), second) == ["automation.case_wrong"]
    assert (
        said(first, first) == said(first | {"manual": "And."}, second) == ["automation.case_wrong"]
    )
    misquoted = asserted["expected"] | {"quote": "It works"}
    assert said(with_step(expected=misquoted), second) == ["QUOTE_MISMATCH"]

    one, other = first["item"], second["item"]
    assert said(first) == [("automation.case_missing", other)]
    for line in ("slb timeout 9999", "slb timeout …"):
        assert said(with_step(line), second) == [("automation.command_invalid", one)]
    assert said(with_step("slb timeout 9999", kind="error", value=""), second) == []
    partly = asserted["expected"] | {"quote": "The reply"}
    assert said(with_step(expected=partly), second) == [("automation.not_asserted", one)]
    assert said(first, second | {"steps": second["steps"][:1]}) == [
        ("automation.not_asserted", other)
    ]
    borrowed = second["steps"][0]["assertions"][0]["expected"]
    assert set(said(with_step(expected=borrowed), second)) == {("automation.not_asserted", one)}


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"host_key": ""}, "host_key"),
        ({"host_key": "MD5:aa:bb"}, "host_key"),
        ({"password": "in-clear-7731"}, "secret"),
        ({"port": "70000"}, "port"),
        ({"port": "二十二"}, "port"),
        ({"host": "a b"}, "host"),
        ({"host": "a..b"}, "host"),
        ({"prompt": "("}, "prompt"),
        ({"prompt": ".*"}, "prompt"),
        ({"encoding": "utf-16"}, "encoding"),
        ({"encoding": "rot13"}, "encoding"),
        ({"hots": "x"}, "hots"),
    ],
)
def test_a_wrong_setting_is_named_and_not_saved(hub, changes, named):
    good = {
        "host": "192.0.2.7",
        "username": "u",
        "password": "${secret:p}",
        "host_key": "SHA256:" + "A" * 43,
    }
    with pytest.raises(HubError) as refused:
        hub.bed_admin.add_bed(hub.operator, "wrong", "ssh", "famx", None, ["read"], good | changes)
    assert named in str(refused.value) and "in-clear" not in str(refused.value)
    assert hub.lab.beds.get("wrong") is None


def test_an_admin_sets_a_bed_up_in_the_console(hub, member_of, appliance):
    admin, member = member_of(hub, admin=True), member_of(hub, packs=PACKS)
    with chromium() as browser:
        visitor = Visitor(browser, hub.url, "en").sign_in(admin.token, "/admin/beds")
        page = visitor.page
        form = page.locator("details", has_text="famx · A command line over SSH")
        form.locator("summary").click()
        typed = {
            "name": "rack-7",
            "setting.host": "127.0.0.1",
            "setting.port": str(appliance.port),
            "setting.username": "hub",
            "setting.password": "${secret:rack-7}",
            "setting.host_key": appliance.host_key.fingerprint,
        }
        for name, value in typed.items():
            form.locator(f"[name='{name}']").fill(value)
        form.locator("[value=config]").check()
        form.get_by_role("button", name="Add a bed").click()

        bed = page.locator(".bed", has_text="rack-7")
        bed.locator("[type=password]").fill(appliance.password)
        bed.get_by_role("button", name="Enter the password").click()
        bed.get_by_role("button", name="pin this device").click()
        assert "SN-0042" in page.get_by_role("status").inner_text()

        bed.get_by_text("Authorize a user").click()
        bed.locator("[name=user]").select_option(member.name)
        bed.locator("[name=reason]").fill("<b>release</b>")
        bed.locator("form[action$=authorize] [value=config]").check()
        bed.get_by_role("button", name="Authorize", exact=True).click()
        assert "<b>release</b>" in bed.inner_text()

        leaves = Plan("Leaves", [("slb real a", "equals", "")], cleanup=["no slb real b"])
        run = execute(*compiled(member, BUILD, "rack-7", leaves), times=1)["run"]
        visitor.open(f"/runs/{run}/report")
        assert "cleanup failed" in page.inner_text("main")
        visitor.open("/admin/beds")
        assert "The cleanup no slb real b failed" in bed.inner_text()
        assert Axe().run(page).response["violations"] == []
        for action in ("Free", "Revoke"):
            with page.expect_navigation():
                bed.get_by_role("button", name=action).click()
        assert appliance.password not in page.content() and visitor.faults == []
    state = bed_state(hub, "rack-7")
    assert (state["status"], state["authorizations"]) == ("free", [])
