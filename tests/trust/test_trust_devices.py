"""What the Hub says of a device, and of an execution that ended early."""

import socket
import threading

import paramiko
import pytest
from hub_knowledge import add_files
from hub_lab import PACKS, Plan, add_bed, authorize, compiled, ended, execute, until

from circle_hub.records import Kind
from circle_hub_demo.simulators.appliance import Appliance
from circle_hub_pack_famx.samples import Sample, command_tree

pytestmark = pytest.mark.either_database

BUILD = {"product": "famx", "build": "Rel_FAMX_9_3_0_1"}
STATUS = Plan("Status", [("show status", "equals", "show version")])


@pytest.fixture(scope="module")
def hub(served):
    commands = [Sample(("show", name), ((),), "") for name in ("log", "status")]
    add_files(served.knowledge, *BUILD.values(), {"tree.xml": command_tree(commands)})
    return served


@pytest.fixture
def appliance():
    with Appliance(BUILD["build"]) as started:
        yield started


@pytest.fixture
def tester(hub, member_of, appliance):
    given = {"port": appliance.port, "username": "hub", "host_key": appliance.host_key.fingerprint}
    bed = add_bed(hub, "ssh", BUILD, "read", appliance.password, **given)
    member = member_of(hub, packs=PACKS)
    authorize(member, bed, "read")
    return member, bed


@pytest.fixture
def executing(tester):
    def start(plan, **parameters):
        agent, workbook = compiled(tester[0], BUILD, tester[1], plan)
        return agent, execute(agent, workbook, **parameters)

    return start


def progress(agent, run):
    return agent.call("get_nodes", run=run, view="progress", limit=1)["progress"]


def test_a_cancelled_execution_counts_the_attempts_that_it_made(hub, appliance, executing):
    def status():
        if appliance.log.count("show status") == 2:
            cancel_is_recorded.wait(30)
        return "show version"

    cancel_is_recorded, appliance.scripted["show status"] = threading.Event(), status
    agent, started = executing(STATUS, times=5, wait=0)
    run = started["run"]
    until(lambda: appliance.log.count("show status") == 2)
    cancelling = threading.Thread(target=agent.submit, args=(run, {}), kwargs={"mode": "cancel"})
    cancelling.start()
    until(lambda: "cancel@1" in {r.schema for r in hub.store.find(Kind.ACTION, run)})
    cancel_is_recorded.set()
    cancelling.join()
    ended(agent, run)
    assert progress(agent, run) == {"state": "cancelled", "done": 2, "total": 5}


def test_a_halted_execution_is_not_all_done(appliance, executing):
    replies = iter(["", "% Failed"])
    appliance.scripted["show log"] = lambda: next(replies)
    agent, started = executing(Plan("Status", STATUS.steps, cleanup=["show log"]))
    assert progress(agent, started["run"]) == {"state": "completed", "done": 1, "total": 3}


def test_the_command_fails_when_a_case_could_not_be_tried(hub, appliance, tester):
    appliance.scripted["show status"] = lambda: "show version"
    manual = Plan("By hand", [("show log", "contains", "x")], manual="It needs a cable pulled.")
    member, bed = tester
    _, workbook = compiled(member, BUILD, bed, STATUS, manual)
    start = ("run", "start", "automation.execute", "--target", workbook, "--user", member.name)
    assert hub.run(*start).returncode == 0
    appliance.serial, appliance.log = "SN-another", []
    ran = hub.run(*start)
    assert (ran.returncode, "1 unknown" in ran.stdout) == (1, True)


def test_a_reply_is_read_as_a_terminal_shows_it(appliance, executing):
    appliance.scripted["show status"] = lambda: "\x1b]0;lab\x07show verx\x1b[1Dsion"
    agent, started = executing(STATUS, times=1)
    assert started["receipt"]["outcome"]["result"] == "passed"
    assert progress(agent, started["run"])["done"] == 1


@pytest.mark.parametrize(
    ("exchange", "host_key", "lacking"),
    [
        ("diffie-hellman-group1-sha1", "ssh-ed25519", "kex"),
        ("ecdh-sha2-nistp256", "ssh-dss", "host key"),
    ],
)
def test_a_device_with_only_old_algorithms_is_named_so(hub, exchange, host_key, lacking):
    """The server speaks the opening of RFC 4253: its version, then its lists of algorithms."""
    offer = paramiko.Message()
    offer.add_bytes(b"\x14" + bytes(16))
    for names in (
        exchange,
        host_key,
        *["aes128-ctr"] * 2,
        *["hmac-sha1"] * 2,
        "none",
        "none",
        "",
        "",
    ):
        offer.add_string(names)
    payload = offer.asbytes() + bytes(5)
    padding = 8 + -(len(payload) + 5) % 8
    packet = (len(payload) + padding + 1).to_bytes(4) + bytes([padding]) + payload + bytes(padding)

    def serve():
        with listener.accept()[0] as connection:
            connection.sendall(b"SSH-2.0-Old_1.0\r\n" + packet)
            while connection.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        key = paramiko.ECDSAKey.generate().fingerprint
        given = {"port": listener.getsockname()[1], "username": "hub", "host_key": key}
        tried = hub.run("bed", "test", add_bed(hub, "ssh", BUILD, "read", "pw-1", False, **given))
    said = " ".join((tried.stdout + tried.stderr).split())
    assert tried.returncode == 1
    assert "SHA-1" in said and f"no acceptable {lacking}" in said
    assert "could not be reached" not in said
